/* The web server for HTTP/2. nghttp2 keeps the protocol, and the requests are read as the analysis reads
 * them. */
#include "capture/decode/web/http2.h"

#include <nghttp2/nghttp2.h>
#include <string.h>

#include "capture/internet/services/services.h"
#include "capture/internet/services/web.h"
#include "common/text.h"

#define MOST_STREAMS 100
#define ANSWERED (-1) /* as an exchange's status */

struct server {
    struct exchanges exchanges;
    struct http2 *reader;
    nghttp2_session *protocol;
    size_t waiting_bytes;
};

static void free_server(struct session *session)
{
    struct server *server = session->state;

    nghttp2_session_del(server->protocol);
    http2_free(server->reader);
    exchanges_free(&server->exchanges);
    free(server);
}

static struct server *server_of(struct session *session)
{
    struct server *server = session->state;
    nghttp2_session_callbacks *none;

    if (server)
        return server;
    server = session->state = xcalloc(1, sizeof *server);
    server->exchanges.body_room = WEB_BODY_ROOM;
    server->reader = http2_open(&server->exchanges);
    session->free_state = free_server;
    if (nghttp2_session_callbacks_new(&none) != 0 ||
        nghttp2_session_server_new(&server->protocol, none, server) != 0)
        memory_exhausted();
    nghttp2_session_callbacks_del(none);
    nghttp2_submit_settings(server->protocol, 0,
                            &(nghttp2_settings_entry){NGHTTP2_SETTINGS_MAX_CONCURRENT_STREAMS, MOST_STREAMS},
                            1);
    return server;
}

/* The body waits in its exchange, whose `time` counts what has been sent. */
static ssize_t read_body(nghttp2_session *protocol, int32_t stream, uint8_t *bytes, size_t room,
                         uint32_t *flags, nghttp2_data_source *source, void *context)
{
    struct http_exchange *exchange = source->ptr;
    struct buffer *body = &exchange->messages[RECEIVED].body;
    struct cursor part = cursor_first(cursor_from(buffer_cursor(body), (size_t)exchange->time), room);
    struct server *server = context;

    (void)protocol, (void)stream;
    memcpy(bytes, part.data, part.left);
    exchange->time += (int64_t)part.left;
    if ((size_t)exchange->time == body->length) {
        *flags |= NGHTTP2_DATA_FLAG_EOF;
        server->waiting_bytes -= body->length;
        buffer_free(body);
    }
    return (ssize_t)part.left;
}

static nghttp2_nv field(const char *name, size_t length, const char *value)
{
    return (nghttp2_nv){(uint8_t *)name, (uint8_t *)value, length, strlen(value), NGHTTP2_NV_FLAG_NONE};
}

static void answer(struct session *session, struct server *server, struct http_exchange *exchange)
{
    struct reply reply = web_answer(session, exchange);
    nghttp2_nv *fields = xcalloc(1 + reply.headers.count, sizeof *fields);
    char *status = xasprintf("%d", reply.status);

    fields[0] = field(":status", strlen(":status"), status);
    for (size_t i = 0; i < reply.headers.count; i++) {
        const char *header = reply.headers.items[i], *colon = strchrnul(header, ':');

        fields[1 + i] = field(header, (size_t)(colon - header), colon + strspn(colon, ": "));
    }
    nghttp2_submit_response(server->protocol, (int32_t)exchange->stream, fields, 1 + reply.headers.count,
                            reply.body.length ? &(nghttp2_data_provider){{.ptr = exchange}, read_body}
                                              : NULL);
    server->waiting_bytes += reply.body.length;
    server->exchanges.body_room += exchange->messages[SENT].body.length;
    buffer_free(&exchange->messages[SENT].body);
    exchange->messages[RECEIVED].body = reply.body;
    exchange->status = ANSWERED;
    reply.body = (struct buffer){0};
    reply_free(&reply);
    free(status);
    free(fields);
}

void serve_http2(struct session *session)
{
    struct server *server = server_of(session);
    struct cursor input = buffer_cursor(&session->input);
    bool sound = nghttp2_session_mem_recv(server->protocol, input.data, input.left) >= 0 &&
                 http2_take(server->reader, SENT, input, 0);
    const uint8_t *bytes;

    buffer_clear(&session->input);
    for (size_t i = 0; i < server->exchanges.count && server->waiting_bytes <= 2 * LIMIT_CONTENT_BYTES; i++) {
        struct http_exchange *exchange = server->exchanges.items[i];

        if (exchange->method && exchange->messages[SENT].whole && exchange->status != ANSWERED)
            answer(session, server, exchange);
    }
    if (!sound)
        nghttp2_submit_goaway(server->protocol, 0,
                              server->exchanges.count
                                  ? (int32_t)server->exchanges.items[server->exchanges.count - 1]->stream
                                  : 0,
                              NGHTTP2_NO_ERROR, NULL, 0);
    for (ssize_t count; (count = nghttp2_session_mem_send(server->protocol, &bytes)) > 0;)
        session_send(session, (struct cursor){bytes, (size_t)count});
    if (!sound || !nghttp2_session_want_read(server->protocol))
        session_close(session);
}
