#include "capture/decode/stream.h"

#include <string.h>

#include "common/memory.h"

void stream_add(struct stream *stream, struct cursor part, int64_t time)
{
    if (!part.left)
        return;
    stream->marks = array_grow(stream->marks, stream->parts, sizeof *stream->marks);
    stream->marks[stream->parts++] = (struct stream_mark){stream->bytes.length, time};
    buffer_add(&stream->bytes, part.data, part.left);
}

struct cursor stream_part(const struct stream *stream, size_t index)
{
    size_t start = stream->marks[index].offset;
    size_t end = index + 1 < stream->parts ? stream->marks[index + 1].offset : stream->bytes.length;

    return (struct cursor){stream->bytes.data + start, end - start};
}

struct cursor stream_whole(const struct stream *stream)
{
    return buffer_cursor(&stream->bytes);
}

void stream_free(struct stream *stream)
{
    buffer_free(&stream->bytes);
    free(stream->marks);
    *stream = (struct stream){0};
}

char *line_take(struct cursor *text)
{
    const uint8_t *end = memchr(text->data, '\n', text->left);

    if (!end)
        return NULL;

    size_t length = (size_t)(end - text->data);
    const uint8_t *start = cursor_take(text, length + 1);

    return xasprintf("%.*s", (int)(length - (length && end[-1] == '\r')), (const char *)start);
}

const char *line_after(const char *line, const char *verb)
{
    size_t length = strlen(verb);

    if (strncasecmp(line, verb, length) != 0 || (line[length] && line[length] != ' '))
        return NULL;
    return line + length + strspn(line + length, " ");
}
