/* A shared object that acts when it is loaded. */
#include <stdio.h>

__attribute__((constructor)) static void announce(void)
{
    puts("loaded");
    fflush(stdout);
}
