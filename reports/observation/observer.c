#include "reports/observation/observer.h"

#include <string.h>

#include "common/interpreter.h"
#include "reports/tables/tables.h"

#define MAX_ANCESTORS 16

static const char *origin_of(const struct observer *observer, const struct program *program)
{
    const struct content *file = map_get(observer->latest, program->file);

    if (content_download(file))
        return "downloaded";
    if (file || map_has(observer->created, program->file) || program->memfd)
        return "dropped";
    return table_lists(&sample_folders_txt, program->file) || package_has_file(observer->model, program->file)
               ? "sample"
               : "image";
}

/* Stand-ins may be the same for many URLs. */
static const char *download_url(const struct observer *observer, const char *path)
{
    const struct content *file = map_get(observer->latest, path);

    FOR_EACH (const struct transfer, transfer, file ? file->transfers : NULL)
        if (list_has(transfer->paths, path))
            return transfer->url;
    return content_download(file);
}

static const GPtrArray *kinds_of_tool(struct observer *observer, const char *name)
{
    struct arena *arena = observer->model->arena;
    struct cursor rest = {tools_txt.data, tools_txt.size}, kind, names;
    GPtrArray *kinds = NULL;

    if (map_has(observer->tools, name))
        return map_get(observer->tools, name);
    while (table_next(&rest, &kind, &names))
        if (text_fits_any(name, arena_escape(arena, names.data, names.left)))
            list_add(arena, &kinds, arena_escape(arena, kind.data, kind.left));
    return map_set(arena, &observer->tools, name, kinds);
}

static bool is_below_installer(const struct process *process)
{
    while (process->id && !text_fits_any(process->program.exe, "/usr/bin/dpkg /usr/bin/rpm"))
        process = process->parent;
    return process->id;
}

/* Only the image's own file is a tool, so a name that the sample chose buys nothing. */
static void add_tools(struct observer *observer, struct fact *actor, const struct process *process)
{
    const struct program *program = &process->program;
    bool is_stock =
        text_is(fact_text(actor, FIELD_ORIGIN), "image") && !text_fits_any(program->file, DESCRIPTOR_PATHS);

    FOR_EACH (const char, kind, is_stock ? kinds_of_tool(observer, path_name(program->file)) : NULL)
        fact_add(actor, FIELD_TOOL,
                 !text_is(kind, "package-helper") ? kind
                 : is_below_installer(process)    ? "package"
                                                  : NULL);
    fact_add(actor, FIELD_TOOL, is_stock ? NULL : "general");
    fact_add(actor, FIELD_TOOL,
             program->is_interpreter && text_ends_with(program->exe, "sh") ? "shell" : NULL);
}

bool observer_is_tool(const struct fact *fact, const char *kind)
{
    const char *text;

    for (size_t at = 0; (text = fact_next(fact, FIELD_TOOL, &at));)
        if (text_is(text, kind))
            return true;
    return false;
}

static void inherit(struct fact *actor, const struct fact *parent)
{
    static const enum field fields[][2] = {{FIELD_PARENT_IMAGE, FIELD_IMAGE},
                                           {FIELD_PARENT_COMMAND_LINE, FIELD_COMMAND_LINE},
                                           {FIELD_PARENT_PROGRAM, FIELD_PROGRAM},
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
    fact_add(&actor, FIELD_DOWNLOAD_URL, download_url(observer, program->file));
    add_tools(observer, &actor, process);
    fact_add_flag(&actor, FIELD_RENAMED,
                  !program->script && !program->command_line && !program->emulator &&
                      !text_ends_with(list_text(program->argv, 0), basename(program->invoked)));
    fact_add(&actor, FIELD_CAUSE, process->cause);
    fact_add(&actor, FIELD_PHASE, process->phase);
    fact_add(&actor, FIELD_STANDARD_INPUT,
             program->input_socket ? "socket"
             : program->input_pipe ? "pipe"
                                   : NULL);
    fact_add(&actor, FIELD_FILELESS, program->memfd ? "memfd" : program->deleted ? "deleted" : NULL);
    fact_add(&actor, FIELD_PLATFORM, program->command_line ? "windows" : "linux");
    if (program->command_line)
        observer_identify(observer, &actor, program->exe);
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
