/* The bytes that went one way on a connection, and when each part of them did. */
#pragma once

#include "common/buffer.h"

struct stream_mark {
    size_t offset;
    int64_t time;
};

/* Starts zeroed. Each datagram is a part of its own. */
struct stream {
    struct buffer bytes;
    struct stream_mark *marks;
    size_t parts;
};

void stream_add(struct stream *stream, struct cursor part, int64_t time);
struct cursor stream_part(const struct stream *stream, size_t index);
struct cursor stream_whole(const struct stream *stream);
void stream_free(struct stream *stream);

/* The next line as a new string, without its end. Returns NULL unless a whole one is left. */
char *line_take(struct cursor *text);
/* If the line's first word is `verb`, in any case, returns what follows it and its spaces; else NULL. */
const char *line_after(const char *line, const char *verb);
