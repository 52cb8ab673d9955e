/* Allocation that ends the program instead of failing. Callers bound every size that comes from outside. */
#pragma once

#include <stddef.h>
#include <stdlib.h>
#include <unistd.h>

#include "common/error.h"

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))
#define FOR_EACH_WORD(word, ...)                                                                             \
    for (const char *(word), **word##_ = (const char *[]){__VA_ARGS__, NULL}; ((word) = *word##_); word##_++)

#define MEMORY_EXIT_STATUS 3

/* Says so on standard error, and ends the process with that status. */
static inline _Noreturn void memory_exhausted(void)
{
    static const char line[] = "detonator: out of memory\n";

    (void)!write(STDERR_FILENO, line, sizeof line - 1);
    _exit(MEMORY_EXIT_STATUS);
}

void *xcalloc(size_t count, size_t size) __attribute__((returns_nonnull));
void *xreallocarray(void *block, size_t count, size_t size) __attribute__((returns_nonnull));
char *xstrdup(const char *text) __attribute__((returns_nonnull));
char *xasprintf(const char *format, ...) PRINTF_LIKE(1) __attribute__((returns_nonnull));

/* Returns an array that holds `count` elements with room for one more, which is zeroed. */
void *array_grow(void *array, size_t count, size_t element_size) __attribute__((returns_nonnull));

/* An owned list of strings. Unless it is empty, `items` ends with NULL as execve wants. */
struct strings {
    char **items;
    size_t count;
};

void strings_add(struct strings *list, const char *format, ...) PRINTF_LIKE(2);
/* Adds each part of the text that is not empty. Any of the `separators` ends a part. */
void strings_split(struct strings *list, const char *text, const char *separators);
void strings_sort(struct strings *list);
void strings_free(struct strings *list);
