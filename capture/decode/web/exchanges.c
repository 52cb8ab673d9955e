#include "capture/decode/web/exchanges.h"

#include <string.h>

#include "common/limits.h"
#include "common/text.h"

struct http_exchange *exchanges_add(struct exchanges *exchanges, int64_t time)
{
    exchanges->overflowed = exchanges->count == LIMIT_REPORT_EXCHANGES;
    if (exchanges->overflowed)
        return NULL;

    struct http_exchange *exchange = xcalloc(1, sizeof *exchange);

    exchange->time = time;
    exchanges->items = array_grow(exchanges->items, exchanges->count, sizeof(struct http_exchange *));
    return exchanges->items[exchanges->count++] = exchange;
}

void exchanges_add_body(struct exchanges *exchanges, struct http_message *message, struct cursor part)
{
    struct cursor kept =
        cursor_first(cursor_first(part, exchanges->body_room), LIMIT_CONTENT_BYTES - message->body.length);

    buffer_add(&message->body, kept.data, kept.left);
    exchanges->body_room -= kept.left;
    message->cut |= kept.left < part.left;
}

struct http_exchange *exchanges_at(const struct exchanges *exchanges, size_t index)
{
    return index < exchanges->count ? exchanges->items[index] : NULL;
}

void exchanges_free(struct exchanges *exchanges)
{
    for (size_t i = 0; i < exchanges->count; i++) {
        for (int direction = 0; direction < DIRECTIONS; direction++) {
            strings_free(&exchanges->items[i]->messages[direction].headers);
            buffer_free(&exchanges->items[i]->messages[direction].body);
        }
        free(exchanges->items[i]->method);
        free(exchanges->items[i]->target);
        free(exchanges->items[i]);
    }
    free(exchanges->items);
    *exchanges = (struct exchanges){0};
}

const char *http_header(const struct http_message *message, const char *name)
{
    size_t length = strlen(name);

    for (size_t i = 0; i < message->headers.count; i++) {
        const char *header = message->headers.items[i];

        if (strncasecmp(header, name, length) == 0 && text_starts_with(header + length, ": "))
            return header + length + 2;
    }
    return "";
}

struct http_place http_place(const struct http_exchange *exchange, const char *fallback)
{
    const char *host = http_header(&exchange->messages[SENT], "Host"), *path = exchange->target;

    /* A request to a proxy has the whole URL. */
    if (*path != '/' && strstr(path, "://")) {
        host = strstr(path, "://") + strlen("://");
        path = host + strcspn(host, "/?");
    }
    host = *host ? host : fallback;

    bool is_bare_address = host == fallback && strchr(host, ':');
    size_t length = *host == '[' ? strcspn(host, "]") + 1 : strcspn(host, ":/?");
    struct http_place place = {
        is_bare_address ? xasprintf("[%s]", host) : xasprintf("%.*s", (int)length, host), *path ? path : "/"};

    text_lower(place.host);
    return place;
}
