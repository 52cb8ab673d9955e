/* Requests, their responses, and the files in either. */
#include <string.h>

#include "common/limits.h"
#include "common/parsing/mime.h"
#include "common/stored/digest.h"
#include "common/text.h"
#include "reports/network/talk.h"

#define URL_BYTES 8192

/* The port of a request to a proxy, or of a tunnel, is not that of the flow. */
static char *url_of(const struct talk *talk, const struct http_exchange *exchange,
                    const struct http_place *place)
{
    const char *named = http_header(&exchange->messages[SENT], "Host"), *colon = strrchr(named, ':');
    unsigned long port = colon && !strchr(colon, ']') ? strtoul(colon + 1, NULL, 10) : talk->flow->port;
    const char *scheme = talk->encrypted ? "https" : "http";

    if (*exchange->target != '/')
        return xasprintf("%.*s", URL_BYTES, exchange->target);
    if (port == (talk->encrypted ? 443 : 80) || (talk->tunnelled && !colon))
        return xasprintf("%s://%s%.*s", scheme, place->host, URL_BYTES, place->path);
    return xasprintf("%s://%s:%lu%.*s", scheme, place->host, port, URL_BYTES, place->path);
}

static GPtrArray *list_headers(const struct talk *talk, const struct http_message *message)
{
    GPtrArray *list = NULL;

    for (size_t i = 0; i < message->headers.count; i++)
        talk_add_item(talk, &list, message->headers.items[i]);
    return list;
}

static size_t take_form_files(const struct talk *talk, const struct http_message *request, const char *url)
{
    struct buffer message = {0};
    struct mime form = {0};

    buffer_printf(&message, "Content-Type: %s\r\n\r\n", http_header(request, "Content-Type"));
    buffer_add(&message, request->body.data, request->body.length);
    mime_read(buffer_cursor(&message), &form);

    size_t count = form.count;

    for (size_t i = 0; i < count; i++)
        talk_transfer(talk, SENT, url, buffer_cursor(&form.files[i].content), request->cut);
    mime_free(&form);
    buffer_free(&message);
    return count;
}

/* A short text that is posted is whole in the report, and is no file. */
static void take_upload(const struct talk *talk, const struct http_exchange *exchange, const char *url)
{
    const struct http_message *request = &exchange->messages[SENT];
    struct cursor body = buffer_cursor(&request->body);

    if (text_fits(http_header(request, "Content-Type"), "multipart/*") && take_form_files(talk, request, url))
        return;
    if (strcmp(exchange->method, "PUT") == 0 || body.left > LIMIT_REPORT_BODY_BYTES ||
        memchr(body.data, 0, body.left))
        talk_transfer(talk, SENT, url, body, request->cut || !request->whole);
    else
        contents_take_body(talk->model, url, body);
}

static struct http_response take_response(const struct talk *talk, const struct http_exchange *exchange,
                                          const char *url)
{
    const struct http_message *message = &exchange->messages[RECEIVED];
    struct http_response response = {.size = (int64_t)message->body.length};

    if (exchange->status / 100 == 2)
        response.sha256 = talk_transfer(talk, RECEIVED, url, buffer_cursor(&message->body),
                                        message->cut || !message->whole);
    else
        contents_take_body(talk->model, url, buffer_cursor(&message->body));
    return response;
}

/* HTTP/2 packs it, so a search of the stream finds nothing of it. */
static void search_request(const struct talk *talk, const struct http_exchange *exchange)
{
    const struct strings *headers = &exchange->messages[SENT].headers;
    struct buffer head = {0};

    buffer_printf(&head, "%s %s\r\n", exchange->method, exchange->target);
    for (size_t i = 0; i < headers->count; i++)
        buffer_printf(&head, "%s\r\n", headers->items[i]);
    buffer_add_text(&head, "\r\n");
    buffer_add(&head, buffer_text(&exchange->messages[SENT].body), exchange->messages[SENT].body.length);
    leaks_search(talk, "http", buffer_cursor(&head));
    buffer_free(&head);
}

static void take_exchange(const struct talk *talk, const struct web *web,
                          const struct http_exchange *exchange)
{
    const struct http_message *request = &exchange->messages[SENT];
    struct cursor body = buffer_cursor(&request->body),
                  answer = buffer_cursor(&exchange->messages[RECEIVED].body);
    struct http_place place = http_place(exchange, talk_host(talk));
    char *url = url_of(talk, exchange, &place);
    char *key = xasprintf("%s %s %d %s %s", exchange->method, url, exchange->status,
                          digest_with("SHA256", body.data, body.left).hex,
                          digest_with("SHA256", answer.data, answer.left).hex);
    struct http_request *row = talk_count(talk, &talk->model->network.http, sizeof *row, key, exchange->time);
    bool is_lookup = decode_dns_exchange(talk, exchange);
    struct http_response response = exchange->status && !is_lookup
                                        ? take_response(talk, exchange, url)
                                        : (struct http_response){.size = (int64_t)answer.left};

    if (!is_lookup)
        take_upload(talk, exchange, url);
    leaks_take_body(talk, "http", body);
    if (exchange->stream)
        search_request(talk, exchange);
    if (exchange == web->upgrade)
        decode_websocket(talk, web, url);
    if (row && row->at.count == 1) {
        response.headers = list_headers(talk, &exchange->messages[RECEIVED]);
        *row = (struct http_request){
            row->at,
            arena_escape(talk->arena, exchange->method, strnlen(exchange->method, URL_BYTES)),
            arena_bytes(talk->arena, url),
            arena_escape(talk->arena, place.host, strnlen(place.host, URL_BYTES)),
            talk_excerpt(talk, body, LIMIT_REPORT_BODY_BYTES),
            list_headers(talk, request),
            (int64_t)body.left,
            exchange->status,
            exchange->status ? arena_copy(talk->arena, &response, sizeof response) : NULL,
            exchange->stream ? "2" : "1",
            talk->encrypted && !talk->tunnelled && talk->name && strcasecmp(talk->name, place.host) != 0};
    }
    talk->decoding->body_bytes += body.left + answer.left;
    free(url);
    free(place.host);
}

void decode_http(const struct talk *talk)
{
    struct web web = web_read(talk->sides, 2 * LIMIT_TRANSFERS_BYTES -
                                               MIN(talk->decoding->body_bytes, 2 * LIMIT_TRANSFERS_BYTES));

    for (size_t i = 0; i < web.exchanges.count; i++)
        if (web.exchanges.items[i]->method)
            take_exchange(talk, &web, web.exchanges.items[i]);
    talk->decoding->requests_omitted += web.exchanges.overflowed;
    exchanges_free(&web.exchanges);
}
