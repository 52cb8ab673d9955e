/* The web server for HTTP/1, which is also any proxy that the sample asks for. */
#include "capture/decode/web/http.h"

#include <string.h>

#include "capture/decode/web/websocket.h"
#include "capture/internet/services/services.h"
#include "capture/internet/services/web.h"
#include "common/text.h"

enum {
    AWAITING_HEADERS,
    TOLD_TO_CONTINUE
};

struct reading {
    struct exchanges exchanges;
    struct http *parser;
    size_t answered;
};

static void free_reading(struct session *session)
{
    struct reading *reading = session->state;

    http_free(reading->parser);
    exchanges_free(&reading->exchanges);
    free(reading);
    session->state = NULL;
}

static struct reading *reading_of(struct session *session)
{
    struct reading *reading = session->state;

    if (!reading) {
        reading = session->state = xcalloc(1, sizeof *reading);
        reading->exchanges.body_room = WEB_BODY_ROOM;
        reading->parser = http_open(&reading->exchanges);
        session->free_state = free_reading;
    }
    return reading;
}

static const char *reason_for(int status)
{
    static const char *const classes[] = {"OK", "Found", "Bad Request", "Server Error"};

    return status == 404   ? "Not Found"
           : status == 403 ? "Forbidden"
           : status == 101 ? "Switching Protocols"
                           : classes[(unsigned)(status / 100 - 2) % 4];
}

static void send_reply(struct session *session, const struct reply *reply, const char *connection)
{
    struct buffer text = {0};

    buffer_printf(&text, "HTTP/1.1 %d %s\r\n", reply->status, reason_for(reply->status));
    for (size_t i = 0; i < reply->headers.count; i++)
        buffer_printf(&text, "%s\r\n", reply->headers.items[i]);
    buffer_printf(&text, "Connection: %s\r\n\r\n", connection);
    buffer_add(&text, buffer_text(&reply->body), reply->body.length);
    session_send(session, buffer_cursor(&text));
    buffer_free(&text);
}

/* Returns false if the session has become a WebSocket, and the exchange has gone. */
static bool answer(struct session *session, const struct http_exchange *exchange)
{
    struct reply reply = web_answer(session, exchange);
    bool upgrades = reply.status == 101 && websocket_is_asked_for(exchange);

    send_reply(session, &reply, upgrades ? "Upgrade" : exchange->keeps_alive ? "keep-alive" : "close");
    if (upgrades) {
        struct http_place place = http_place(exchange, session_host(session));

        websocket_begin(session, place.host, place.path, reply.frames);
        free(place.host);
    } else if (!exchange->keeps_alive) {
        session_close(session);
    }
    reply_free(&reply);
    return !upgrades;
}

void serve_http(struct session *session)
{
    struct reading *reading = reading_of(session);
    const struct http_exchange *exchange;
    bool sound = http_take(reading->parser, SENT, buffer_cursor(&session->input), 0);

    buffer_clear(&session->input);
    while ((exchange = exchanges_at(&reading->exchanges, reading->answered)) &&
           exchange->messages[SENT].whole && exchange->method && !session->closing) {
        if (!answer(session, exchange))
            return;
        reading->answered++;
        session->step = AWAITING_HEADERS;
    }

    bool has_headers = exchange && exchange->method && exchange->messages[SENT].has_headers;

    if (has_headers && strcmp(exchange->method, "CONNECT") == 0) {
        session_say(session, "HTTP/1.1 200 Connection established\r\n\r\n");
        session_start_over(session);
        session->greetings = GREETED_FOR_GOOD;
    } else if (!sound) {
        session_close(session);
    } else if (!exchange) {
        /* A parser holds every request that it has seen. */
        free_reading(session);
    } else if (has_headers && session->step == AWAITING_HEADERS &&
               *http_header(&exchange->messages[SENT], "Expect")) {
        session_say(session, "HTTP/1.1 100 Continue\r\n\r\n");
        session->step = TOLD_TO_CONTINUE;
    }
}
