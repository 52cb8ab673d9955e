/* The services, scheduled tasks and registry values from which Windows later starts something. */
#include "reports/wine/inside.h"

#include "common/limits.h"
#include "common/run_folder.h"
#include "common/text.h"
#include "common/windows.h"

#include <stdlib.h>
#include <string.h>

#define SERVICES "\\Services\\"
#define TASK_FOLDER "C:\\windows\\system32\\Tasks\\"
#define TASK_FOLDERS TASK_FOLDER "* C:\\windows\\Tasks\\*.job"
#define TASK_BYTES (256 * KIB)
#define SERVICE_IS_DRIVER 3 /* bits of its Type */

/* Values that start a program, though not from a Run key. */
#define STARTING_VALUES                                                                                      \
    "*\\Winlogon\\Shell *\\Winlogon\\Userinit *Execution*Options\\*\\Debugger *\\AppInit_DLLs "              \
    "*\\Environment\\UserInitMprLogonScript *\\Installed*Components\\*\\StubPath *\\Desktop\\SCRNSAVE.EXE "  \
    "*\\CurrentVersion\\Windows\\Load *\\Command*Processor\\AutoRun *\\Session*Manager\\BootExecute"

static void take_service_value(struct model *model, const struct registry_change *change)
{
    static const char *const starts[] = {"boot", "system", "automatic", "manual", "disabled"};
    const char *name = strcasestr(change->key, SERVICES) + strlen(SERVICES);
    struct autostart *service = strchr(name, '\\')
                                    ? NULL
                                    : table_row(model->arena, &model->windows.services, change->key,
                                                sizeof *service, LIMIT_REPORT_ACTIONS);
    unsigned long number = strtoul(change->value, NULL, 10);

    if (!service)
        return;
    if (!service->name)
        *service = (struct autostart){
            .name = name, .key = change->key, .process = change->process, .time = change->time};
    if (text_fits(change->name, "ImagePath"))
        service->command = change->value;
    else if (text_fits(change->name, "DisplayName"))
        service->title = change->value;
    else if (text_fits(change->name, "Start") && number < COUNT_OF(starts))
        service->start = starts[number];
    else if (text_fits(change->name, "Type"))
        service->driver = number & SERVICE_IS_DRIVER;
}

/* The argument that follows a switch, which may start with a slash or a dash; NULL if it is not there. */
static const char *find_switch(const GPtrArray *argv, const char *name)
{
    for (size_t i = 1; i < list_count(argv); i++) {
        const char *word = list_text(argv, i);

        if ((*word == '/' || *word == '-') && text_fits(word + 1, name))
            return list_text(argv, i + 1);
    }
    return NULL;
}

/* NULL if there is no room for it. */
static struct autostart *task_called(struct model *model, const char *name, const struct process *process,
                                     int64_t time)
{
    struct autostart *task = table_row(model->arena, &model->windows.tasks, name += strspn(name, "\\"),
                                       sizeof *task, LIMIT_REPORT_ACTIONS);

    if (task && !task->name)
        *task = (struct autostart){.name = name, .process = process, .time = time};
    return task;
}

static void add_element(struct buffer *text, const char *xml, const char *opening)
{
    const char *start = strstr(xml, opening);

    if (!start || start[strlen(opening)] == '<')
        return;
    start += strlen(opening);
    buffer_add_text(text, text->length ? " " : "");
    text_escape(text, start, MIN(strcspn(start, "<"), LIMIT_REPORT_COMMAND_BYTES));
}

static void read_task_file(const struct model *model, struct autostart *task, const char *sha256)
{
    struct buffer xml = {0}, command = {0};
    struct cursor bytes;

    if (!task || !model->evidence->fetch(RUN_DROPPED, sha256, &bytes))
        return;
    buffer_add(&xml, bytes.data, cursor_first(bytes, TASK_BYTES).left);
    model->evidence->release(bytes);
    text_convert_utf16(&xml);
    add_element(&command, buffer_text(&xml), "<Command>");
    add_element(&command, buffer_text(&xml), "<Arguments>");
    if (command.length)
        task->command = arena_text(model->arena, buffer_text(&command));
    buffer_free(&command);
    buffer_free(&xml);
}

/* Wine 8.0's schtasks stores only a task that comes as XML, so the command line is read too. */
static void find_tasks(struct model *model)
{
    FOR_EACH (const struct process, process, model->tree.listed) {
        const GPtrArray *argv = process->program.argv;
        bool creates = text_fits(process->program.exe, "*\\schtasks.exe") && find_switch(argv, "create") &&
                       find_switch(argv, "tn");
        struct autostart *task =
            creates ? task_called(model, find_switch(argv, "tn"), process, process->time) : NULL;

        if (task) {
            task->command = find_switch(argv, "tr");
            task->schedule = find_switch(argv, "sc");
        }
    }
    FOR_EACH (const struct file, file, model->files)
        if (file->sha256 && text_fits_any(file->path, TASK_FOLDERS))
            read_task_file(model,
                           task_called(model, strcasestr(file->path, "\\Tasks\\") + strlen("\\Tasks"),
                                       list_at(file->processes, 0) ?: &no_process, file->time),
                           file->sha256);
}

/* A service is known by its program's name, since the service manager does not say whose a process is. */
static bool has_fired(const struct model *model, const char *place, const char *service_command)
{
    FOR_EACH (const struct process, process, model->tree.listed)
        if (strcasecmp(process->trigger ?: "", place) == 0 ||
            (text_is(process->cause, "service") &&
             strcasestr(service_command, path_name(process->program.exe))))
            return true;
    return false;
}

#define ADD_ENTRY(model, ...)                                                                                \
    list_add((model)->arena, &(model)->persistence,                                                          \
             NEW((model)->arena, struct persistence, __VA_ARGS__, .survived = false))

/* Only the last change of each value counts. */
static void add_starting_values(struct model *model)
{
    struct table latest = {0};

    FOR_EACH (const struct registry_change, change, model->registry.rows) {
        const char *place = registry_place(model->arena, change->key, change->name);
        struct registry_change *last =
            change->name && !change->error &&
                    (text_fits_any(change->key, WINDOWS_RUN_KEYS) || text_fits_any(place, STARTING_VALUES))
                ? table_row(model->arena, &latest, arena_lower(model->arena, place), sizeof *last, SIZE_MAX)
                : NULL;

        if (last && change->last_time >= last->last_time)
            *last = *change;
    }
    FOR_EACH (const struct registry_change, change, latest.rows) {
        const char *place = registry_place(model->arena, change->key, change->name);

        if (text_is(change->op, "set"))
            ADD_ENTRY(model, text_fits_any(change->key, WINDOWS_RUN_KEYS) ? "run-key" : "registry", place,
                      change->value, has_fired(model, place, ""));
    }
}

void autostart_find(struct model *model)
{
    FOR_EACH (const struct registry_change, change, model->registry.rows)
        if (text_is(change->op, "set") && !change->error && text_fits(change->key, WINDOWS_SERVICE_KEYS))
            take_service_value(model, change);
    find_tasks(model);
    add_starting_values(model);
    FOR_EACH (const struct autostart, service, model->windows.services.rows)
        if (service->command && *service->command)
            ADD_ENTRY(model, "service", service->key, service->command,
                      has_fired(model, service->key, service->command));
    FOR_EACH (const struct autostart, task, model->windows.tasks.rows)
        ADD_ENTRY(model, "task", task->name, task->command ?: "",
                  has_fired(model, arena_printf(model->arena, TASK_FOLDER "%s", task->name), ""));
}
