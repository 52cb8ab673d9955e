/*
 * Replaces the allocator's entry points, so that a failure inside a library ends the program as one of ours
 * does. json-c, for one, would leave a part out of a document and say nothing.
 */
#include <errno.h>
#include <malloc.h>

#include "common/limits.h"
#include "common/memory.h"

/* More than any limit allows. A library asks for so much only on a hostile file's word, and must be refused.
 */
#define ABSURD_BYTES (1024 * MIB)

void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *block, size_t size);
void *__libc_memalign(size_t alignment, size_t size);

static void *made_sure(void *block, size_t size)
{
    if (!block && size > 0 && size <= ABSURD_BYTES)
        memory_exhausted();
    return block;
}

void *malloc(size_t size)
{
    return made_sure(__libc_malloc(size), size);
}

void *calloc(size_t count, size_t size)
{
    size_t total;

    return __builtin_mul_overflow(count, size, &total) ? __libc_calloc(count, size)
                                                       : made_sure(__libc_calloc(count, size), total);
}

void *realloc(void *block, size_t size)
{
    return made_sure(__libc_realloc(block, size), size);
}

int posix_memalign(void **block, size_t alignment, size_t size)
{
    *block = made_sure(__libc_memalign(alignment, size), size);
    return *block ? 0 : ENOMEM;
}
