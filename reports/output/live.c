#include "reports/output/live.h"

#include "common/limits.h"
#include "reports/document/columns.h"
#include "reports/reading.h"

#define COMMAND_BYTES 300

static void take_event(void *tree, struct event *event)
{
    tree_take(tree, event);
}

/* Forks are left out, so a process's `id` is here that of the nearest program at or above it. */
json_object *live_processes(struct cursor events)
{
    struct arena *arena = arena_make();
    struct process_tree tree = {.causes.arena = arena};
    json_object *rows = json_object_new_array();
    bool more = events.left > LIMIT_LIVE_BYTES;

    reading_translate(arena, cursor_first(events, LIMIT_LIVE_BYTES), false,
                      (struct event_sink){take_event, &tree});
    FOR_EACH (struct process, it, tree.all) {
        const struct process *first = list_at(tree.all, 0), *parent = it->origin ?: &no_process;
        const char *command = it->program.command;

        it->id = parent->id;
        more |= it->by_exec && json_count(rows) == LIMIT_LIVE_PROCESSES;
        if (!it->by_exec || json_count(rows) == LIMIT_LIVE_PROCESSES)
            continue;
        it->id = (int64_t)json_count(rows) + 1;
        json_append(
            rows,
            OBJECT(IS(id), AS("parent", parent), IS(pid),
                   AS("command",
                      arena_take(arena, g_strndup(command, text_prefix_length(command, COMMAND_BYTES)))),
                   TIME("t", first->time >= 0 && it->time > first->time ? it->time - first->time : 0),
                   AS("running", (bool)(!it->replaced && !it->status.has_ended))));
    }
    arena_free(arena);
    return OBJECT({"processes", rows}, AS("more", more));
}
