#include "introspection/events.h"

#include <ctype.h>
#include <string.h>

#include "common/limits.h"

#define MAX_LINE_BYTES (1 * MIB) /* more than any frame can become */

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
