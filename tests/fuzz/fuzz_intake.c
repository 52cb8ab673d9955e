/* Intake, unpacking and the static facts. An input is a byte that picks what it is taken for, then a file. */
#include <locale.h>
#include <sys/mman.h>

#include "common/limits.h"
#include "common/parsing/mime.h"
#include "detonator/intake/archives/container.h"
#include "detonator/intake/archives/package.h"
#include "detonator/intake/archives/passwords.h"
#include "detonator/intake/inert.h"
#include "detonator/intake/recognition.h"
#include "reports/static/bundle.h"
#include "reports/static/facts.h"
#include "tests/fuzz/fuzzing.h"

static const char *const types[] = {
    "application/octet-stream", "application/zip", "message/rfc822", "text/plain", "text/x-perl",
    "7-Zip's listing"};

/* libytnef loses an attribute that comes twice. The unpacker ends after one file. */
const char *__lsan_default_suppressions(void) // NOLINT(bugprone-reserved-identifier)
{
    return "leak:libytnef";
}

static struct spool spool;

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
    setlocale(LC_CTYPE, "C.UTF-8");
    mime_prepare();
    spool.fd = memfd_create("spool", 0);
    return 0;
}

static void read_listing(struct container *container)
{
    char *text = xasprintf("%.*s", (int)container->file.left, container->file.data);
    struct listing listing = {0};

    if (container_read_listing(container, text, &listing))
        require(listing.total <= container->room_bytes, "a listing's sizes are within the room");
    listing_free(&listing);
    free(text);
}

static void examine_program(struct cursor file, const char *type)
{
    struct candidate candidate = {.file = file, .mime_type = type, .name = "sample", .export = ""};
    struct launch launch = {0};
    struct arena *arena = arena_make();
    json_object *facts = facts_gather(arena, file, true, &(struct static_facts){0});

    launch_plan(&candidate, &launch);
    inert_is_known(&candidate);
    require_valid_json(facts);
    json_object_put(facts);
    arena_free(arena);
    launch_free(&launch);
}

static void take_bundled(void *context, const char *path, struct cursor content, bool is_script)
{
    require((*(size_t *)context += content.left) <= MIB, "a bundle's files are within the room");
}

static void examine_package(struct cursor file)
{
    struct strings needs = {0};

    package_examine(file, "sample.tgz", &needs);
    strings_free(&needs);
    bundle_visit(file, &(struct bundle_visitor){take_bundled, &(size_t){0}, MIB, 20});
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct cursor input = {data, size};
    size_t choice = take_number(&input, 1) % COUNT_OF(types);
    struct cursor file = copy_exactly(input);
    struct container container = {.file = file,
                                  .name = "sample.gz",
                                  .passwords = (char *[]){"infected", NULL},
                                  .spool = &spool,
                                  .room_bytes = MIB,
                                  .room_members = 20};
    enum container_kind kind = recognise_container(container.file, types[choice]);
    struct strings passwords = {0};

    if (choice == COUNT_OF(types) - 1)
        read_listing(&container);
    else if (kind != CONTAINER_NONE)
        container_read(&container, kind);
    else
        examine_program(container.file, types[choice]);
    examine_package(file);
    passwords_add_words(&passwords, buffer_cursor(&container.text));
    strings_free(&passwords);
    for (size_t i = 0; i < container.count; i++) {
        char *bounded = xasprintf("/%s/", container.members[i].path);

        require(!strstr(bounded, "/../") && !strstr(bounded, "//"), "a member stays in its folder");
        free(bounded);
    }
    container_free(&container);
    spool_rewind(&spool, 0);
    free((void *)file.data);
    return 0;
}
