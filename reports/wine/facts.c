/* The facts that only a Windows program gives, as Sysmon and Windows would log them. */
#include <string.h>

#include "reports/wine/inside.h"

#define OWN_HIVE "HKU\\S-1-5-21-0-0-0-1000"
#define REG_BINARY 3
#define REG_DWORD 4

static const struct registry_operation {
    const char *name, *event_type;
    enum source source;
} operations[] = {{"set", "SetValue", SOURCE_REGISTRY_SET},
                  {"create", "CreateKey", SOURCE_REGISTRY_ADD},
                  {"delete", "DeleteValue", SOURCE_REGISTRY_DELETE},
                  {"delete_key", "DeleteKey", SOURCE_REGISTRY_DELETE},
                  {"rename", "RenameKey", SOURCE_REGISTRY_RENAME}};

static void observe_change(struct observer *observer, const struct act *act,
                           const struct registry_operation *operation)
{
    const struct event *event = act->event;
    const struct registry_change *change = map_get(act->model->registry.by_key, registry_identify(act));
    struct fact *fact = observer_begin(observer, operation->source, act->process, act->time);
    bool is_set = operation->source == SOURCE_REGISTRY_SET;
    const char *place = registry_place(act->arena, event->key, event->name);
    const char *target = is_set && !*event->name ? registry_place(act->arena, place, "(Default)") : place;

    fact_add(fact, FIELD_EVENT_TYPE, operation->event_type);
    fact_add(fact, FIELD_TARGET_OBJECT, target);
    if (text_starts_with(target, "HKCU"))
        fact_add(fact, FIELD_TARGET_OBJECT, arena_printf(act->arena, OWN_HIVE "%s", target + strlen("HKCU")));
    fact_add(fact, is_set ? FIELD_DETAILS : FIELD_NEW_NAME,
             event->type == REG_DWORD
                 ? arena_printf(act->arena, "DWORD (0x%08lx)", strtoul(event->value, NULL, 10))
             : event->type == REG_BINARY ? "Binary Data"
                                         : event->value);
    fact_add_flag(fact, FIELD_SUCCEEDED, event->result >= 0);
    fact->subject =
        (struct subject){"/registry",
                         change ? change->index : -1,
                         {operation->name, " ", place, *event->value ? " to " : "", event->value}};
    observer_submit(observer);
    fact->source = SOURCE_REGISTRY_EVENT;
    observer_submit(observer);
}

/* The version and the hashes are the library's here, so the fact takes only some of the process's fields. */
static void observe_library(struct observer *observer, const struct act *act, const char *path)
{
    struct fact *fact = observer_begin(observer, SOURCE_IMAGE_LOAD, act->process, act->time);
    const char *signer = observer_identify(observer, fact, path), *text;
    const char *sha256 = contents_find_for_windows(act->model, path);

    for (enum field field = FIELD_IMAGE; field < FIELD_ORIGINAL_FILE_NAME; field++)
        for (size_t at = 0; (text = fact_next(fact->actor, field, &at));)
            fact_add_bytes(fact, field, text);
    fact->actor = NULL;
    fact_add(fact, FIELD_IMAGE_LOADED, path);
    fact_add(fact, FIELD_LOADED_ORIGIN,
             !sha256                                                ? "image"
             : map_has(act->model->contents.dropped.by_key, sha256) ? "dropped"
                                                                    : "sample");
    fact_add_flag(fact, FIELD_SIGNED, signer);
    fact_add(fact, FIELD_SIGNATURE, signer);
    fact_add(fact, FIELD_SIGNATURE_STATUS, !signer ? "Unavailable" : sha256 ? "Unchecked" : "Valid");
    fact->subject = (struct subject){NULL, -1, {"loaded ", path}};
    observer_submit(observer);
}

static struct fact *begin_reach(struct observer *observer, enum source source, const struct process *process,
                                int64_t time, const char *target_name, const struct process *target)
{
    struct fact *fact = observer_begin(observer, source, process, time);

    fact_add(fact, FIELD_SOURCE_IMAGE, process->program.exe);
    fact_add(fact, FIELD_SOURCE_COMMAND_LINE, process->program.command);
    fact_add(fact, FIELD_SOURCE_PARENT_IMAGE, process->parent->program.exe);
    fact_add(fact, FIELD_SOURCE_USER, process->user);
    fact_add(fact, FIELD_TARGET_IMAGE, target_name);
    fact_add_flag(fact, FIELD_TARGET_IS_OWN, target->id);
    return fact;
}

static void observe_reach(struct observer *observer, const struct act *act, bool is_thread)
{
    const struct event *event = act->event;
    struct fact *fact = begin_reach(observer, is_thread ? SOURCE_REMOTE_THREAD : SOURCE_PROCESS_ACCESS,
                                    act->process, act->time, event->name, injections_find_target(act));

    fact_add(fact, FIELD_GRANTED_ACCESS, is_thread ? NULL : event->value);
    fact_add(fact, FIELD_START_ADDRESS,
             is_thread ? arena_printf(act->arena, "0x%016llX", strtoull(event->value, NULL, 16)) : NULL);
    fact_add(fact, FIELD_START_FUNCTION, is_thread ? map_get(observer->found_functions, event->value) : NULL);
    fact->subject = (struct subject){NULL,
                                     -1,
                                     {is_thread ? "started a thread in " : "opened ", event->name,
                                      is_thread ? " at " : " with the rights ", event->value}};
    observer_submit(observer);
}

static void observe_pipe(struct observer *observer, const struct act *act, const char *name)
{
    struct fact *fact = observer_begin(observer, SOURCE_PIPE, act->process, act->time);

    fact_add(fact, FIELD_PIPE_NAME, name);
    fact->subject = (struct subject){NULL, -1, {"made the pipe ", name}};
    observer_submit(observer);
}

/* A function that has an A and a W form is known by its name without the letter too. */
static void observe_call(struct observer *observer, const struct act *act)
{
    const struct event *event = act->event;
    const struct api_call *call = map_get(act->model->windows.calls.by_key, api_calls_identify(act));
    struct fact *fact = observer_begin(observer, SOURCE_CALL, act->process, act->time);
    size_t length = strlen(event->name);

    if (text_is(event->name, "GetProcAddress") && text_starts_with(list_text(event->argv, 1), "name="))
        map_set(act->arena, &observer->found_functions, event->value,
                list_text(event->argv, 1) + strlen("name="));
    fact_add(fact, FIELD_FUNCTION, event->name);
    if (length && strchr("AW", event->name[length - 1]))
        fact_add(fact, FIELD_FUNCTION, arena_take(act->arena, g_strndup(event->name, length - 1)));
    FOR_EACH (const char, argument, event->argv)
        fact_add(fact, FIELD_CALL_ARGUMENTS, argument);
    fact_add(fact, FIELD_RETURNED, event->value);
    fact->subject =
        (struct subject){"/windows/calls",
                         call ? call->index : -1,
                         {"called ", event->name, "(",
                          arena_take(act->arena, g_strjoinv(", ", list_items(event->argv))), ")"}};
    observer_submit(observer);
}

void wine_observe_act(struct observer *observer, const struct act *act)
{
    const char *operation = act->event->kind == KIND_WINDOWS ? act->event->op : "";

    if (act->event->kind == KIND_CALL)
        observe_call(observer, act);
    else if (text_is(operation, "library") && matching_wants(observer->matching, SOURCE_IMAGE_LOAD))
        observe_library(observer, act, act->event->name);
    else if (text_is(operation, "pipe"))
        observe_pipe(observer, act, act->event->name);
    else if (text_fits_any(operation, "open thread"))
        observe_reach(observer, act, text_is(operation, "thread"));
    for (size_t i = 0; act->event->kind == KIND_REGISTRY && i < COUNT_OF(operations); i++)
        if (text_is(act->event->op, operations[i].name))
            observe_change(observer, act, &operations[i]);
}

static void observe_injection(struct observer *observer, const struct injection *injection)
{
    struct fact *fact = begin_reach(observer, SOURCE_INJECTION, injection->process, injection->time,
                                    injection->target_name, injection->target);

    fact_add(fact, FIELD_TECHNIQUE, injection->technique);
    FOR_EACH (const char, step, injection->steps)
        fact_add(fact, FIELD_STEPS, step);
    fact->subject =
        (struct subject){"/windows/injections",
                         injection->index,
                         {path_name(injection->process->program.exe), " into ",
                          injection->target_name ?: "another process", ", by ", injection->technique}};
    observer_submit(observer);
}

/* Windows writes a new service to two of its logs. */
static void observe_service(struct observer *observer, const struct autostart *service)
{
    struct fact *fact = observer_begin(observer, SOURCE_SYSTEM_LOG, service->process, service->time);

    fact_add(fact, FIELD_PROVIDER, "Service Control Manager");
    fact_add(fact, FIELD_SYSTEM_EVENT, "7045");
    fact_add(fact, FIELD_SECURITY_EVENT, "4697");
    fact_add(fact, FIELD_SERVICE_NAME, service->name);
    fact_add(fact, FIELD_IMAGE_PATH, service->command);
    fact_add(fact, FIELD_SERVICE_FILE_NAME, service->command);
    fact->subject =
        (struct subject){NULL, -1, {"installed the service ", service->name, ": ", service->command}};
    observer_submit(observer);
    fact->source = SOURCE_SECURITY_LOG;
    observer_submit(observer);
}

/* PowerShell 7 loads from memory what Add-Type compiles. */
static bool is_compiled(const struct model *model, const struct content *file)
{
    bool compiles = false;

    FOR_EACH (const struct api_call, call, model->windows.calls.rows)
        if (call->process == file->process && text_fits(call->name, "System.*.Load"))
            return false;
    FOR_EACH (const struct script, script, model->scripts.listed.rows)
        compiles |= script->process == file->process && strcasestr(buffer_text(&script->bytes), "Add-Type");
    return compiles && text_is(file->in_memory, "assembly") && !content_download(file);
}

static void observe_programs_in_memory(struct observer *observer, const GPtrArray *files)
{
    for (size_t i = 0; i < list_count(files); i++) {
        const struct content *file = list_at(files, i);

        if (!file->in_memory)
            continue;

        struct fact *fact = observer_begin(observer, SOURCE_MEMORY_PROGRAM, file->process, file->time);

        fact_add(fact, FIELD_FORM, is_compiled(observer->model, file) ? "compiled" : file->in_memory);
        fact_add_flag(fact, FIELD_DOWNLOADED, content_download(file));
        fact->subject = (struct subject){"/dropped", (int64_t)i, {"held in memory: ", file->type}};
        observer_submit(observer);
    }
}

void wine_observe_rest(struct observer *observer)
{
    const struct model *model = observer->model;

    if (!model->record.has_wine)
        return;
    commands_observe(observer);
    FOR_EACH (const struct injection, injection, model->windows.injections.rows)
        observe_injection(observer, injection);
    FOR_EACH (const struct autostart, service, model->windows.services.rows)
        if (service->command)
            observe_service(observer, service);
    observe_programs_in_memory(observer, model->contents.dropped.rows);
}
