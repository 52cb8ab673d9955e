/* The web server, which is also any proxy that the sample asks for. */
#include "capture/decode/http.h"

#include <string.h>

#include "capture/internet/replies.h"
#include "capture/internet/services/services.h"
#include "common/text.h"

enum {
    AWAITING_HEADERS,
    TOLD_TO_CONTINUE
};

static const char *reason_for(int status)
{
    static const char *const classes[] = {"OK", "Found", "Bad Request", "Server Error"};

    return status == 404   ? "Not Found"
           : status == 403 ? "Forbidden"
                           : classes[(unsigned)(status / 100 - 2) % 4];
}

static void send_reply(struct session *session, const struct http_exchange *exchange,
                       const struct reply *reply)
{
    struct http_message chosen = {.headers = reply->headers};
    struct buffer text = {0};

    buffer_printf(&text, "HTTP/1.1 %d %s\r\nServer: nginx\r\n", reply->status, reason_for(reply->status));
    if (!*http_header(&chosen, "Content-Type"))
        buffer_printf(&text, "Content-Type: %s\r\n", reply->type);
    for (size_t i = 0; i < reply->headers.count; i++) {
        text_unescape(&text, reply->headers.items[i]);
        buffer_add_text(&text, "\r\n");
    }
    buffer_printf(&text, "Content-Length: %zu\r\nConnection: %s\r\n\r\n", reply->body.length,
                  exchange->keeps_alive ? "keep-alive" : "close");
    if (strcmp(exchange->method, "HEAD") != 0)
        buffer_add(&text, reply->body.data, reply->body.length);
    session_send(session, buffer_cursor(&text));
    buffer_free(&text);
}

static void answer(struct session *session, const struct http_exchange *exchange)
{
    struct http_place place = http_place(exchange, session_host(session));
    struct wish wish = {{session->tls ? "https" : "http", place.host, session->port, place.path},
                        exchange->method,
                        http_header(&exchange->messages[SENT], "Accept"),
                        http_header(&exchange->messages[SENT], "User-Agent")};
    struct reply reply = reply_choose(session->internet, &wish);

    send_reply(session, exchange, &reply);
    if (!exchange->keeps_alive)
        session_close(session);
    reply_free(&reply);
    free(place.host);
}

void serve_http(struct session *session)
{
    const struct http_exchange *exchange;

    if (!session->http)
        session->http = http_open(0);

    bool sound = http_take(session->http, SENT, buffer_cursor(&session->input), 0);

    buffer_clear(&session->input);
    while ((exchange = http_exchange(session->http, session->answered)) && exchange->messages[SENT].whole &&
           exchange->method && !session->closing) {
        answer(session, exchange);
        session->answered++;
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
        http_free(session->http);
        session->http = NULL;
        session->answered = 0;
    } else if (has_headers && session->step == AWAITING_HEADERS &&
               *http_header(&exchange->messages[SENT], "Expect")) {
        session_say(session, "HTTP/1.1 100 Continue\r\n\r\n");
        session->step = TOLD_TO_CONTINUE;
    }
}
