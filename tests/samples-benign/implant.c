/* A harmless imitation of an implant's settings. It decodes them in memory, and uses none. */
#include <stdio.h>
#include <stdlib.h>

#define KEY 0x5a

/* The build makes this of implant.txt. */
static const unsigned char table[] = {
#include "implant-table.h"
};

int main(void)
{
    volatile unsigned char *clear = malloc(sizeof table);

    for (size_t i = 0; clear && i < sizeof table; i++)
        clear[i] = (unsigned char)(table[i] ^ KEY);
    printf("%p\n", (void *)clear);
    return 0;
}
