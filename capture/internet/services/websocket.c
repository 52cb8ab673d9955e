/* A WebSocket that takes any message, and says only what the responses file or a replay has. */
#include "capture/decode/web/websocket.h"

#include <openssl/evp.h>
#include <openssl/sha.h>
#include <string.h>

#include "capture/internet/services/services.h"
#include "capture/internet/services/web.h"

#define ACCEPT_SUFFIX "258EAFA5-E914-47DA-95CA-C5AB0DC85B11"
#define NORMAL_CLOSURE "\x03\xe8"

struct open_socket {
    struct websocket *reader;
    char *host, *path;
    struct playback playback;
};

void websocket_accept(const struct http_exchange *exchange, struct reply *reply)
{
    const char *offered = http_header(&exchange->messages[SENT], "Sec-WebSocket-Protocol");
    char *key = xasprintf("%s" ACCEPT_SUFFIX, http_header(&exchange->messages[SENT], "Sec-WebSocket-Key"));
    uint8_t hash[SHA_DIGEST_LENGTH], text[2 * SHA_DIGEST_LENGTH];

    EVP_EncodeBlock(text, SHA1((const uint8_t *)key, strlen(key), hash), sizeof hash);
    if (*offered &&
        !*http_header(&(struct http_message){.headers = reply->headers}, "Sec-WebSocket-Protocol"))
        strings_add(&reply->headers, "Sec-WebSocket-Protocol: %.*s", (int)strcspn(offered, ", "), offered);
    strings_add(&reply->headers, "Upgrade: websocket");
    strings_add(&reply->headers, "Sec-WebSocket-Accept: %s", text);
    free(key);
}

static void send_frame(struct session *session, enum websocket_opcode opcode, struct cursor message)
{
    struct buffer frame = {0};

    websocket_write(&frame, opcode, message);
    session_send(session, buffer_cursor(&frame));
    buffer_free(&frame);
}

static void send_chosen(void *session, struct cursor bytes, bool is_text)
{
    send_frame(session, is_text ? WEBSOCKET_TEXT : WEBSOCKET_BINARY, bytes);
}

static void send_recorded(void *session, struct cursor frames)
{
    session_send(session, frames);
}

static void answer(struct session *session, const struct cursor *message)
{
    struct open_socket *own = session->state;
    struct resource place = {
        .scheme = session->tls ? "wss" : "ws", .host = own->host, .port = session->port, .path = own->path};

    if (own->playback.dialogue && !script_covers(session->internet->rules, &place)) {
        playback_turn(&own->playback, message != NULL, send_recorded, session);
        if (playback_has_closed(&own->playback))
            session_close(session);
    } else if (scripted_answer(session->internet, place, message, send_chosen, session)) {
        send_frame(session, WEBSOCKET_CLOSE, cursor_of_text(NORMAL_CLOSURE));
        session_close(session);
    }
}

static void hear(void *context, enum websocket_opcode opcode, struct cursor message)
{
    struct session *session = context;

    if (opcode == WEBSOCKET_PING) {
        send_frame(session, WEBSOCKET_PONG, message);
    } else if (opcode == WEBSOCKET_CLOSE) {
        send_frame(session, WEBSOCKET_CLOSE, cursor_first(message, strlen(NORMAL_CLOSURE)));
        session_close(session);
    } else if (opcode < WEBSOCKET_CLOSE) {
        answer(session, &message);
    }
}

static void free_socket(struct session *session)
{
    struct open_socket *own = session->state;

    websocket_free(own->reader);
    free(own->host);
    free(own->path);
    free(own);
}

void websocket_begin(struct session *session, const char *host, const char *path,
                     const struct dialogue *frames)
{
    struct open_socket *own = xcalloc(1, sizeof *own);

    *own = (struct open_socket){
        websocket_open(LIMIT_CONTENT_BYTES, hear, session), xstrdup(host), xstrdup(path), {frames, 0}};
    session_start_over(session);
    session->application = APPLICATION_WEBSOCKET;
    session->state = own;
    session->free_state = free_socket;
    answer(session, NULL);
}

void serve_websocket(struct session *session)
{
    const struct open_socket *own = session->state;

    if (!websocket_take(own->reader, buffer_cursor(&session->input)))
        session_close(session);
    buffer_clear(&session->input);
}
