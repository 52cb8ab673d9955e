/* The simulated services. An input is a list of steps, each a byte, a port, and counted bytes. */
#include "capture/internet/script/responses.h"
#include "capture/internet/server/dispatch.h"
#include "capture/internet/services/services.h"
#include "common/clock.h"
#include "tests/fuzz/fuzzing.h"

#define MOST_SESSIONS 8
#define RULES                                                                                                \
    "gone.test dns nxdomain\ntcp://*:4444 greet hi\ntcp://*:4444 body a text b\nthen close\n"                \
    "ws://*/live greet hi\nws://*/live text a\nudp://*:4444 text a\n"

enum step {
    STEP_SAY,
    STEP_SAY_AND_WAIT,
    STEP_SAY_AND_CLOSE,
    STEP_DATAGRAM,
    STEPS
};

/* Keys and contexts are slow to make, so every input borrows these. */
static struct internet prepared;

static void keep_nothing(struct cursor clear_text)
{
}

static void send_nowhere(void *context, struct cursor bytes)
{
}

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
    char home[] = "/tmp/detonator-fuzz-XXXXXX";
    struct buffer packed = {0};
    struct responses responses = {0};
    struct stored authority = {0};
    struct cursor keys;
    struct error error = {0};

    buffer_add(&packed, (uint8_t[]){0, 0, 0, 0, sizeof RULES - 1}, 5);
    buffer_add_text(&packed, RULES);
    require(
        responses_unpack(buffer_cursor(&packed), &responses, &error) && mkdtemp(home) &&
            authority_obtain(home, &(struct progress){0}, &authority, &error) &&
            map_file(authority.fds[AUTHORITY_KEYS], &keys, &error) &&
            internet_prepare(&prepared, keys, json_object_get(responses.rules), (struct cursor){0}, &error) &&
            remove_tree(home, &error),
        error.message);
    stored_close(&authority);
    responses_free(&responses);
    buffer_free(&packed);
    return 0;
}

static struct session *session_for(struct internet *internet, uint16_t port, int64_t now)
{
    for (size_t i = 0; i < internet->session_count; i++)
        if (internet->sessions[i]->port == port)
            return internet->sessions[i];
    if (internet->session_count == MOST_SESSIONS)
        session_end(internet->sessions[0]);
    return session_begin(internet, (struct address_text){"192.0.2.1"}, port, 1, now);
}

static void converse(struct session *session, enum step step, struct cursor bytes, int64_t *now)
{
    if (bytes.left)
        session_hear(session, bytes, *now);
    for (int i = 0; step == STEP_SAY_AND_WAIT && i < 3; i++)
        session_attend(session, &(struct internet_idleness){ *now += SECOND, true}, 0);
    if (step == STEP_SAY_AND_CLOSE && !session->closing)
        session_close(session);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct cursor input = {data, size}, bytes;
    struct buffer response = {0};
    uint32_t step, port;
    int64_t now = 0;

    prepared.journal = (struct journal){.keep = keep_nothing};
    prepared.data_ports = 0;
    while (cursor_take_number(&input, 1, &step) && cursor_take_number(&input, 2, &port) &&
           cursor_take_counted(&input, 2, &bytes)) {
        bytes = copy_exactly(bytes);
        buffer_clear(&response);
        if (step % STEPS == STEP_DATAGRAM && port != 53)
            datagram_answer(&prepared,
                            &(struct packet){.destination = "192.0.2.1",
                                             .protocol = IPPROTO_UDP,
                                             .destination_port = (uint16_t)port,
                                             .payload = bytes,
                                             .length = bytes.left},
                            send_nowhere, NULL);
        else if (step % STEPS == STEP_DATAGRAM)
            dns_respond(&prepared, bytes, 512, &response);
        else
            converse(session_for(&prepared, (uint16_t)port, now), step % STEPS, bytes, &now);
        require(response.length <= 512, "a datagram fits its room");
        free((void *)bytes.data);
        for (size_t i = prepared.session_count; i-- > 0;) {
            buffer_clear(&prepared.sessions[i]->output);
            if (prepared.sessions[i]->closing)
                session_end(prepared.sessions[i]);
        }
    }
    internet_end_sessions(&prepared);
    journal_free(&prepared.journal);
    json_object_put(prepared.names);
    prepared.names = json_object_new_object();
    buffer_free(&response);
    return 0;
}
