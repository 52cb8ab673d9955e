/* A shared object that does nothing until one of its functions is called. */
#include <stdio.h>

void greet(void);
int follow(int *const *pointer);

void greet(void)
{
    puts("greeted");
}

int follow(int *const *pointer)
{
    return **pointer;
}
