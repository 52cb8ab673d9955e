#include "common/memory.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static void *or_exit(void *block)
{
    if (!block)
        memory_exhausted();
    return block;
}

void *xcalloc(size_t count, size_t size)
{
    return or_exit(calloc(count ? count : 1, size));
}

void *xreallocarray(void *block, size_t count, size_t size)
{
    return or_exit(reallocarray(block, count ? count : 1, size));
}

char *xstrdup(const char *text)
{
    return or_exit(strdup(text));
}

__attribute__((format(printf, 1, 0))) static char *format_text(const char *format, va_list arguments)
{
    char *text;

    return or_exit(vasprintf(&text, format, arguments) < 0 ? NULL : text);
}

char *xasprintf(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    char *text = format_text(format, arguments);
    va_end(arguments);
    return text;
}

void *array_grow(void *array, size_t count, size_t element_size)
{
    /* The capacity is the next power of two, so it need not be stored. */
    if ((count & (count - 1)) == 0)
        array = xreallocarray(array, count * 2, element_size);
    memset((char *)array + count * element_size, 0, element_size);
    return array;
}

void strings_add(struct strings *list, const char *format, ...)
{
    va_list arguments;

    list->items = xreallocarray(list->items, list->count + 2, sizeof *list->items);
    va_start(arguments, format);
    list->items[list->count++] = format_text(format, arguments);
    va_end(arguments);
    list->items[list->count] = NULL;
}

static int compare_strings(const void *left, const void *right)
{
    return strcmp(*(char *const *)left, *(char *const *)right);
}

void strings_sort(struct strings *list)
{
    if (list->count)
        qsort(list->items, list->count, sizeof *list->items, compare_strings);
}

void strings_free(struct strings *list)
{
    for (size_t i = 0; i < list->count; i++)
        free(list->items[i]);
    free(list->items);
    *list = (struct strings){0};
}

void strings_split(struct strings *list, const char *text, const char *separators)
{
    for (size_t length; *(text += strspn(text, separators)); text += length) {
        length = strcspn(text, separators);
        strings_add(list, "%.*s", (int)length, text);
    }
}
