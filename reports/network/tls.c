/* TLS sessions: the client's fingerprints from the capture, and the rest from the simulated internet's
 * journal. */
#include "capture/decode/tls.h"

#include <string.h>

#include "common/limits.h"
#include "common/run_folder.h"
#include "reports/network/talk.h"

static char *session_key(const char *address, int64_t port, int64_t source_port)
{
    return xasprintf("%s %ld %ld", address, port, source_port);
}

void tls_note_session(struct decoding *decoding, json_object *line)
{
    char *key =
        session_key(json_text(line, "address"), json_int(line, "port"), json_int(line, "source_port"));

    if (!json_member(decoding->sessions, key))
        json_set(decoding->sessions, key, json_object_new_array());
    json_append(json_member(decoding->sessions, key), json_object_get(line));
    free(key);
}

/* The caller releases it. */
static json_object *take_session(const struct talk *talk)
{
    char *key = session_key(talk->flow->address, talk->flow->port, talk->flow->source_port);
    json_object *queue = json_member(talk->decoding->sessions, key),
                *session = json_object_get(json_at(queue, 0));

    if (session)
        json_object_array_del_idx(queue, 0, 1);
    free(key);
    return session;
}

static void read_clear_text(const struct talk *talk, const char *name, json_object *marks,
                            struct stream *clear)
{
    const struct evidence *evidence = talk->decoding->evidence;
    struct cursor whole;

    if (!*name)
        return;
    if (!run_is_content_name(name) || !evidence->fetch(RUN_STREAMS, name, &whole)) {
        talk->decoding->streams_missing++;
        return;
    }

    struct cursor rest = whole;

    for (size_t i = 0; rest.left; i++) {
        json_object *mark = json_at(marks, i), *next = json_at(marks, i + 1);
        uint64_t length = (uint64_t)json_int(next, "offset") - (uint64_t)json_int(mark, "offset");
        struct cursor part = next ? cursor_first(rest, length) : rest;

        stream_add(clear, part, mark ? json_int(mark, "time") : talk->flow->time);
        cursor_take(&rest, part.left);
    }
    evidence->release(whole);
}

static void list_streams(json_object *row, json_object *session)
{
    json_object *streams = json_member(row, "streams");

    if (!streams || json_count(streams) == LIMIT_REPORT_ITEMS ||
        (!json_member(session, "sent") && !json_member(session, "received")))
        return;

    json_object *pair = json_append(streams, json_object_new_object());

    for (const char *const *key = (const char *[]){"sent", "received", NULL}; *key; key++)
        json_set_text(pair, *key,
                      run_is_content_name(json_text(session, *key)) ? json_text(session, *key) : NULL);
}

bool decode_tls(const struct talk *talk, struct cursor records, struct stream clear[DIRECTIONS])
{
    struct tls_hello hello;

    if (!tls_read_hello(records, &hello))
        return false;

    json_object *session = take_session(talk), *row;
    const char *handshake =
        session ? json_text(session, "handshake") : tls_judge(records, talk->flow->sides[RECEIVED].bytes > 0);
    char *key = xasprintf("%s %u %s %s %s", talk->flow->address, talk->flow->port, hello.ja4, handshake,
                          hello.name ? hello.name : "");

    if (talk_add_row(talk, LIST_TLS, key, talk->flow->time, &row)) {
        json_set_bytes(row, "sni", hello.name);
        json_set_text(row, "ja3", hello.ja3.hex);
        json_set_text(row, "ja4", hello.ja4);
        json_set_text(row, "handshake", handshake);
        json_set_text(row, "alert", *json_text(session, "alert") ? json_text(session, "alert") : NULL);
        json_set(row, "streams", json_object_new_array());
    }
    list_streams(row, session);
    read_clear_text(talk, json_text(session, "sent"), json_member(session, "marks"), &clear[SENT]);
    read_clear_text(talk, json_text(session, "received"), NULL, &clear[RECEIVED]);
    free(key);
    json_object_put(session);
    free(hello.name);
    return true;
}
