/* Packet decoding, from frames to the report's `network`. An input is a pcap file, which also stands for what
 * Suricata wrote. */
#include "common/parsing/mime.h"
#include "reports/document/sections.h"
#include "reports/reading.h"
#include "tests/fuzz/fuzzing.h"

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
    mime_prepare();
    return 0;
}

/* Anyone can seal QUIC's first packets, and the fuzzer cannot, so every tag is taken for right. */
// NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
int __wrap_EVP_DecryptFinal(void *cipher, unsigned char *rest, int *length)
{
    return 1;
}

static struct cursor echo(struct cursor capture)
{
    return capture;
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
                                .keep = ignore,
                                .detect = echo};
    json_object *network = section_network(&reading_make_model(arena, &evidence)->network);

    require_valid_json(network);
    json_object_put(network);
    arena_free(arena);
    return 0;
}
