#include "capture/decode/web/websocket.h"

#include <endian.h>

#include "capture/decode/web/inflation.h"
#include "common/limits.h"
#include "common/text.h"

#define FINAL 0x80U
#define COMPRESSED 0x40U
#define OPCODE 0x0fU
#define MASKED 0x80U
#define LENGTH_IN_TWO 126
#define LENGTH_IN_EIGHT 127
#define FLUSH_MARK "\0\0\xff\xff" /* which the sender has cut off each compressed message */

struct websocket {
    websocket_listener *hear;
    void *context;
    struct buffer unread, message;
    uint32_t first_byte; /* of the message's first frame */
    z_stream inflater;
    size_t room;
    bool is_broken;
};

struct websocket *websocket_open(size_t room, websocket_listener *hear, void *context)
{
    struct websocket *websocket = xcalloc(1, sizeof *websocket);

    *websocket = (struct websocket){.hear = hear, .context = context, .room = room};
    if (inflateInit2(&websocket->inflater, -MAX_WBITS) != Z_OK)
        memory_exhausted();
    return websocket;
}

void websocket_free(struct websocket *websocket)
{
    if (!websocket)
        return;
    inflateEnd(&websocket->inflater);
    buffer_free(&websocket->unread);
    buffer_free(&websocket->message);
    free(websocket);
}

static void deliver(struct websocket *websocket)
{
    struct buffer plain = {0};

    if (websocket->first_byte & COMPRESSED) {
        buffer_add(&websocket->message, FLUSH_MARK, sizeof FLUSH_MARK - 1);
        websocket->is_broken |=
            !inflation_add(&websocket->inflater, buffer_cursor(&websocket->message), websocket->room, &plain);
        websocket->room -= plain.length;
    }
    websocket->hear(websocket->context,
                    (websocket->first_byte & OPCODE) == WEBSOCKET_TEXT ? WEBSOCKET_TEXT : WEBSOCKET_BINARY,
                    buffer_cursor(websocket->first_byte & COMPRESSED ? &plain : &websocket->message));
    buffer_clear(&websocket->message);
    buffer_free(&plain);
}

static bool take_length(struct cursor *rest, uint32_t short_length, uint64_t *length)
{
    uint32_t high = 0, low = short_length;
    bool ok = short_length == LENGTH_IN_EIGHT
                  ? cursor_take_number(rest, 4, &high) && cursor_take_number(rest, 4, &low)
                  : short_length != LENGTH_IN_TWO || cursor_take_number(rest, 2, &low);

    *length = (uint64_t)high << 32 | low;
    return ok;
}

/* Returns false unless a whole frame is there; or if it `is_last`, the start of one. */
static bool take_frame(struct websocket *websocket, struct cursor *bytes, bool is_last)
{
    struct cursor rest = *bytes;
    uint32_t first, second;
    uint8_t mask[4] = {0};
    uint64_t length;

    if (!cursor_take_number(&rest, 1, &first) || !cursor_take_number(&rest, 1, &second) ||
        !take_length(&rest, second & ~MASKED, &length) ||
        ((second & MASKED) && !cursor_copy(&rest, mask, sizeof mask)) || (rest.left < length && !is_last))
        return false;

    struct cursor payload = cursor_first(rest, length);
    struct buffer control = {0}, *into = (first & OPCODE) >= WEBSOCKET_CLOSE ? &control : &websocket->message;
    size_t start = into->length;

    *bytes = cursor_from(rest, payload.left);
    buffer_add(into, payload.data, payload.left);
    for (size_t i = 0; i < payload.left; i++)
        into->data[start + i] ^= mask[i % sizeof mask];
    if (into == &control)
        websocket->hear(websocket->context, first & OPCODE, buffer_cursor(&control));
    else if (first & OPCODE)
        websocket->first_byte = first;
    if (into != &control && (first & FINAL))
        deliver(websocket);
    buffer_free(&control);
    return true;
}

bool websocket_take(struct websocket *websocket, struct cursor bytes)
{
    if (websocket->is_broken)
        return false;
    buffer_add(&websocket->unread, bytes.data, bytes.left);

    struct cursor rest = buffer_cursor(&websocket->unread);

    while (!websocket->is_broken && take_frame(websocket, &rest, false))
        continue;
    buffer_drop(&websocket->unread, websocket->unread.length - rest.left);
    websocket->is_broken |= websocket->unread.length + websocket->message.length > LIMIT_CONTENT_BYTES;
    return !websocket->is_broken;
}

void websocket_finish(struct websocket *websocket)
{
    struct cursor rest = buffer_cursor(&websocket->unread);

    take_frame(websocket, &rest, true);
    if (websocket->message.length)
        deliver(websocket);
}

bool websocket_is_asked_for(const struct http_exchange *exchange)
{
    return text_fits(http_header(&exchange->messages[SENT], "Upgrade"), "websocket");
}

void websocket_write(struct buffer *frames, enum websocket_opcode opcode, struct cursor message)
{
    size_t width = message.left < LENGTH_IN_TWO ? 0 : message.left <= UINT16_MAX ? 2 : 8;
    uint8_t head[] = {(uint8_t)(FINAL | opcode), width == 8   ? LENGTH_IN_EIGHT
                                                 : width == 2 ? LENGTH_IN_TWO
                                                              : (uint8_t)message.left};
    uint64_t length = htobe64(message.left);

    buffer_add(frames, head, sizeof head);
    buffer_add(frames, (const uint8_t *)&length + sizeof length - width, width);
    buffer_add(frames, message.data, message.left);
}
