/* Where chosen answers come from. An input is a byte, and a packed responses file if that is even, or else a
 * capture to replay. */
#include "capture/internet/replay/replay.h"
#include "capture/internet/script/matching.h"
#include "capture/internet/script/responses.h"
#include "tests/fuzz/fuzzing.h"

#define TURNS 4

static void try_responses(struct cursor packed)
{
    struct responses responses = {0};
    struct error error;
    bool ok = responses_unpack(packed, &responses, &error);

    for (int turn = 0; ok && turn < TURNS; turn++) {
        FOR_EACH_WORD (scheme, "http", "tcp", "ws") {
            struct resource resource = {scheme, "gate.test", 4444,
                                        "/api", "POST",      cursor_of_text("op=register")};
            json_object *used = json_object_new_array();
            json_object *rule = script_find(responses.rules, &resource, ACTIONS_WITH_BODY, &(size_t){0});
            struct buffer body = {0};

            if (rule) {
                require_valid_json(rule);
                script_add_body(json_append(used, json_object_get(rule)), buffer_cursor(&responses.bodies),
                                &body);
            }
            script_advance(responses.rules, &resource, used);
            buffer_free(&body);
            json_object_put(used);
        }
    }
    responses_free(&responses);
}

static void ignore(void *context, struct cursor bytes)
{
}

static void try_replay(struct cursor files)
{
    struct replay replay = {0};

    replay_load(&replay, files);
    for (int turn = 0; turn < TURNS; turn++) {
        struct playback playback = {replay_dialogue(&replay, "tcp", "192.0.2.1", 23)};

        for (int spoken = 0; playback.dialogue && spoken < TURNS && !playback_has_closed(&playback); spoken++)
            playback_turn(&playback, spoken, ignore, NULL);
        replay_exchange(&replay, "GET", "a.test", 80, "/a.sh?q=2", cursor_of_text(""));
        replay_answer(&replay, "A", "a.test");
    }
    replay_free(&replay);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct cursor input = {data, size};
    bool is_replay = take_number(&input, 1) % 2;

    (is_replay ? try_replay : try_responses)(input);
    return 0;
}
