#include "reports/observation/observer.h"

#include "reports/tables/tables.h"

#define MAX_ANCESTORS 16

static const char *origin_of(const struct observer *observer, const struct program *program)
{
    const struct content *file = map_get(observer->latest, program->file);

    if (content_download(file))
        return "downloaded";
    if (file || map_has(observer->created, program->file) || program->memfd)
        return "dropped";
    return table_lists(&sample_folders_txt, program->file) ? "sample" : "image";
}

static void inherit(struct fact *actor, const struct fact *parent)
{
    static const enum field fields[][2] = {{FIELD_PARENT_IMAGE, FIELD_IMAGE},
                                           {FIELD_PARENT_COMMAND_LINE, FIELD_COMMAND_LINE},
                                           {FIELD_PARENT_USER, FIELD_USER},
                                           {FIELD_PARENT_PROCESS_ID, FIELD_PROCESS_ID},
                                           {FIELD_PARENT_PROCESS_GUID, FIELD_PROCESS_GUID},
                                           {FIELD_ANCESTORS, FIELD_IMAGE},
                                           {FIELD_ANCESTORS, FIELD_ANCESTORS}};
    const char *text;

    for (size_t i = 0; parent && i < COUNT_OF(fields); i++)
        for (size_t at = 0, taken = 0;
             taken++ < MAX_ANCESTORS && (text = fact_next(parent, fields[i][1], &at));)
            fact_add_bytes(actor, fields[i][0], text);
}

static const struct fact *find_actor(struct observer *observer, const struct process *process)
{
    const struct fact *actor = by_number_get(observer->actors, process->id);

    if (actor || !process->id)
        return actor;
    find_actor(observer, process->parent);

    struct fact described = observer_describe(observer, process, observer->room);

    return by_number_set(described.arena, &observer->actors, process->id, fact_keep(&described));
}

/* Nothing here reads a Windows program's version resource, so only the system's own have a name to go by. */
struct fact observer_describe(struct observer *observer, const struct process *process,
                              struct field_text *room)
{
    const struct program *program = &process->program;
    struct fact actor = {.arena = observer->model->arena, .texts = room};

    fact_add(&actor, FIELD_IMAGE, program->exe);
    fact_add(&actor, FIELD_IMAGE, arena_path(actor.arena, program->cwd, program->invoked));
    fact_add(&actor, FIELD_IMAGE, program->script ? list_at(program->argv, 0) : NULL);
    fact_add(&actor, FIELD_COMMAND_LINE, program->command);
    fact_add(&actor, FIELD_CURRENT_DIRECTORY, program->cwd);
    fact_add(&actor, FIELD_USER, process->user);
    fact_add(&actor, FIELD_LOGON_ID, text_is(observer->model->record.user, "user") ? "1000" : "0");
    fact_add_number(&actor, FIELD_PROCESS_ID, process->pid);
    fact_add_number(&actor, FIELD_PROCESS_GUID, process->id);
    fact_add(&actor, FIELD_PROGRAM, program->file);
    fact_add(&actor, FIELD_ORIGIN, origin_of(observer, program));
    fact_add(&actor, FIELD_CAUSE, process->cause);
    fact_add(&actor, FIELD_STANDARD_INPUT,
             program->input_socket ? "socket"
             : program->input_pipe ? "pipe"
                                   : NULL);
    fact_add(&actor, FIELD_FILELESS, program->memfd ? "memfd" : program->deleted ? "deleted" : NULL);
    fact_add(&actor, FIELD_PLATFORM, program->command_line ? "windows" : "linux");
    fact_add(&actor, FIELD_ORIGINAL_FILE_NAME,
             text_fits(program->exe, "C:\\windows\\sys*") ? path_name(program->exe) : NULL);
    fact_add(&actor, FIELD_INTEGRITY_LEVEL, program->command_line ? "High" : NULL);
    fact_add(&actor, FIELD_COMPUTER, "guest");
    fact_add(&actor, FIELD_COMPUTER_NAME, "guest");
    inherit(&actor, by_number_get(observer->actors, process->parent->id));
    return actor;
}

struct fact *observer_begin(struct observer *observer, enum source source, const struct process *process,
                            int64_t time)
{
    const struct fact *actor = find_actor(observer, process);

    observer->fact = (struct fact){.arena = observer->model->arena,
                                   .source = source,
                                   .texts = observer->room,
                                   .actor = actor,
                                   .process = process,
                                   .time = time,
                                   .subject.index = -1};
    if (!actor && observer->model->record.is_for_windows)
        fact_add(&observer->fact, FIELD_PLATFORM, "windows");
    return &observer->fact;
}

void observer_submit(struct observer *observer)
{
    matching_take(observer->matching, &observer->fact);
}
