#include "capture/internet/services/web.h"

#include <string.h>

#include "capture/decode/web/doh.h"
#include "capture/decode/web/websocket.h"
#include "capture/internet/services/services.h"
#include "common/clock.h"
#include "common/text.h"

static bool answer_lookup(struct internet *internet, const struct http_exchange *exchange,
                          struct reply *reply)
{
    struct doh doh = doh_read_request(exchange);
    struct buffer response = {0};
    bool is_lookup = dns_respond(internet, buffer_cursor(&doh.query), UINT16_MAX, &response);

    if (is_lookup) {
        *reply = (struct reply){.status = 200, .type = doh.is_json ? DOH_JSON_TYPE : DOH_MESSAGE_TYPE};
        doh_write_response(&doh, buffer_cursor(&response), &reply->body);
    }
    buffer_free(&response);
    buffer_free(&doh.query);
    return is_lookup;
}

static void complete_headers(const struct internet *internet, struct reply *reply)
{
    struct http_message chosen = {.headers = reply->headers};
    bool has_body = reply->status >= 200 && reply->status != 204;
    struct strings all = {0};
    char date[40];

    strftime(date, sizeof date, "%a, %d %b %Y %T GMT",
             gmtime_r(&(time_t){internet->date / SECOND}, &(struct tm){0}));
    if (!*http_header(&chosen, "Server"))
        strings_add(&all, "Server: nginx");
    if (!*http_header(&chosen, "Date"))
        strings_add(&all, "Date: %s", date);
    if (has_body && !*http_header(&chosen, "Content-Type"))
        strings_add(&all, "Content-Type: %s", reply->type);
    for (size_t i = 0; i < chosen.headers.count; i++)
        strings_add(&all, "%s", chosen.headers.items[i]);
    if (has_body)
        strings_add(&all, "Content-Length: %zu", reply->body.length);
    else
        buffer_clear(&reply->body);
    strings_free(&reply->headers);
    reply->headers = all;
}

struct reply web_answer(struct session *session, const struct http_exchange *exchange)
{
    const struct http_message *request = &exchange->messages[SENT];
    struct http_place place = http_place(exchange, session_host(session));
    bool only_head = text_is(exchange->method, "HEAD");
    struct wish wish = {{session->tls ? "https" : "http", place.host, session->port, place.path,
                         exchange->method, buffer_cursor(&request->body)},
                        http_header(request, "Accept"),
                        http_header(request, "User-Agent"),
                        only_head};
    struct reply reply;

    if (!exchange->stream && websocket_is_asked_for(exchange)) {
        reply = reply_choose_upgrade(session->internet, &wish);
        if (reply.status == 101)
            websocket_accept(exchange, &reply);
    } else if (!answer_lookup(session->internet, exchange, &reply)) {
        reply = reply_choose(session->internet, &wish);
    }
    complete_headers(session->internet, &reply);
    if (only_head)
        buffer_clear(&reply.body);
    free(place.host);
    return reply;
}
