/*
 * What the agent reads of a Windows program. An input is a series of pieces: a byte that picks what each is
 * taken for, two of length, and its bytes. The whole input is also the process's memory.
 */
#include "introspection/agent/persistence/task.h"
#include "introspection/agent/wine/carving.h"
#include "introspection/agent/wine/relay.h"
#include "tests/fuzz/fuzzing.h"

#define ADDRESS 0x10000

enum piece {
    PIECE_REQUEST,
    PIECE_LINE,
    PIECE_PROGRAM,
    PIECE_LIBRARY,
    PIECE_TASK,
    PIECE_EXIT,
    PIECES
};

static void check_event(void *context, const struct wire_event *event, const char *parts)
{
    size_t length = 0;

    for (size_t i = 0; i < WIRE_PARTS; i++)
        length += event->lengths[i];
    free((void *)copy_exactly((struct cursor){(const uint8_t *)parts, length}).data);
}

static size_t read_memory(void *memory, uint32_t pid, uint64_t address, void *bytes, size_t length)
{
    struct cursor part = cursor_first(cursor_from(*(struct cursor *)memory, address - ADDRESS), length);

    if (part.left)
        memcpy(bytes, part.data, part.left);
    return part.left;
}

static void check_content(void *context, const void *bytes, size_t length)
{
    require(length <= WIRE_MAX_PAYLOAD, "a content comes in frames");
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct cursor memory = {data, size}, input = memory;
    struct exchanges exchanges = {.report = check_event, .context = &memory, .is_wine_10 = true};
    struct trace trace = {.calls = {&exchanges, read_memory}, .send = check_content};

    for (struct cursor given; input.left;) {
        uint32_t choice = take_number(&input, 1);

        if (!cursor_take_counted(&input, 2, &given))
            break;

        struct cursor piece = copy_exactly(given);
        struct wire_event event = {.pid = 1 + choice / 128, .lengths = {(uint16_t)piece.left}};

        switch (choice % 128 % PIECES) {
        case PIECE_REQUEST:
            exchanges_take(&exchanges, &event, (const char *)piece.data);
            break;
        case PIECE_LINE:
            event.lengths[0] = (uint16_t)cursor_first(piece, WINE_LINE_BYTES).left;
            trace_take(&trace, &event, (const char *)piece.data);
            break;
        case PIECE_PROGRAM:
            carving_try(&trace, &event, ADDRESS + (uint64_t)(given.data - data));
            break;
        case PIECE_LIBRARY:
            relay_narrow((uint8_t *)piece.data, piece.left);
            break;
        case PIECE_TASK:
            free(task_parse(piece, INT32_MAX).command);
            break;
        default:
            trace_forget(&trace, event.pid);
            exchanges_forget(&exchanges, event.pid);
        }
        free((void *)piece.data);
    }
    calls_flush(&trace.calls, 0);
    trace_free(&trace);
    exchanges_free(&exchanges);
    return 0;
}
