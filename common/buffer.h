/* A growing run of bytes, and a cursor that cannot read past the end of one. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "common/error.h"

/* Starts zeroed. Once anything was added, a NUL follows the last byte. */
struct buffer {
    uint8_t *data;
    size_t length;
    size_t capacity;
};

void buffer_add(struct buffer *buffer, const void *bytes, size_t length);
void buffer_add_text(struct buffer *buffer, const char *text);
void buffer_printf(struct buffer *buffer, const char *format, ...) PRINTF_LIKE(2);
/* Removes the first `length` bytes, which must be there. */
void buffer_drop(struct buffer *buffer, size_t length);
void buffer_clear(struct buffer *buffer);
/* The contents as a string; "" when there are none. */
const char *buffer_text(const struct buffer *buffer);
/* Hands the contents to the caller as a string, and empties the buffer. */
char *buffer_release(struct buffer *buffer);
void buffer_free(struct buffer *buffer);

struct cursor {
    const uint8_t *data;
    size_t left;
};

/* Returns the next `length` bytes and moves past them, or NULL when fewer are left. */
const uint8_t *cursor_take(struct cursor *cursor, size_t length);
bool cursor_copy(struct cursor *cursor, void *destination, size_t length);
/* A big-endian number of up to four bytes. */
bool cursor_take_number(struct cursor *cursor, size_t width, uint32_t *number);
/* The bytes that follow their own count, which is such a number. Leaves `part` alone if it fails. */
bool cursor_take_counted(struct cursor *cursor, size_t width, struct cursor *part);
/* No more than its first `length` bytes. */
struct cursor cursor_first(struct cursor cursor, size_t length);
/* What follows its first `offset` bytes, which may be nothing. */
struct cursor cursor_from(struct cursor cursor, size_t offset);
/* The little-endian number of up to eight bytes at that offset; 0 unless all of it is there. */
uint64_t cursor_little(struct cursor cursor, size_t offset, size_t width);
bool cursor_starts_with(struct cursor cursor, const char *prefix);
/* The next line without its LF or CRLF. Moves past those too. */
struct cursor cursor_take_line(struct cursor *cursor);
/* Without the white space at its ends. */
struct cursor cursor_trim(struct cursor cursor);
/* Its data is never NULL. */
struct cursor buffer_cursor(const struct buffer *buffer);

/* NULL counts as an empty text. */
static inline struct cursor cursor_of_text(const char *text)
{
    return (struct cursor){(const uint8_t *)(text ? text : ""), text ? __builtin_strlen(text) : 0};
}
