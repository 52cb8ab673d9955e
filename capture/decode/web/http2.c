#include "capture/decode/web/http2.h"

#include <nghttp2/nghttp2.h>
#include <string.h>

#include "capture/decode/web/inflation.h"
#include "common/limits.h"
#include "common/text.h"

#define PRIORITY_BYTES 5
#define PROMISED_STREAM_BYTES 4
#define MOST_TABLE_BYTES MIB
#define HEADERS_ROOM (16 * MIB) /* a header of one byte may stand for a long one */

struct side {
    struct buffer unread, block; /* part of a frame; the headers so far */
    nghttp2_hd_inflater *unpacker;
    size_t preface_left;
    bool block_ends_stream, block_is_promise, is_broken;
};

struct http2 {
    struct exchanges *exchanges;
    struct side sides[DIRECTIONS];
    size_t header_bytes;
    int64_t time;
};

struct frame {
    uint32_t type, flags, stream;
    struct cursor payload;
};

struct http2 *http2_open(struct exchanges *exchanges)
{
    struct http2 *http2 = xcalloc(1, sizeof *http2);

    http2->exchanges = exchanges;
    http2->sides[SENT].preface_left = NGHTTP2_CLIENT_MAGIC_LEN;
    for (struct side *side = http2->sides; side < http2->sides + DIRECTIONS; side++)
        if (nghttp2_hd_inflate_new(&side->unpacker) != 0 ||
            nghttp2_hd_inflate_change_table_size(side->unpacker, MOST_TABLE_BYTES) != 0)
            memory_exhausted();
    return http2;
}

void http2_free(struct http2 *http2)
{
    for (int direction = 0; http2 && direction < DIRECTIONS; direction++) {
        nghttp2_hd_inflate_del(http2->sides[direction].unpacker);
        buffer_free(&http2->sides[direction].unread);
        buffer_free(&http2->sides[direction].block);
    }
    free(http2);
}

static struct http_exchange *find_stream(const struct http2 *http2, uint32_t stream)
{
    for (size_t i = http2->exchanges->count; i-- > 0;)
        if (http2->exchanges->items[i]->stream == stream)
            return http2->exchanges->items[i];
    return NULL;
}

static void unpack_body(struct exchanges *exchanges, struct http_message *message)
{
    struct buffer packed = message->body, plain = {0};
    z_stream stream = {0};

    if (!text_fits_any(http_header(message, "Content-Encoding"), "gzip x-gzip deflate") ||
        inflateInit2(&stream, MAX_WBITS + 32) != Z_OK)
        return;

    size_t most = exchanges->body_room < LIMIT_CONTENT_BYTES ? exchanges->body_room : LIMIT_CONTENT_BYTES;
    bool is_whole = inflation_add(&stream, buffer_cursor(&packed), most, &plain);

    inflateEnd(&stream);
    if (!plain.length) {
        buffer_free(&plain);
        return;
    }
    exchanges->body_room -= plain.length;
    message->body = plain;
    message->cut |= !is_whole;
    buffer_free(&packed);
}

static void end_stream(struct http2 *http2, struct http_message *message)
{
    if (!message->whole)
        unpack_body(http2->exchanges, message);
    message->whole = true;
}

static void take_header(struct http_exchange *exchange, int direction, const nghttp2_nv *header)
{
    struct http_message *message = &exchange->messages[direction];
    char *name = xasprintf("%.*s", (int)header->namelen, header->name),
         *value = xasprintf("%.*s", (int)header->valuelen, header->value);

    if (direction == SENT && text_is(name, ":method") && !exchange->method)
        exchange->method = xstrdup(value);
    else if (direction == SENT && text_is(name, ":path") && !exchange->target)
        exchange->target = xstrdup(value);
    else if (direction == RECEIVED && text_is(name, ":status"))
        exchange->status = (int)(strtoul(value, NULL, 10) % 1000);
    else if (*name != ':' || text_is(name, ":authority"))
        strings_add(&message->headers, "%s: %s", *name == ':' ? "host" : name, value);
    free(value);
    free(name);
}

/* A block that belongs to no request is unpacked all the same, since later ones refer to it. */
static bool unpack_headers(struct http2 *http2, int direction, struct http_exchange *exchange)
{
    struct side *side = &http2->sides[direction];
    struct cursor rest = buffer_cursor(&side->block);

    for (int flags = 0; !(flags & NGHTTP2_HD_INFLATE_FINAL);) {
        nghttp2_nv header;
        ssize_t used = nghttp2_hd_inflate_hd2(side->unpacker, &header, &flags, rest.data, rest.left, true);

        if (used < 0 || !cursor_take(&rest, (size_t)used))
            return false;
        if (!(flags & NGHTTP2_HD_INFLATE_EMIT))
            continue;
        http2->header_bytes += sizeof header + header.namelen + header.valuelen;
        if (http2->header_bytes > HEADERS_ROOM) {
            http2->exchanges->overflowed = true;
            return false;
        }
        if (exchange)
            take_header(exchange, direction, &header);
    }
    return nghttp2_hd_inflate_end_headers(side->unpacker) == 0;
}

static bool end_headers(struct http2 *http2, int direction, uint32_t stream)
{
    struct side *side = &http2->sides[direction];
    struct http_exchange *exchange = side->block_is_promise ? NULL : find_stream(http2, stream);

    if (!exchange && direction == SENT) {
        if (!stream || !(exchange = exchanges_add(http2->exchanges, http2->time)))
            return false;
        exchange->stream = stream;
        exchange->keeps_alive = true;
    }

    bool ok = unpack_headers(http2, direction, exchange);

    buffer_clear(&side->block);
    if (!exchange)
        return ok;
    exchange->target = exchange->target ?: xstrdup("");
    exchange->messages[direction].has_headers = true;
    if (side->block_ends_stream)
        end_stream(http2, &exchange->messages[direction]);
    return ok;
}

static bool strip_padding(struct frame *frame)
{
    uint32_t padding = 0;

    if ((frame->flags & NGHTTP2_FLAG_PADDED) &&
        (!cursor_take_number(&frame->payload, 1, &padding) || padding > frame->payload.left))
        return false;
    frame->payload.left -= padding;
    return true;
}

static bool take_data(struct http2 *http2, int direction, struct frame frame)
{
    struct http_exchange *exchange = find_stream(http2, frame.stream);

    if (!strip_padding(&frame))
        return false;
    if (exchange)
        exchanges_add_body(http2->exchanges, &exchange->messages[direction], frame.payload);
    if (exchange && (frame.flags & NGHTTP2_FLAG_END_STREAM))
        end_stream(http2, &exchange->messages[direction]);
    return true;
}

static bool take_frame(struct http2 *http2, int direction, struct frame frame)
{
    struct side *side = &http2->sides[direction];

    if (frame.type == NGHTTP2_DATA)
        return take_data(http2, direction, frame);
    if (frame.type == NGHTTP2_HEADERS || frame.type == NGHTTP2_PUSH_PROMISE) {
        side->block_is_promise = frame.type == NGHTTP2_PUSH_PROMISE;
        side->block_ends_stream = frame.flags & NGHTTP2_FLAG_END_STREAM;
        if (!strip_padding(&frame) ||
            !cursor_take(&frame.payload, side->block_is_promise                ? PROMISED_STREAM_BYTES
                                         : frame.flags & NGHTTP2_FLAG_PRIORITY ? PRIORITY_BYTES
                                                                               : 0))
            return false;
    } else if (frame.type != NGHTTP2_CONTINUATION) {
        return true;
    }
    buffer_add(&side->block, frame.payload.data, frame.payload.left);
    return side->block.length <= MIB &&
           (!(frame.flags & NGHTTP2_FLAG_END_HEADERS) || end_headers(http2, direction, frame.stream));
}

static bool next_frame(struct cursor *bytes, struct frame *frame)
{
    struct cursor rest = *bytes;
    uint32_t length;

    if (!cursor_take_number(&rest, 3, &length) || !cursor_take_number(&rest, 1, &frame->type) ||
        !cursor_take_number(&rest, 1, &frame->flags) || !cursor_take_number(&rest, 4, &frame->stream) ||
        rest.left < length)
        return false;
    frame->stream &= INT32_MAX;
    frame->payload = cursor_first(rest, length);
    *bytes = cursor_from(rest, length);
    return true;
}

bool http2_take(struct http2 *http2, int direction, struct cursor bytes, int64_t time)
{
    struct side *side = &http2->sides[direction];
    size_t preface = cursor_first(bytes, side->preface_left).left;

    if (side->is_broken)
        return false;
    http2->time = time;
    side->preface_left -= preface;
    buffer_add(&side->unread, bytes.data + preface, bytes.left - preface);

    struct cursor rest = buffer_cursor(&side->unread);

    for (struct frame frame; !side->is_broken && next_frame(&rest, &frame);)
        side->is_broken = !take_frame(http2, direction, frame);
    buffer_drop(&side->unread, side->unread.length - rest.left);
    return !side->is_broken;
}
