#include "capture/decode/web/web.h"

#include <nghttp2/nghttp2.h>
#include <string.h>

#include "capture/decode/web/http.h"
#include "capture/decode/web/http2.h"
#include "capture/decode/web/websocket.h"

#define SWITCHING 101

static void read_second_version(const struct stream *const sides[DIRECTIONS], struct web *web)
{
    struct http2 *http2 = http2_open(&web->exchanges);
    const struct stream *sent = sides[SENT];

    for (size_t i = 0; i < sent->parts; i++)
        http2_take(http2, SENT, stream_part(sent, i), sent->marks[i].time);
    http2_take(http2, RECEIVED, stream_whole(sides[RECEIVED]), 0);
    http2_free(http2);
}

/* Where the last head ends that has a line with this start, in any case; or else where the stream does. */
static size_t end_of_head(const struct stream *stream, const char *text)
{
    struct cursor all = stream_whole(stream), rest = all;
    size_t end = all.left;

    for (bool is_in_it = false; rest.left;) {
        struct cursor line = cursor_take_line(&rest);

        end = is_in_it && !line.left ? all.left - rest.left : end;
        is_in_it = line.left && (is_in_it || (line.left >= strlen(text) &&
                                              strncasecmp((const char *)line.data, text, strlen(text)) == 0));
    }
    return end;
}

static void read_first_version(const struct stream *const sides[DIRECTIONS], struct web *web)
{
    struct http *http = http_open(&web->exchanges);
    const struct stream *sent = sides[SENT];

    for (size_t i = 0; i < sent->parts && sent->marks[i].offset < web->frames_start[SENT]; i++)
        if (!http_take(http, SENT,
                       cursor_first(stream_part(sent, i), web->frames_start[SENT] - sent->marks[i].offset),
                       sent->marks[i].time))
            break;
    http_take(http, RECEIVED, cursor_first(stream_whole(sides[RECEIVED]), web->frames_start[RECEIVED]), 0);
    http_finish(http);
    http_free(http);
}

static const struct http_exchange *find_upgrade(const struct exchanges *exchanges)
{
    const struct http_exchange *last = exchanges_at(exchanges, exchanges->count - 1);

    return last && last->method && last->status == SWITCHING && websocket_is_asked_for(last) ? last : NULL;
}

/* The words of an upgrade may also stand in a body, so the streams are read again whole unless there was one.
 */
struct web web_read(const struct stream *const sides[DIRECTIONS], size_t body_room)
{
    struct web web = {.exchanges.body_room = body_room};

    if (cursor_starts_with(stream_whole(sides[SENT]), NGHTTP2_CLIENT_MAGIC)) {
        read_second_version(sides, &web);
        return web;
    }
    web.frames_start[SENT] = end_of_head(sides[SENT], "Sec-WebSocket-Key");
    web.frames_start[RECEIVED] = end_of_head(sides[RECEIVED], "HTTP/1.1 101");
    read_first_version(sides, &web);
    web.upgrade = find_upgrade(&web.exchanges);
    if (web.upgrade || (web.frames_start[SENT] == sides[SENT]->bytes.length &&
                        web.frames_start[RECEIVED] == sides[RECEIVED]->bytes.length))
        return web;
    exchanges_free(&web.exchanges);
    web = (struct web){.exchanges.body_room = body_room, .frames_start = {SIZE_MAX, SIZE_MAX}};
    read_first_version(sides, &web);
    return web;
}
