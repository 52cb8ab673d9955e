/* An exported checkpoint after its signature. The same bytes are also a guest's output for a terminal. */
#include "common/parsing/escapes.h"
#include "detonator/live/bundle.h"
#include "tests/fuzz/fuzzing.h"

static bool check_run(void *entry, uint64_t offset, struct cursor bytes)
{
    require(offset + bytes.left <= ((struct bundle_entry *)entry)->size, "a run lies within its file");
    return true;
}

static void read_bundle(struct cursor rest)
{
    struct bundle_entry entry;
    struct error error;

    while (bundle_take_entry(&rest, &entry, &error) &&
           pages_unpack(&rest, entry.size, (struct page_sink){check_run, &entry}))
        require(*entry.name != '/' && !strstr(entry.name, "/.") && *entry.name != '.',
                "a name stays in its folder");
}

/* What has passed once passes again unchanged, and has no string in it. */
static void filter(struct cursor bytes)
{
    struct buffer once = {0}, twice = {0};

    escapes_filter(&(struct escapes){0}, bytes, &once);
    escapes_filter(&(struct escapes){0}, buffer_cursor(&once), &twice);
    require(once.length == strlen(buffer_text(&once)) && strcmp(buffer_text(&once), buffer_text(&twice)) == 0,
            "the filter changes nothing that it has passed");
    require(!strstr(buffer_text(&once), "\033]") && !strstr(buffer_text(&once), "\033P"),
            "no string reaches the terminal");
    buffer_free(&twice);
    buffer_free(&once);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    read_bundle((struct cursor){data, size});
    filter((struct cursor){data, size});
    return 0;
}
