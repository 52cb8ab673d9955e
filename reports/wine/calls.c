/* The API calls of Windows programs, and what those programs do to other processes. */
#include "common/limits.h"
#include "reports/wine/inside.h"

#define INJECTING_STEPS "write write_image map unmap thread apc context"

const char *api_calls_identify(const struct act *act)
{
    const struct event *event = act->event;
    struct buffer key = {0};

    buffer_printf(&key, "%ld %s %s", act->process->id, event->name, event->value);
    FOR_EACH (const char, argument, event->argv)
        buffer_printf(&key, "\n%s", argument);
    return arena_take(act->arena, buffer_release(&key));
}

/* The list's last fifth is kept for a process's first call of each function. */
void api_calls_take(const struct act *act)
{
    const struct event *event = act->event;
    struct windows *windows = &act->model->windows;
    const char *key = api_calls_identify(act);
    size_t earlier = map_has(windows->calls.by_key, key)
                         ? 0
                         : map_tally(act->arena, &windows->call_counts,
                                     arena_printf(act->arena, "%ld %s", act->process->id, event->name));
    struct api_call *call = table_row(act->arena, &windows->calls, key, sizeof *call,
                                      earlier >= LIMIT_REPORT_CALLS_OF_ONE ? 0
                                      : earlier ? ORDINARY_SHARE(LIMIT_REPORT_CALLS)
                                                : LIMIT_REPORT_CALLS);

    if (call && !call->name)
        *call = (struct api_call){event->op,
                                  event->name,
                                  *event->value ? event->value : NULL,
                                  event->argv,
                                  act->process,
                                  act->time,
                                  event->id,
                                  .index = (int64_t)list_count(windows->calls.rows) - 1};
    if (call)
        call->count += MAX(event->repeat, 1);
    windows->calls_cut += !!(event->flags & FLAG_CUT);
}

const struct process *injections_find_target(const struct act *act)
{
    const struct process *target = &no_process;

    FOR_EACH (const struct process, process, act->model->tree.listed)
        if (process->pid == act->event->target_pid && process->time <= act->time)
            target = process;
    return target;
}

/* Hollowing puts a whole program in the place of the one that a process was started with. */
static const char *name_technique(const GPtrArray *steps)
{
    bool is_filled = list_has(steps, "write") || list_has(steps, "write_image") || list_has(steps, "map");

    if (is_filled &&
        (list_has(steps, "unmap") || (list_has(steps, "write_image") && list_has(steps, "context"))))
        return "hollowing";
    if (list_has(steps, "thread"))
        return "remote-thread";
    if (list_has(steps, "apc"))
        return "apc";
    return list_has(steps, "context") ? "thread-hijack" : "write";
}

void injections_take(const struct act *act)
{
    const struct event *event = act->event;
    struct table *table = &act->model->windows.injections;
    struct injection *injection =
        text_fits_any(event->op, INJECTING_STEPS)
            ? table_row(act->arena, table,
                        arena_printf(act->arena, "%ld %ld", act->process->id, event->target_pid),
                        sizeof *injection, LIMIT_REPORT_ACTIONS)
            : NULL;

    if (!injection)
        return;
    if (!injection->process)
        *injection = (struct injection){.target_name = *event->name ? event->name : NULL,
                                        .process = act->process,
                                        .target = injections_find_target(act),
                                        .time = act->time,
                                        .index = (int64_t)list_count(table->rows) - 1};
    list_include(act->arena, &injection->steps, arena_lower(act->arena, event->op), SIZE_MAX);
    injection->technique = name_technique(injection->steps);
    injection->bytes += CLAMP(event->length, 0, UINT32_MAX);
}
