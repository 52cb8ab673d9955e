#include "common/buffer.h"

#include <assert.h>
#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "common/memory.h"

static void reserve(struct buffer *buffer, size_t extra)
{
    assert(extra < SIZE_MAX / 4 - buffer->length);
    if (buffer->data && buffer->length + extra < buffer->capacity)
        return;
    buffer->capacity = (buffer->length + extra) * 3 / 2 + 64;
    buffer->data = xreallocarray(buffer->data, buffer->capacity, 1);
}

void buffer_add(struct buffer *buffer, const void *bytes, size_t length)
{
    reserve(buffer, length);
    if (length)
        memcpy(buffer->data + buffer->length, bytes, length);
    buffer->length += length;
    buffer->data[buffer->length] = '\0';
}

void buffer_add_text(struct buffer *buffer, const char *text)
{
    buffer_add(buffer, text, strlen(text));
}

void buffer_printf(struct buffer *buffer, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    int length = vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    assert(length >= 0);

    reserve(buffer, (size_t)length);
    va_start(arguments, format);
    vsnprintf((char *)buffer->data + buffer->length, (size_t)length + 1, format, arguments);
    va_end(arguments);
    buffer->length += (size_t)length;
}

void buffer_drop(struct buffer *buffer, size_t length)
{
    assert(length <= buffer->length);
    if (length == 0)
        return;
    buffer->length -= length;
    memmove(buffer->data, buffer->data + length, buffer->length + 1);
}

void buffer_clear(struct buffer *buffer)
{
    buffer_drop(buffer, buffer->length);
}

const char *buffer_text(const struct buffer *buffer)
{
    return buffer->data ? (const char *)buffer->data : "";
}

char *buffer_release(struct buffer *buffer)
{
    char *text = buffer->data ? (char *)buffer->data : xstrdup("");

    *buffer = (struct buffer){0};
    return text;
}

void buffer_free(struct buffer *buffer)
{
    free(buffer->data);
    *buffer = (struct buffer){0};
}

const uint8_t *cursor_take(struct cursor *cursor, size_t length)
{
    const uint8_t *taken = cursor->data;

    if (!taken || length > cursor->left)
        return NULL;
    cursor->data += length;
    cursor->left -= length;
    return taken;
}

bool cursor_copy(struct cursor *cursor, void *destination, size_t length)
{
    const uint8_t *taken = cursor_take(cursor, length);

    if (taken)
        memcpy(destination, taken, length);
    return taken != NULL;
}

bool cursor_take_number(struct cursor *cursor, size_t width, uint32_t *number)
{
    const uint8_t *bytes = cursor_take(cursor, width);

    *number = 0;
    for (size_t i = 0; bytes && i < width; i++)
        *number = *number << 8 | bytes[i];
    return bytes != NULL;
}

bool cursor_take_counted(struct cursor *cursor, size_t width, struct cursor *part)
{
    uint32_t length;

    if (!cursor_take_number(cursor, width, &length) || length > cursor->left)
        return false;
    *part = (struct cursor){cursor_take(cursor, length), length};
    return true;
}

struct cursor cursor_first(struct cursor cursor, size_t length)
{
    return (struct cursor){cursor.data, length < cursor.left ? length : cursor.left};
}

struct cursor buffer_cursor(const struct buffer *buffer)
{
    return (struct cursor){(const uint8_t *)buffer_text(buffer), buffer->length};
}

struct cursor cursor_from(struct cursor cursor, size_t offset)
{
    if (cursor.left)
        cursor_take(&cursor, offset < cursor.left ? offset : cursor.left);
    return cursor;
}

uint64_t cursor_little(struct cursor cursor, size_t offset, size_t width)
{
    uint64_t number = 0;

    cursor = cursor_from(cursor, offset);
    for (size_t i = cursor.left < width ? 0 : width; i-- > 0;)
        number = number << 8 | cursor.data[i];
    return number;
}

bool cursor_starts_with(struct cursor cursor, const char *prefix)
{
    return cursor.left >= strlen(prefix) && memcmp(cursor.data, prefix, strlen(prefix)) == 0;
}

struct cursor cursor_take_line(struct cursor *cursor)
{
    const uint8_t *end = cursor->left ? memchr(cursor->data, '\n', cursor->left) : NULL;
    struct cursor line = {cursor->data, end ? (size_t)(end - cursor->data) : cursor->left};

    *cursor = cursor_from(*cursor, line.left + 1);
    line.left -= line.left && line.data[line.left - 1] == '\r';
    return line;
}

struct cursor cursor_trim(struct cursor cursor)
{
    while (cursor.left && isspace(*cursor.data))
        cursor_take(&cursor, 1);
    while (cursor.left && isspace(cursor.data[cursor.left - 1]))
        cursor.left--;
    return cursor;
}
