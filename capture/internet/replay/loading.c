/* Reads what a run was told from its capture, and from the clear text that its simulated internet kept. */
#include <string.h>

#include "capture/decode/recognise.h"
#include "capture/decode/tls.h"
#include "capture/decode/web/doh.h"
#include "capture/decode/web/web.h"
#include "capture/internet/replay/replay.h"
#include "common/limits.h"
#include "common/run_folder.h"
#include "common/text.h"

/* These describe one transfer of a body, which is kept decoded; or one moment. */
#define PASSING_HEADERS                                                                                      \
    "Content-Length:* Transfer-Encoding:* Connection:* Keep-Alive:* Date:* Sec-WebSocket-Accept:* Upgrade:*"
#define DECODED "Content-Encoding:*gzip Content-Encoding:*deflate"

struct loading {
    struct replay *replay;
    struct cursor files;
    json_object *streams;  /* by name: where the file's count stands in `files` */
    json_object *sessions; /* by "ADDRESS PORT SOURCE-PORT": the journal's line */
};

static void take_answer(struct replay *replay, struct cursor message)
{
    ldns_pkt *response = replay->answer_count < LIMIT_SIMULATED_NAMES ? dns_parse(message, true) : NULL;

    if (!response)
        return;

    char *name = dns_name_text(ldns_rr_owner(dns_question(response))),
         *type = ldns_rr_type2str(ldns_rr_get_type(dns_question(response)));

    if (!ldns_pkt_tc(response)) {
        replay->answers = array_grow(replay->answers, replay->answer_count, sizeof *replay->answers);
        replay->answers[replay->answer_count].question = xasprintf("%s %s", type, name);
        buffer_add(&replay->answers[replay->answer_count++].message, message.data, message.left);
    }
    free(type);
    free(name);
    ldns_pkt_free(response);
}

/* Takes what came after `start` in each direction. The two sides are put in order by their times. */
static void take_turns(struct dialogue *dialogue, const struct flow *flow,
                       const struct stream *const sides[DIRECTIONS], const size_t start[DIRECTIONS])
{
    const struct stream *sent = sides[SENT], *received = sides[RECEIVED];
    size_t before = 0;

    for (size_t i = 0; i < received->parts; i++) {
        size_t offset = received->marks[i].offset;
        struct cursor part =
            cursor_from(stream_part(received, i), start[RECEIVED] > offset ? start[RECEIVED] - offset : 0);

        while (before < sent->parts && sent->marks[before].time <= received->marks[i].time)
            before++;

        size_t heard = before < sent->parts ? sent->marks[before].offset : sent->bytes.length;

        if (!part.left)
            continue;
        dialogue->parts = array_grow(dialogue->parts, dialogue->count, sizeof *dialogue->parts);
        dialogue->parts[dialogue->count].heard = heard > start[SENT] ? heard - start[SENT] : 0;
        buffer_add(&dialogue->parts[dialogue->count++].bytes, part.data, part.left);
    }
    dialogue->was_closed = flow->was_ended_by_server;
}

static void take_dialogue(struct replay *replay, const struct flow *flow,
                          const struct stream *const sides[DIRECTIONS])
{
    if (!sides[RECEIVED]->parts || replay->dialogue_count == LIMIT_REPORT_CONNECTIONS)
        return;
    replay->dialogues = array_grow(replay->dialogues, replay->dialogue_count, sizeof *replay->dialogues);

    struct dialogue *dialogue = &replay->dialogues[replay->dialogue_count++];

    dialogue->place = xasprintf("%s %s %u", protocol_name(flow->protocol).text, flow->address, flow->port);
    take_turns(dialogue, flow, sides, (size_t[DIRECTIONS]){0});
}

static bool take_lookup(struct replay *replay, const struct http_exchange *exchange)
{
    struct doh doh = doh_read_request(exchange);
    struct buffer message = {0};
    bool is_lookup = doh.query.length;

    if (is_lookup)
        doh_read_response(&doh, buffer_cursor(&exchange->messages[RECEIVED].body), &message);
    take_answer(replay, buffer_cursor(&message));
    buffer_free(&message);
    buffer_free(&doh.query);
    return is_lookup;
}

/* Takes over the bodies. */
static struct recorded_exchange *take_exchange(struct replay *replay, const struct flow *flow,
                                               struct http_exchange *exchange)
{
    struct http_message *request = &exchange->messages[SENT], *response = &exchange->messages[RECEIVED];
    struct http_place place = http_place(exchange, flow->address);

    replay->exchanges = array_grow(replay->exchanges, replay->exchange_count, sizeof *replay->exchanges);

    struct recorded_exchange *recorded = &replay->exchanges[replay->exchange_count++];

    *recorded = (struct recorded_exchange){.method = xstrdup(exchange->method),
                                           .host = place.host,
                                           .path = xstrdup(place.path),
                                           .port = flow->port,
                                           .status = exchange->status,
                                           .asked = request->body,
                                           .body = response->body};
    request->body = response->body = (struct buffer){0};
    for (size_t i = 0; i < response->headers.count; i++)
        if (!text_fits_any(response->headers.items[i], PASSING_HEADERS " " DECODED))
            strings_add(&recorded->headers, "%s", response->headers.items[i]);
    return recorded;
}

static void take_web(struct replay *replay, const struct flow *flow,
                     const struct stream *const sides[DIRECTIONS])
{
    struct web web = web_read(sides, replay->body_room);

    replay->body_room = web.exchanges.body_room;
    for (size_t i = 0; i < web.exchanges.count && replay->exchange_count < LIMIT_REPLAYED_EXCHANGES; i++) {
        struct http_exchange *exchange = web.exchanges.items[i];

        if (!exchange->method || !exchange->status || text_is(exchange->method, "CONNECT") ||
            take_lookup(replay, exchange))
            continue;

        struct recorded_exchange *recorded = take_exchange(replay, flow, exchange);

        if (exchange == web.upgrade)
            take_turns(&recorded->frames, flow, sides, web.frames_start);
    }
    exchanges_free(&web.exchanges);
}

/* Mail is only sent. The bytes of FTP and SSH fit no other connection than their own. */
static void take_clear(struct replay *replay, const struct flow *flow,
                       const struct stream *const sides[DIRECTIONS])
{
    enum application application = application_recognise(stream_whole(sides[SENT]), flow->port);
    struct cursor message;

    if (application == APPLICATION_HTTP || application == APPLICATION_HTTP2)
        take_web(replay, flow, sides);
    else if (application == APPLICATION_DNS)
        for (struct cursor rest = stream_whole(sides[RECEIVED]); dns_take(&rest, &message);)
            take_answer(replay, message);
    else if (application == APPLICATION_FTP || application == APPLICATION_SSH)
        replay->sealed++;
    else if (application != APPLICATION_SMTP && application != APPLICATION_TLS)
        take_dialogue(replay, flow, sides);
}

static struct cursor find_stream(const struct loading *loading, const char *name)
{
    struct cursor rest = cursor_from(loading->files, (size_t)json_int(loading->streams, name)),
                  contents = cursor_of_text("");

    if (json_member(loading->streams, name))
        cursor_take_counted(&rest, 4, &contents);
    return contents;
}

/* A turn is where the server began to answer, in both streams. Its number stands for its time. */
static void open_session(const struct loading *loading, json_object *line, struct stream clear[DIRECTIONS])
{
    static const char *const keys[] = {"sent", "received"};
    json_object *turns = json_member(line, "turns");

    for (int direction = 0; direction < DIRECTIONS; direction++) {
        struct cursor whole = find_stream(loading, json_text(line, keys[direction])), rest = whole;

        for (size_t i = 0; rest.left; i++) {
            json_object *end = json_at(turns, i + (direction == RECEIVED));
            struct cursor part =
                end ? cursor_first(rest, (size_t)json_int(end, keys[direction]) - (whole.left - rest.left))
                    : rest;

            stream_add(&clear[direction], part, (int64_t)i);
            cursor_take(&rest, part.left);
        }
    }
}

static void take_flow(const struct loading *loading, const struct flow *flow)
{
    const struct stream *const sides[] = {&flow->sides[SENT].stream, &flow->sides[RECEIVED].stream};
    char *key = xasprintf("%s %u %u", flow->address, flow->port, flow->source_port);
    json_object *session = json_member(loading->sessions, key);
    struct replay *replay = loading->replay;
    struct stream clear[DIRECTIONS] = {0};
    size_t answers = replay->answer_count;

    for (size_t i = 0; flow->protocol == IPPROTO_UDP && i < sides[RECEIVED]->parts; i++)
        take_answer(replay, stream_part(sides[RECEIVED], i));
    if (flow->protocol == IPPROTO_UDP && replay->answer_count == answers)
        take_dialogue(replay, flow, sides);
    if (flow->protocol == IPPROTO_TCP && session) {
        open_session(loading, session, clear);
        take_clear(replay, flow, (const struct stream *[]){&clear[SENT], &clear[RECEIVED]});
    } else if (flow->protocol == IPPROTO_TCP && tls_find(stream_whole(sides[SENT]))) {
        replay->sealed += sides[RECEIVED]->parts > 0;
    } else if (flow->protocol == IPPROTO_TCP) {
        take_clear(replay, flow, sides);
    }
    stream_free(&clear[SENT]);
    stream_free(&clear[RECEIVED]);
    free(key);
}

static void take_journal(const struct loading *loading, struct cursor rest)
{
    while (rest.left) {
        struct cursor text = cursor_take_line(&rest);
        json_object *line = text.left <= MIB ? json_parse_object(text.data, text.left) : NULL;
        char *key = xasprintf("%s %ld %ld", json_text(line, "address"), json_int(line, "port"),
                              json_int(line, "source_port"));

        if (json_text_is(line, "event", "tls"))
            json_set(loading->sessions, key, json_object_get(line));
        else if (json_text_is(line, "event", "made_up") && run_is_content_name(json_text(line, "sha256")))
            strings_add(&loading->replay->made_up, "%s", json_text(line, "sha256"));
        json_object_put(line);
        free(key);
    }
}

static void take_capture(struct loading *loading, struct cursor capture)
{
    struct flows flows = {0};

    flows_read(capture, &flows, &(struct error){0});
    for (size_t i = 0; i < flows.count; i++)
        take_flow(loading, flows.items[i]);
    flows_free(&flows);
    json_object_put(loading->sessions);
    loading->sessions = json_object_new_object();
}

void replay_load(struct replay *replay, struct cursor files)
{
    struct loading loading = {replay, files, json_object_new_object(), json_object_new_object()};
    struct cursor rest = files, name, contents;

    replay->is_loaded = files.left;
    replay->body_room = 2 * LIMIT_TRANSFERS_BYTES;
    while (cursor_take_counted(&rest, 4, &name)) {
        char *text = xasprintf("%.*s", (int)cursor_first(name, LIMIT_LABEL_BYTES).left, name.data);
        size_t place = files.left - rest.left;

        if (!cursor_take_counted(&rest, 4, &contents))
            rest.left = 0;
        else if (text_is(text, RUN_CAPTURE))
            take_capture(&loading, contents);
        else if (text_is(text, RUN_JOURNAL))
            take_journal(&loading, contents);
        else
            json_set_int(loading.streams, text, (int64_t)place);
        free(text);
    }
    json_object_put(loading.sessions);
    json_object_put(loading.streams);
}
