/* The facts about the registry and about PowerShell's scripts, as Sysmon and Windows would log them. */
#include <string.h>

#include "common/limits.h"
#include "reports/wine/inside.h"

#define OWN_HIVE "HKU\\S-1-5-21-0-0-0-1000"
#define SCRIPT_BYTES (1 * MIB)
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

void wine_observe_act(struct observer *observer, const struct act *act)
{
    for (size_t i = 0; act->event->kind == KIND_REGISTRY && i < COUNT_OF(operations); i++)
        if (text_is(act->event->op, operations[i].name))
            observe_change(observer, act, &operations[i]);
}

static void submit_script(struct observer *observer, const struct process *process, const char *text)
{
    struct fact *fact = observer_begin(observer, SOURCE_SCRIPT, process, process->id ? process->time : -1);

    fact_add(fact, FIELD_SCRIPT_BLOCK_TEXT, text);
    fact->subject = (struct subject){NULL, -1, {process->id ? "gave PowerShell " : "holds ", text}};
    if (text && *text)
        observer_submit(observer);
}

/* Rules are written for a whole script. The single commands come first, since those are cited better. */
static void submit_unrun(struct observer *observer, const struct model *model)
{
    struct cursor file = cursor_first(model->evidence->entry, SCRIPT_BYTES);
    struct buffer script = {0};

    FOR_EACH (const struct command, command, model->facts.commands)
        submit_script(observer, &no_process, command->text);
    buffer_add(&script, file.data, file.left);
    text_convert_utf16(&script);
    if (strlen(buffer_text(&script)) == script.length)
        submit_script(observer, &no_process, arena_escape(model->arena, script.data, script.length));
    buffer_free(&script);
}

void wine_observe_scripts(struct observer *observer)
{
    const struct model *model = observer->model;

    if (model->record.has_wine && !model->tree.listed)
        submit_unrun(observer, model);
    FOR_EACH (const struct process, process, model->record.has_wine ? model->tree.listed : NULL) {
        if (text_fits_any(path_name(process->program.exe), "powershell.exe pwsh.exe")) {
            submit_script(observer, process, process->program.command_line);
            submit_script(observer, process, process->decoded);
        }
    }
}
