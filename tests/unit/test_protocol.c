/* From the agent's outbox, through the frames, to the receiver's lines. */
#include "tests/unit/testing.h"

#include "common/limits.h"
#include "introspection/outbox.h"
#include "introspection/receiver/decoder.h"
#include "reports/evidence/event.h"

static void add_open(struct outbox *outbox, const char *path)
{
    struct wire_event event = {.time = 5,
                               .repeat = 1,
                               .instance = 2,
                               .kind = KIND_OPEN,
                               .flags = FLAG_READ,
                               .lengths = {strlen(path)}};

    outbox_add_event(outbox, event, path);
}

static struct outbox greet(void)
{
    struct outbox outbox = {0};

    outbox_add(&outbox, WIRE_HELLO, &(uint32_t){WIRE_VERSION}, sizeof(uint32_t));
    return outbox;
}

static bool decode(struct decoder *decoder, struct cursor stream, struct error *error)
{
    struct frame frame;

    while (frame_take(&stream, &frame) == FRAME_WHOLE)
        if (!decoder_take(decoder, frame, error))
            return false;
    return stream.left == 0 || error_set(error, "no frame");
}

static bool decode_outbox(struct decoder *decoder, struct outbox *outbox, struct error *error)
{
    bool ok = decode(decoder, (struct cursor){outbox->frames.data, outbox->frames.length}, error);

    buffer_free(&outbox->frames);
    return ok;
}

static void equal_events_are_folded_and_bytes_are_escaped(void **state)
{
    struct outbox outbox = greet();
    struct decoder decoder = {0};
    struct error error;

    add_open(&outbox, "/a\xff\n");
    add_open(&outbox, "/a\xff\n");
    assert_true(decode_outbox(&decoder, &outbox, &error));
    assert_string_equal(buffer_text(&decoder.lines),
                        "{\"seq\":1,\"time\":5,\"event\":\"open\",\"image\":2,\"pid\":0,\"ppid\":0,\"uid\":0,"
                        "\"result\":0,\"repeat\":2,\"read\":true,\"path\":\"/a\\\\xff\\n\"}\n");
    buffer_free(&decoder.lines);
}

static void assert_refused(struct outbox *outbox, const char *reason)
{
    struct decoder decoder = {0};
    struct error error;

    assert_false(decode_outbox(&decoder, outbox, &error));
    assert_contains(error.message, reason);
    buffer_free(&decoder.lines);
}

static void breaches_of_the_protocol_are_named(void **state)
{
    struct outbox outbox = {0};

    add_open(&outbox, "/a");
    assert_refused(&outbox, "greeting");
    outbox_add(&outbox, WIRE_HELLO, &(uint32_t){99}, sizeof(uint32_t));
    assert_refused(&outbox, "version 99");

    outbox = greet();
    outbox.sequence = 1;
    add_open(&outbox, "/a");
    assert_refused(&outbox, "out of order");

    outbox = greet();
    outbox_add(&outbox, WIRE_EVENT,
               &(struct wire_event){.sequence = 1, .repeat = 1, .kind = KIND_OPEN, .lengths = {9}},
               sizeof(struct wire_event));
    assert_refused(&outbox, "do not fit");

    outbox = greet();
    outbox_add(&outbox, WIRE_STATUS, &(struct wire_status){.time = 9}, sizeof(struct wire_status));
    outbox_add(&outbox, WIRE_STATUS, &(struct wire_status){.time = 8}, sizeof(struct wire_status));
    assert_refused(&outbox, "status that makes no sense");
}

static void a_flood_of_files_leaves_room_for_other_events(void **state)
{
    struct outbox outbox = greet();
    struct decoder decoder = {.bytes_kept = LIMIT_EVENT_BYTES / 4 * 3};
    struct error error;

    add_open(&outbox, "/a");
    add_open(&outbox, "/a");
    outbox_add_event(&outbox, (struct wire_event){.repeat = 1, .kind = KIND_EXEC}, "");
    assert_true(decode_outbox(&decoder, &outbox, &error));
    assert_int_equal(decoder.events_dropped, 2);
    assert_contains(buffer_text(&decoder.lines), "{\"seq\":2,\"time\":0,\"event\":\"exec\"");
    buffer_free(&decoder.lines);
}

static void count_event(void *count, struct event *event)
{
    ++*(size_t *)count;
}

static void whatever_arrives_only_valid_lines_leave(void **state)
{
    const struct wire_socket place = {.family = 2};
    struct outbox outbox = greet();
    struct dice dice = dice_make();
    size_t events = 0;

    add_open(&outbox, "/a");
    outbox_add_event(&outbox, (struct wire_event){.repeat = 1, .kind = KIND_EXEC, .lengths = {1, 1, 1, 3}},
                     "abcd\0e");
    outbox_add_event(&outbox, (struct wire_event){.repeat = 1, .kind = KIND_SEND, .lengths = {sizeof place}},
                     &place);
    for (int round = 0; round < 10000; round++) {
        struct cursor stream = damage(&dice, outbox.frames.data, outbox.frames.length);
        struct decoder decoder = {0};
        struct arena *arena = arena_make();
        struct error error;

        decode(&decoder, stream, &error);
        assert_int_equal(events_decode(arena, buffer_cursor(&decoder.lines), false,
                                       (struct event_sink){count_event, &events}),
                         0);
        arena_free(arena);
        buffer_free(&decoder.lines);
        buffer_free(&decoder.content);
        free((void *)stream.data);
    }
    assert_in_range(events, 10000, 29999);
    buffer_free(&outbox.frames);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(equal_events_are_folded_and_bytes_are_escaped),
                                       cmocka_unit_test(breaches_of_the_protocol_are_named),
                                       cmocka_unit_test(a_flood_of_files_leaves_room_for_other_events),
                                       cmocka_unit_test(whatever_arrives_only_valid_lines_leave)};

    return cmocka_run_group_tests(tests, NULL, NULL);
}
