#include "reports/output/live.h"

#include <string.h>

#include "common/limits.h"
#include "common/text.h"
#include "reports/model/programs.h"
#include "reports/views/views.h"

#define COMMAND_BYTES 300

struct live {
    json_object *processes;
    json_object
        *owners; /* by each of the sample's images: the id of its program, negative after a bare fork */
    int64_t started;
    bool more;
};

static const char *key_of(json_object *event, const char *member)
{
    return json_compact(json_member(event, member));
}

static void end_program(const struct live *live, int64_t owner)
{
    if (owner > 0)
        json_set_flag(json_at(live->processes, (size_t)owner - 1), "running", false);
}

static void take_exec(struct live *live, json_object *event)
{
    int64_t owner = json_int(live->owners, key_of(event, "replaced"));

    end_program(live, owner);
    live->more = json_count(live->processes) == LIMIT_LIVE_PROCESSES;
    if (live->more)
        return;

    json_object *process = json_append(live->processes, json_object_new_object());
    char *command = programs_command_line(event);
    int64_t time = json_int(event, "time");

    command[text_prefix_length(command, COMMAND_BYTES)] = '\0';
    json_set_int(process, "id", (int64_t)json_count(live->processes));
    json_set(process, "parent", owner ? json_object_new_int64(labs(owner)) : NULL);
    json_set_int(process, "pid", json_int(event, "pid"));
    json_set_text(process, "command", command);
    json_set(process, "t",
             json_seconds(live->started >= 0 && time > live->started ? time - live->started : 0));
    json_set_flag(process, "running", true);
    json_set_int(live->owners, key_of(event, "image"), (int64_t)json_count(live->processes));
    free(command);
}

static void take_event(void *context, json_object *event)
{
    struct live *live = context;

    if (live->more)
        return;
    if (json_text_is(event, "event", "fork") &&
        (json_flag(event, "sample") || json_member(live->owners, key_of(event, "parent")))) {
        live->started = json_flag(event, "sample") ? json_int(event, "time") : live->started;
        json_set_int(live->owners, key_of(event, "image"),
                     -labs(json_int(live->owners, key_of(event, "parent"))));
    } else if (json_text_is(event, "event", "exec") && !json_int(event, "result") &&
               json_member(live->owners, key_of(event, "replaced"))) {
        take_exec(live, event);
    } else if (json_text_is(event, "event", "exit")) {
        end_program(live, json_int(live->owners, key_of(event, "image")));
    }
}

/* Most lines are about files, and are not worth parsing. */
static bool may_matter(const uint8_t *line, size_t length)
{
    static const char fork[] = "\"event\":\"fork", exec_or_exit[] = "\"event\":\"ex",
                      launch[] = "\"event\":\"launch";

    return memmem(line, length, fork, strlen(fork)) || memmem(line, length, launch, strlen(launch)) ||
           memmem(line, length, exec_or_exit, strlen(exec_or_exit));
}

json_object *live_processes(struct cursor events)
{
    json_object *result = json_object_new_object();
    struct live live = {json_set(result, "processes", json_object_new_array()), json_object_new_object(), 0,
                        false};
    struct cursor rest = cursor_first(events, LIMIT_LIVE_BYTES);
    struct views *views = views_make((struct audience){take_event, &live});

    for (const uint8_t *end; !live.more && (end = memchr(rest.data, '\n', rest.left));) {
        size_t length = (size_t)(end - rest.data);
        const uint8_t *line = cursor_take(&rest, length + 1);
        json_object *event = may_matter(line, length) ? json_parse_object(line, length) : NULL;

        if (event)
            views_take(views, event);
        json_object_put(event);
    }
    json_set_flag(result, "more", live.more || events.left > LIMIT_LIVE_BYTES);
    views_free(views);
    json_object_put(live.owners);
    return result;
}
