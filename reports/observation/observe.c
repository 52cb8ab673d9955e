#include "reports/observation/observe.h"

#include <string.h>

#include "introspection/receiver/events.h"
#include "reports/model/actions.h"
#include "reports/model/programs.h"
#include "reports/observation/observer.h"
#include "reports/views/views.h"
#include "reports/windows/acts.h"

#define AUDITED_ARGUMENTS 64

struct reading {
    struct observer observer;
    json_object *actions;  /* by key_of_action: a place in the report's list */
    json_object *own_pids; /* of the sample's processes so far */
};

static struct fact begin_exec(struct observer *observer, enum source source, json_object *event,
                              int64_t process)
{
    json_object *row = json_at(observer->behaviour->processes, (size_t)process - 1);
    struct fact fact = fact_begin(observer, source, process,
                                  processes_time(observer->behaviour->tree, json_int(event, "time")));
    char *command = programs_command_line(event);

    /* A process that the report had no room for is listed under an ancestor, and is judged all the same. */
    if (!json_object_equal(json_member(row, "argv"), json_member(event, "argv")) ||
        !json_text_is(row, "exe", json_text(event, "exe"))) {
        json_object_put(fact.actor);
        fact.actor = observer_describe_actor(observer, event, process);
    }
    fact_cite(&fact, NULL, NULL, "ran %s", command);
    free(command);
    return fact;
}

static void audit_exec(struct observer *observer, json_object *event, int64_t process)
{
    struct fact call = begin_exec(observer, SOURCE_AUDITD, event, process);
    struct fact words = begin_exec(observer, SOURCE_AUDITD, event, process);
    json_object *argv = json_member(event, "argv");
    char name[16];

    field_add(call.fields, "type", "SYSCALL");
    field_add(call.fields, "SYSCALL", "execve");
    json_set(call.fields, "exe", json_object_get(fact_get(&call, "Image")));
    snprintf(name, sizeof name, "%s", basename(json_text(event, "invoked")));
    field_add(call.fields, "comm", name);
    field_add(call.fields, "cwd", json_text(event, "cwd"));
    field_add_number(call.fields, "euid", json_int(event, "uid"));
    for (const char *const *key = (const char *[]){"uid", "pid", "ppid", NULL}; *key; key++)
        field_add_number(call.fields, *key, json_int(event, *key));
    fact_submit(observer, &call);

    field_add(words.fields, "type", "EXECVE");
    field_add_number(words.fields, "argc", (int64_t)json_count(argv));
    for (int i = 0; i < AUDITED_ARGUMENTS && json_at(argv, (size_t)i); i++) {
        snprintf(name, sizeof name, "a%d", i);
        field_add(words.fields, name, json_as_text(json_at(argv, (size_t)i)));
    }
    fact_submit(observer, &words);
}

static char *key_of_action(const char *action, int64_t process, const char *detail)
{
    return xasprintf("%s %ld %s", action, process, detail);
}

static void observe_action(struct reading *reading, json_object *event, int64_t process)
{
    char *detail = actions_describe(event);

    if (!detail)
        return;

    const char *action = json_text(event, "event");
    struct fact fact = fact_begin(&reading->observer, SOURCE_ACTION, process,
                                  processes_time(reading->observer.behaviour->tree, json_int(event, "time")));
    char *key = key_of_action(action, process, detail);

    field_add(fact.fields, "Action", action);
    field_add(fact.fields, "Detail", detail);
    field_add(fact.fields, "TargetName", json_text(event, "name"));
    field_add_flag(fact.fields, "Succeeded", json_int(event, "result") >= 0);
    if (json_int(event, "target"))
        field_add_flag(fact.fields, "TargetIsOwn",
                       json_flag(reading->own_pids, json_compact(json_member(event, "target"))));
    fact_cite(&fact, "/actions", json_member(reading->actions, key), "%s: %s", action, detail);
    fact_submit(&reading->observer, &fact);
    free(key);
    free(detail);
}

static void take_event(void *context, json_object *event)
{
    struct reading *reading = context;
    struct observer *observer = &reading->observer;
    int64_t process = processes_id(observer->behaviour->tree, event);
    bool started = json_text_is(event, "event", "exec") && json_int(event, "result") == 0;

    if (!process)
        return;
    if (started || json_text_is(event, "event", "fork"))
        json_set_flag(reading->own_pids, json_compact(json_member(event, "pid")), true);
    if (started) {
        struct fact fact = begin_exec(observer, SOURCE_PROCESS, event, process);

        fact_submit(observer, &fact);
        if (matching_wants(observer->matching, SOURCE_AUDITD))
            audit_exec(observer, event, process);
    } else if (json_text_is(event, "event", "registry")) {
        observe_registry_event(observer, event, process);
    } else {
        observe_file_event(observer, event, process);
        observe_action(reading, event, process);
    }
}

void observe(const struct evidence *evidence, const struct behaviour *behaviour, json_object *commands,
             struct matching *matching)
{
    struct reading reading = {{evidence, behaviour, matching, json_object_new_array(),
                               json_index_by(behaviour->files, "path"),
                               json_index_by(behaviour->dropped, "sha256"), json_object_new_object(),
                               json_object_new_object(), json_object_new_object(), json_object_new_object()},
                              json_object_new_object(),
                              json_object_new_object()};

    for (size_t i = 0; i < json_count(behaviour->actions); i++) {
        json_object *row = json_at(behaviour->actions, i);
        char *key =
            key_of_action(json_text(row, "action"), json_int(row, "process"), json_text(row, "detail"));

        json_set_int(reading.actions, key, (int64_t)i);
        free(key);
    }
    for (size_t i = 0; i < json_count(behaviour->registry); i++) {
        char *identity = windows_acts_identify(json_at(behaviour->registry, i));

        json_set_int(reading.observer.registry, identity, (int64_t)i);
        free(identity);
    }
    views_read_events(evidence, take_event, &reading);
    if (behaviour->windows)
        observe_scripts(&reading.observer, commands);
    observe_network(&reading.observer);
    json_object_put(reading.own_pids);
    json_object_put(reading.actions);
    json_object_put(reading.observer.registry);
    json_object_put(reading.observer.listed);
    json_object_put(reading.observer.latest);
    json_object_put(reading.observer.created);
    json_object_put(reading.observer.dropped);
    json_object_put(reading.observer.files);
    json_object_put(reading.observer.actors);
}
