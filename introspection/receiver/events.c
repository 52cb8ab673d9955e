#include "introspection/receiver/events.h"

#include <ctype.h>
#include <string.h>
#include <sys/mman.h>

#include "common/limits.h"

#define MAX_LINE_BYTES (1 * MIB) /* more than any frame can become */
#define STRETCH_BYTES (4 * MIB)

static bool is_blank(const uint8_t *line, size_t length)
{
    while (length && isspace(line[length - 1]))
        length--;
    return length == 0;
}

size_t events_read(struct cursor text, void (*visit)(void *context, json_object *event), void *context)
{
    size_t damaged = 0;

    while (text.left) {
        const uint8_t *end = memchr(text.data, '\n', text.left);
        size_t length = end ? (size_t)(end - text.data) + 1 : text.left;
        const uint8_t *line = cursor_take(&text, length);
        json_object *event = length <= MAX_LINE_BYTES ? json_parse_object(line, length) : NULL;

        if (*json_text(event, "event"))
            visit(context, event);
        else
            damaged += !is_blank(line, length);
        json_object_put(event);
    }
    return damaged;
}

size_t events_read_mapped(struct cursor file, void (*visit)(void *context, json_object *event), void *context)
{
    size_t damaged = 0;

    for (struct cursor rest = file; rest.left;) {
        const uint8_t *end = rest.left > STRETCH_BYTES
                                 ? memchr(rest.data + STRETCH_BYTES, '\n', rest.left - STRETCH_BYTES)
                                 : NULL;
        struct cursor stretch = cursor_first(rest, end ? (size_t)(end - rest.data) + 1 : rest.left);

        damaged += events_read(stretch, visit, context);
        cursor_take(&rest, stretch.left);
        madvise((void *)file.data, file.left - rest.left, MADV_DONTNEED);
    }
    return damaged;
}
