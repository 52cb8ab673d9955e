/* Packet decoding, from frames to the report's `network`. An input is a pcap file. */
#include "common/parsing/mime.h"
#include "reports/model/behaviour.h"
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
    struct behaviour behaviour = behaviour_read(&(struct evidence){.events = nothing,
                                                                   .journal = nothing,
                                                                   .capture = {data, size},
                                                                   .fetch = fetch_nothing,
                                                                   .release = ignore,
                                                                   .keep = ignore});

    require_valid_json(behaviour.network);
    behaviour_free(&behaviour);
    return 0;
}
