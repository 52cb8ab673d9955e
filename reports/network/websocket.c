/* The messages of a WebSocket. */
#include "capture/decode/web/websocket.h"

#include <string.h>

#include "common/limits.h"
#include "reports/network/talk.h"

#define SHOWN_BYTES KIB

struct listening {
    const struct talk *talk;
    struct web_socket *row; /* NULL if it is a repeat, or found no room */
    const char *url;
    int direction;
    size_t unlisted;
};

/* As with a request's body, a long message is kept as a file. */
static void hear(void *context, enum websocket_opcode opcode, struct cursor message)
{
    struct listening *listening = context;
    const struct talk *talk = listening->talk;
    GPtrArray **list = listening->row ? &listening->row->messages[listening->direction] : NULL;

    talk->decoding->body_bytes += message.left;
    if (listening->direction == SENT) {
        leaks_search(talk, "websocket", message);
        leaks_take_body(talk, "websocket", message);
    }
    if (opcode >= WEBSOCKET_CLOSE)
        return;
    if (message.left > LIMIT_REPORT_BODY_BYTES)
        talk_transfer(talk, listening->direction, listening->url, message, false);
    else
        contents_take_body(talk->model, listening->url, message);
    if (list && list_count(*list) == LIMIT_REPORT_ITEMS)
        listening->unlisted++;
    else if (list)
        list_add(talk->arena, list,
                 NEW(talk->arena, struct web_message, opcode == WEBSOCKET_TEXT ? "text" : "binary",
                     talk_excerpt(talk, message, SHOWN_BYTES), (int64_t)message.left));
}

/* A client masks each frame anew, so no two sockets have the same bytes, and each has a row. */
void decode_websocket(const struct talk *talk, const struct web *web, const char *url)
{
    struct decoding *decoding = talk->decoding;
    struct listening listening = {.talk = talk};

    listening.url =
        arena_printf(talk->arena, "ws%s", url + (text_starts_with(url, "http") ? strlen("http") : 0));
    listening.row =
        talk_count(talk, &talk->model->network.websockets, sizeof *listening.row,
                   xasprintf("%ld %u", talk->flow->time, talk->flow->source_port), web->upgrade->time);
    if (listening.row)
        listening.row->url = arena_bytes(talk->arena, listening.url);
    for (; listening.direction < DIRECTIONS; listening.direction++) {
        struct websocket *reader =
            websocket_open(2 * LIMIT_TRANSFERS_BYTES - MIN(decoding->body_bytes, 2 * LIMIT_TRANSFERS_BYTES),
                           hear, &listening);

        decoding->requests_omitted +=
            !websocket_take(reader, cursor_from(stream_whole(talk->sides[listening.direction]),
                                                web->frames_start[listening.direction]));
        websocket_finish(reader);
        websocket_free(reader);
    }
    decoding->messages_omitted += listening.unlisted;
}
