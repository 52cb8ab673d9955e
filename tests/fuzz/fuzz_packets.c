/* Packet decoding, from frames to the report's `network`. An input is a pcap file. */
#include "common/parsing/mime.h"
#include "reports/document/sections.h"
#include "reports/reading.h"
#include "tests/fuzz/fuzzing.h"

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
    mime_prepare();
    return 0;
}

static bool fetch_nothing(const char *folder, const char *name, struct cursor *bytes)
{
    return false;
}

static void ignore(struct cursor bytes)
{
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct cursor nothing = {data, 0};
    struct arena *arena = arena_make();
    struct evidence evidence = {.events = nothing,
                                .journal = nothing,
                                .capture = {data, size},
                                .fetch = fetch_nothing,
                                .release = ignore,
                                .keep = ignore};
    json_object *network = section_network(&reading_make_model(arena, &evidence)->network);

    require_valid_json(network);
    json_object_put(network);
    arena_free(arena);
    return 0;
}
