/* What Node and Java do by themselves, whoever starts them. */
#include "common/parsing/pattern.h"
#include "reports/packages/packages.h"

#define NODE "/usr/bin/node"
#define JAVA "/usr/lib/jvm/*/bin/*"
#define COUNTERS "\\A/tmp/hsperfdata_\\w+(?:/\\d+)?\\z"
#define KERNEL_FILES "/proc/* /sys/*"
#define SYSTEM_FILES KERNEL_FILES " /usr/* /lib/* /lib64/* /etc/* /dev/*"

struct runtime {
    bool is_java, is_tool; /* the second is jar or the like, which runs no code of the sample's */
    bool has_started;      /* the sample's code may be running */
};

/* It names its threads, keeps counters in a file, and asks for its own code to be in a core dump. */
static bool is_javas_own(const struct runtime *runtime, const struct event *event)
{
    return event->kind == KIND_NAME || (event->kind == KIND_CODE && runtime->is_tool) ||
           text_fits(event->path, "/proc/*/coredump_filter") ||
           (text_fits(event->path, "/tmp/hsperfdata_*") &&
            pattern_is_in(COUNTERS, cursor_of_text(event->path), NULL));
}

/* Each measures the machine before it opens its first file outside the system's, or evaluates any text. */
bool package_is_runtimes_own(struct package_translator *translator, struct arena *arena,
                             const struct event *event)
{
    struct runtime *runtime = by_number_get(translator->runtimes, event->instance);

    if (event->kind == KIND_EXEC && !event->result && text_fits_any(event->exe, NODE " " JAVA))
        by_number_set(arena, &translator->runtimes, event->instance,
                      NEW(arena, struct runtime, !text_is(event->exe, NODE),
                          !text_ends_with(event->exe, "/java"), false));
    if (!runtime)
        return false;
    if (runtime->is_java && is_javas_own(runtime, event))
        return true;
    if (event->kind == KIND_NAME)
        return text_is(event->name, "libuv-worker");
    runtime->has_started |=
        event->kind == KIND_SCRIPT || (event->kind == KIND_OPEN && !text_fits_any(event->path, SYSTEM_FILES));
    return !runtime->has_started && (event->kind == KIND_INQUIRY ||
                                     (event->kind == KIND_OPEN && text_fits_any(event->path, KERNEL_FILES)));
}
