#include "reports/windows/autostart.h"

#include "common/limits.h"
#include "common/run_folder.h"
#include "common/text.h"
#include "common/windows.h"
#include "reports/windows/acts.h"

#include <stdlib.h>
#include <string.h>

#define SERVICES "\\Services\\"
#define TASK_FOLDERS "C:\\windows\\system32\\Tasks\\* C:\\windows\\Tasks\\*.job"
#define TASK_BYTES (256 * KIB)
#define SERVICE_IS_DRIVER 3 /* bits of its Type */

/* Values that start a program, though not from a Run key. */
#define STARTING_VALUES                                                                                      \
    "*\\Winlogon\\Shell *\\Winlogon\\Userinit *Execution*Options\\*\\Debugger *\\AppInit_DLLs "              \
    "*\\Environment\\UserInitMprLogonScript *\\Installed*Components\\*\\StubPath *\\Desktop\\SCRNSAVE.EXE "  \
    "*\\CurrentVersion\\Windows\\Load *\\Command*Processor\\AutoRun *\\Session*Manager\\BootExecute"

static void describe_service(json_object *service, json_object *change)
{
    static const char *const starts[] = {"boot", "system", "automatic", "manual", "disabled"};
    const char *name = json_text(change, "name");
    unsigned long number = strtoul(json_text(change, "value"), NULL, 10);

    if (text_fits(name, "ImagePath"))
        json_set_text(service, "command", json_text(change, "value"));
    else if (text_fits(name, "DisplayName"))
        json_set_text(service, "title", json_text(change, "value"));
    else if (text_fits(name, "Start") && number < COUNT_OF(starts))
        json_set_text(service, "start", starts[number]);
    else if (text_fits(name, "Type"))
        json_set_flag(service, "driver", number & SERVICE_IS_DRIVER);
}

static json_object *add_service(json_object *services, json_object *change, const char *name)
{
    json_object *service = json_append(services, json_object_new_object());

    json_set_text(service, "name", name);
    json_set(service, "title", NULL);
    json_set(service, "command", NULL);
    json_set(service, "start", NULL);
    json_set_flag(service, "driver", false);
    json_share(service, "key", change);
    json_share(service, "process", change);
    json_share(service, "t", change);
    return service;
}

json_object *autostart_services(const struct behaviour *behaviour)
{
    json_object *services = json_object_new_array();

    for (size_t i = 0; i < json_count(behaviour->registry); i++) {
        json_object *change = json_at(behaviour->registry, i);
        const char *key = json_text(change, "key");

        if (!json_text_is(change, "op", "set") || json_member(change, "error") ||
            !text_fits(key, WINDOWS_SERVICE_KEYS))
            continue;

        const char *name = strcasestr(key, SERVICES) + strlen(SERVICES);
        json_object *service = json_find(services, "key", key);

        if (!service && !strchr(name, '\\') && json_count(services) < LIMIT_REPORT_ACTIONS)
            service = add_service(services, change, name);
        if (service)
            describe_service(service, change);
    }
    return services;
}

/* The argument that follows a switch, which may start with a slash or a dash; NULL if it is not there. */
static const char *find_switch(json_object *argv, const char *name)
{
    for (size_t i = 1; i < json_count(argv); i++) {
        const char *word = json_as_text(json_at(argv, i));

        if ((*word == '/' || *word == '-') && text_fits(word + 1, name))
            return json_as_text(json_at(argv, i + 1));
    }
    return NULL;
}

static json_object *task_called(json_object *tasks, const char *name, int64_t process, json_object *timed)
{
    json_object *task = json_find(tasks, "name", name += strspn(name, "\\"));

    if (task)
        return task;
    task = json_append(tasks, json_object_new_object());
    json_set_text(task, "name", name);
    json_set(task, "command", NULL);
    json_set(task, "schedule", NULL);
    json_set_int(task, "process", process);
    json_share(task, "t", timed);
    return task;
}

static void add_element(struct buffer *text, const char *xml, const char *opening)
{
    const char *start = strstr(xml, opening);

    if (!start)
        return;
    start += strlen(opening);
    buffer_add_text(text, text->length ? " " : "");
    text_escape(text, start,
                strnlen(start, LIMIT_REPORT_COMMAND_BYTES) < strcspn(start, "<") ? LIMIT_REPORT_COMMAND_BYTES
                                                                                 : strcspn(start, "<"));
}

static void read_task_file(json_object *task, const struct evidence *evidence, const char *sha256)
{
    struct buffer xml = {0}, command = {0};
    struct cursor bytes;

    if (!run_is_content_name(sha256) || !evidence->fetch(RUN_DROPPED, sha256, &bytes))
        return;
    buffer_add(&xml, bytes.data, cursor_first(bytes, TASK_BYTES).left);
    evidence->release(bytes);
    text_convert_utf16(&xml);
    add_element(&command, buffer_text(&xml), "<Command>");
    add_element(&command, buffer_text(&xml), "<Arguments>");
    if (command.length)
        json_set_text(task, "command", buffer_text(&command));
    buffer_free(&command);
    buffer_free(&xml);
}

/* Wine's schtasks stores only a task that comes as XML, so the command line is read too. */
json_object *autostart_tasks(const struct evidence *evidence, const struct behaviour *behaviour)
{
    json_object *tasks = json_object_new_array();

    for (size_t i = 0; i < json_count(behaviour->processes) && json_count(tasks) < LIMIT_REPORT_ACTIONS;
         i++) {
        json_object *process = json_at(behaviour->processes, i), *argv = json_member(process, "argv");

        if (!text_fits(json_text(process, "exe"), "*\\schtasks.exe") || !find_switch(argv, "create") ||
            !find_switch(argv, "tn"))
            continue;

        json_object *task = task_called(tasks, find_switch(argv, "tn"), json_int(process, "id"), process);

        json_set_text(task, "command", find_switch(argv, "tr"));
        json_set_text(task, "schedule", find_switch(argv, "sc"));
    }
    for (size_t i = 0; i < json_count(behaviour->files) && json_count(tasks) < LIMIT_REPORT_ACTIONS; i++) {
        json_object *file = json_at(behaviour->files, i);
        const char *path = json_text(file, "path");

        if (json_member(file, "sha256") && text_fits_any(path, TASK_FOLDERS))
            read_task_file(task_called(tasks, strcasestr(path, "\\Tasks\\") + strlen("\\Tasks"),
                                       json_object_get_int64(json_at(json_member(file, "processes"), 0)),
                                       file),
                           evidence, json_text(file, "sha256"));
    }
    return tasks;
}

/* A service is known by its program's name, since the service manager does not say whose a process is. */
static bool has_fired(const struct behaviour *behaviour, const char *place, const char *service_command)
{
    for (size_t i = 0; i < json_count(behaviour->processes); i++) {
        json_object *process = json_at(behaviour->processes, i);

        if (strcasecmp(json_text(process, "trigger"), place) == 0 ||
            (json_text_is(process, "cause", "service") &&
             strcasestr(service_command, path_name(json_text(process, "exe")))))
            return true;
    }
    return false;
}

static void add_entry(json_object *list, const char *kind, const char *place, const char *command, bool fired)
{
    json_object *row = json_append(list, json_object_new_object());

    json_set_text(row, "kind", kind);
    json_set_text(row, "path", place);
    json_set_text(row, "command", command);
    json_set_flag(row, "fired", fired);
}

/* Returns, by its place in small letters, the last change of each value that starts a program. */
static json_object *find_starting_values(json_object *registry)
{
    json_object *latest = json_object_new_object();

    for (size_t i = 0; i < json_count(registry); i++) {
        json_object *change = json_at(registry, i);
        char *place = windows_acts_place(change);

        text_lower(place);
        if (json_member(change, "name") && !json_member(change, "error") &&
            json_number(change, "t_last") >= json_number(json_member(latest, place), "t_last") &&
            (text_fits_any(json_text(change, "key"), WINDOWS_RUN_KEYS) ||
             text_fits_any(place, STARTING_VALUES)))
            json_set(latest, place, json_object_get(change));
        free(place);
    }
    return latest;
}

void autostart_add_persistence(json_object *list, const struct behaviour *behaviour)
{
    json_object *values = find_starting_values(behaviour->registry);
    json_object *services = json_member(behaviour->windows, "services"),
                *tasks = json_member(behaviour->windows, "tasks");

    json_object_object_foreach (values, ignored, change) {
        char *place = windows_acts_place(change);

        (void)ignored;
        if (json_text_is(change, "op", "set"))
            add_entry(list,
                      text_fits_any(json_text(change, "key"), WINDOWS_RUN_KEYS) ? "run-key" : "registry",
                      place, json_text(change, "value"), has_fired(behaviour, place, ""));
        free(place);
    }
    for (size_t i = 0; i < json_count(services); i++) {
        const char *key = json_text(json_at(services, i), "key"),
                   *command = json_text(json_at(services, i), "command");

        if (*command)
            add_entry(list, "service", key, command, has_fired(behaviour, key, command));
    }
    for (size_t i = 0; i < json_count(tasks); i++)
        add_entry(list, "task", json_text(json_at(tasks, i), "name"), json_text(json_at(tasks, i), "command"),
                  false);
    json_object_put(values);
}
