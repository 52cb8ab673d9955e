/* The facts about the registry and about PowerShell's scripts, as Sysmon and Windows would log them. */
#include "common/limits.h"
#include "common/text.h"
#include "reports/observation/observer.h"
#include "reports/windows/acts.h"

#include <stdlib.h>
#include <string.h>

#define OWN_HIVE "HKU\\S-1-5-21-0-0-0-1000"
#define SCRIPT_BYTES (1 * MIB)
#define REG_BINARY 3
#define REG_DWORD 4

static const struct operation {
    const char *name, *event_type;
    enum source source;
} operations[] = {{"set", "SetValue", SOURCE_REGISTRY_SET},
                  {"create", "CreateKey", SOURCE_REGISTRY_ADD},
                  {"delete", "DeleteValue", SOURCE_REGISTRY_DELETE},
                  {"delete_key", "DeleteKey", SOURCE_REGISTRY_DELETE},
                  {"rename", "RenameKey", SOURCE_REGISTRY_RENAME}};

static char *details_of(json_object *event)
{
    if (json_int(event, "type") == REG_DWORD)
        return xasprintf("DWORD (0x%08lx)", strtoul(json_text(event, "value"), NULL, 10));
    return xstrdup(json_int(event, "type") == REG_BINARY ? "Binary Data" : json_text(event, "value"));
}

static void submit_change(struct observer *observer, json_object *event, int64_t process,
                          const struct operation *operation, enum source source)
{
    struct fact fact = fact_begin(observer, source, process,
                                  processes_time(observer->behaviour->tree, json_int(event, "time")));
    bool is_set = operation->source == SOURCE_REGISTRY_SET;
    char *place = windows_acts_place(event), *identity = windows_acts_identify(event),
         *details = details_of(event);
    char *target = xasprintf("%s%s", place, is_set && !*json_text(event, "name") ? "\\(Default)" : "");
    char *in_hive =
        text_starts_with(target, "HKCU") ? xasprintf(OWN_HIVE "%s", target + strlen("HKCU")) : xstrdup("");

    field_add(fact.fields, "EventType", operation->event_type);
    field_add(fact.fields, "TargetObject", target);
    field_add(fact.fields, "TargetObject", in_hive);
    field_add(fact.fields, is_set ? "Details" : "NewName", details);
    field_add_flag(fact.fields, "Succeeded", json_int(event, "result") >= 0);
    fact_cite(&fact, "/registry", json_member(observer->registry, identity), "%s %s%s%s", operation->name,
              place, *json_text(event, "value") ? " to " : "", json_text(event, "value"));
    fact_submit(observer, &fact);
    free(in_hive);
    free(target);
    free(details);
    free(identity);
    free(place);
}

void observe_registry_event(struct observer *observer, json_object *event, int64_t process)
{
    for (const struct operation *operation = operations; operation < operations + COUNT_OF(operations);
         operation++) {
        if (json_text_is(event, "op", operation->name)) {
            submit_change(observer, event, process, operation, operation->source);
            submit_change(observer, event, process, operation, SOURCE_REGISTRY_EVENT);
        }
    }
}

static void submit_script(struct observer *observer, json_object *process, const char *text)
{
    struct fact fact = fact_begin(observer, SOURCE_SCRIPT, json_int(process, "id"),
                                  json_object_get(json_member(process, "t")));

    field_add(fact.fields, "ScriptBlockText", text);
    fact_cite(&fact, NULL, NULL, "%s %s", process ? "gave PowerShell" : "holds", text);
    if (*text)
        matching_take(observer->matching, &fact);
    fact_release(&fact);
}

/* Rules are written for a whole script. The single commands come first, since those are cited better. */
static void submit_unrun(struct observer *observer, json_object *commands)
{
    struct cursor file = cursor_first(observer->evidence->entry, SCRIPT_BYTES);
    struct buffer script = {0}, text = {0};

    for (size_t i = 0; i < json_count(commands); i++)
        submit_script(observer, NULL, json_text(json_at(commands, i), "text"));
    buffer_add(&script, file.data, file.left);
    text_convert_utf16(&script);
    if (strlen(buffer_text(&script)) == script.length)
        text_escape(&text, script.data, script.length);
    submit_script(observer, NULL, buffer_text(&text));
    buffer_free(&text);
    buffer_free(&script);
}

void observe_scripts(struct observer *observer, json_object *commands)
{
    json_object *processes = observer->behaviour->processes;

    if (!json_count(processes))
        submit_unrun(observer, commands);
    for (size_t i = 0; i < json_count(processes); i++) {
        json_object *process = json_at(processes, i);

        if (text_fits_any(path_name(json_text(process, "exe")), "powershell.exe pwsh.exe")) {
            submit_script(observer, process, json_text(process, "command_line"));
            submit_script(observer, process, json_text(process, "decoded"));
        }
    }
}
