/* The agent's protocol. An input is the bytes of the channel. */
#include "introspection/receiver/decoder.h"
#include "reports/evidence/event.h"
#include "tests/fuzz/fuzzing.h"

static void ignore_event(void *context, struct event *event)
{
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct cursor stream = {data, size};
    struct decoder decoder = {0};
    struct error error;
    struct frame frame;

    while (frame_take(&stream, &frame) == FRAME_WHOLE && decoder_take(&decoder, frame, &error))
        continue;

    struct arena *arena = arena_make();

    require(events_decode(arena, buffer_cursor(&decoder.lines), false,
                          (struct event_sink){ignore_event, NULL}) == 0,
            "every line is an event");
    arena_free(arena);
    buffer_free(&decoder.lines);
    buffer_free(&decoder.content);
    return 0;
}
