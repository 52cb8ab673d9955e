/* TLS sessions: fingerprints from the capture, and the rest from the simulated internet's journal. */
#include "capture/decode/tls.h"

#include <string.h>

#include "capture/decode/quic.h"
#include "common/limits.h"
#include "common/run_folder.h"
#include "reports/network/talk.h"

/* Where a part of the clear text starts, and when it was sent. */
struct journal_mark {
    int64_t offset, time;
};

struct journal_session {
    const char *handshake, *alert, *sent, *received; /* the last two name files of streams/ */
    GPtrArray *marks;
};

static const char *optional_text(struct arena *arena, json_object *line, const char *key)
{
    return *json_text(line, key) ? arena_text(arena, json_text(line, key)) : NULL;
}

void tls_note_session(struct decoding *decoding, json_object *line)
{
    struct arena *arena = decoding->model->arena;
    const char *key = talk_session_key(arena, line, NULL);
    GPtrArray *queue = map_get(decoding->sessions, key);
    struct journal_session *session =
        list_add(arena, &queue,
                 NEW(arena, struct journal_session, arena_text(arena, json_text(line, "handshake")),
                     optional_text(arena, line, "alert"), optional_text(arena, line, "sent"),
                     optional_text(arena, line, "received"), NULL));
    json_object *mark;

    for (size_t i = 0; (mark = json_at(json_member(line, "marks"), i)); i++)
        list_add(arena, &session->marks,
                 NEW(arena, struct journal_mark, json_int(mark, "offset"), json_int(mark, "time")));
    map_set(arena, &decoding->sessions, key, queue);
}

/* Its `handshake` is NULL if the journal has no more for the flow. */
static struct journal_session take_session(const struct talk *talk)
{
    GPtrArray *queue = map_get(talk->decoding->sessions, talk_session_key(talk->arena, NULL, talk->flow));

    return list_count(queue) ? *(struct journal_session *)g_ptr_array_steal_index(queue, 0)
                             : (struct journal_session){0};
}

/* Returns the name if it is that of a file. */
static const char *read_clear_text(const struct talk *talk, const char *name, const GPtrArray *marks,
                                   struct stream *clear)
{
    struct cursor whole;

    if (!name || !run_is_content_name(name) || !talk->model->evidence->fetch(RUN_STREAMS, name, &whole)) {
        talk->decoding->streams_missing += name != NULL;
        return name && run_is_content_name(name) ? name : NULL;
    }

    struct cursor rest = whole;

    for (size_t i = 0; rest.left; i++) {
        const struct journal_mark *mark = list_at(marks, i), *next = list_at(marks, i + 1);
        struct cursor part =
            next ? cursor_first(rest, (uint64_t)next->offset - (uint64_t)mark->offset) : rest;

        stream_add(clear, part, mark ? mark->time : talk->flow->time);
        cursor_take(&rest, part.left);
    }
    talk->model->evidence->release(whole);
    return name;
}

/* Frees the hello's name. */
static struct tls_session *list_session(const struct talk *talk, struct tls_hello *hello,
                                        const char *handshake, const char *alert)
{
    struct arena *arena = talk->arena;
    char *key = xasprintf("%s %u %s %s %s", talk->flow->address, talk->flow->port, hello->ja4, handshake,
                          hello->name ?: "");
    struct tls_session *row = talk_count(talk, &talk->model->network.tls, sizeof *row, key, talk->flow->time);

    if (row && row->at.count == 1)
        *row = (struct tls_session){row->at,
                                    arena_bytes(arena, hello->name),
                                    arena_text(arena, hello->ja3.hex),
                                    arena_text(arena, hello->ja4),
                                    handshake,
                                    alert,
                                    NULL,
                                    talk->flow->protocol == IPPROTO_TCP ? "tcp" : "quic"};
    free(hello->name);
    return row;
}

/* A server that goes on with the handshake hides the rest of it. */
bool decode_quic(const struct talk *talk)
{
    const struct stream *received = talk->sides[RECEIVED];
    struct buffer handshake = {0};
    struct talk encrypted = *talk;
    struct tls_hello hello;

    quic_read_handshake(talk->sides[SENT], &handshake);
    encrypted.encrypted = true;

    bool is_quic = tls_read_quic_hello(buffer_cursor(&handshake), &hello);

    if (is_quic)
        list_session(&encrypted, &hello,
                     !received->parts                                              ? TLS_UNANSWERED
                     : quic_is_refusal(stream_part(received, received->parts - 1)) ? TLS_REFUSED
                                                                                   : TLS_COMPLETED,
                     NULL);
    buffer_free(&handshake);
    return is_quic;
}

bool decode_tls(const struct talk *talk, struct cursor records, struct stream clear[DIRECTIONS])
{
    struct arena *arena = talk->arena;
    struct tls_hello hello;

    if (!tls_read_hello(records, &hello))
        return false;

    struct journal_session session = take_session(talk);
    struct tls_session *row = list_session(
        talk, &hello, session.handshake ?: tls_judge(records, talk->flow->sides[RECEIVED].bytes > 0),
        session.alert);
    const char *sent = read_clear_text(talk, session.sent, session.marks, &clear[SENT]);
    const char *received = read_clear_text(talk, session.received, NULL, &clear[RECEIVED]);

    if (row && (session.sent || session.received) && list_count(row->streams) < LIMIT_REPORT_ITEMS)
        list_add(arena, &row->streams, NEW(arena, struct tls_stream, sent, received));
    return true;
}
