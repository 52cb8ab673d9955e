/* The commands that make, cancel and delete the service's tasks. */
#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "capture/internet/script/responses.h"
#include "common/text.h"
#include "detonator/cli/client.h"
#include "detonator/cli/task_table.h"
#include "detonator/cli/terminal.h"
#include "detonator/run/url.h"
#include "detonator/service/order.h"

#define POLL_MICROSECONDS 250000

static bool wait_for(const struct invocation *invocation, json_object *tasks, size_t index,
                     struct error *error)
{
    char said[sizeof error->message] = "";

    while (!task_has_ended(json_at(tasks, index))) {
        json_object *task = json_at(tasks, index);

        if (strncmp(said, task_table_note(task), sizeof said - 1) != 0)
            terminal_line(stderr, "detonator: task %ld: %s%s", json_int(task, "id"),
                          json_member(task, "waiting_for") ? "waiting for " : "", task_table_note(task));
        snprintf(said, sizeof said, "%s", task_table_note(task));
        usleep(POLL_MICROSECONDS);
        task = client_get(invocation, error, "/tasks/%ld", json_int(task, "id"));
        if (!task)
            return false;
        json_object_array_put_idx(tasks, index, task);
    }
    return true;
}

/* As with run, a task that was waited for and has no report fails the command. */
static bool conclude(const struct invocation *invocation, json_object *tasks, struct error *error)
{
    bool waiting = options_get(&invocation->options, OPTION_WAIT), ok = true;

    for (size_t i = 0; ok && waiting && i < json_count(tasks); i++)
        ok = wait_for(invocation, tasks, i, error);
    task_table_print(invocation, tasks);
    for (size_t i = 0; ok && waiting && i < json_count(tasks); i++) {
        json_object *task = json_at(tasks, i);

        ok = json_text_is(task, "status", "reported") ||
             error_set(error, "task %ld has no report: %s", json_int(task, "id"), json_text(task, "reason"));
        error->code = json_text_is(task, "status", "refused") ? ERROR_REFUSED : ERROR_FAILED;
    }
    return ok;
}

/* Adds the task, or the tasks of the batch, that the call gives. */
static bool gather(const struct invocation *invocation, struct call *call, json_object *tasks,
                   struct error *error)
{
    json_object *reply = client_call(invocation, call, error), *of_batch = json_member(reply, "tasks");

    if (!reply)
        return false;
    if (of_batch)
        terminal_line(stderr, "detonator: these are batch %ld", json_int(reply, "id"));
    else
        json_append(tasks, json_object_get(reply));
    for (size_t i = json_count(of_batch); i-- > 0;)
        json_append(tasks, json_object_get(json_at(of_batch, i)));
    json_object_put(reply);
    return true;
}

static bool check_files(const struct strings *paths, struct error *error)
{
    for (size_t i = 0; i < paths->count; i++)
        if (!url_is_meant(paths->items[i]) && access(paths->items[i], R_OK) < 0)
            return error_refuse(error, "cannot read %s: %s", paths->items[i], strerror(errno));
    return true;
}

/* With the files that it names. Only a flag counts, since the service has its own settings. */
static bool add_responses(struct call *call, const struct options *options, struct error *error)
{
    if (!options_is_flag(options, OPTION_RESPONSES))
        return true;

    const char *file = options_get(options, OPTION_RESPONSES);
    json_object *named = json_object_new_array();
    struct responses responses = {0};
    bool ok = responses_read(file, &responses, error);

    FOR_EACH_ROW (rule, ok ? responses.rules : NULL)
        if (json_text_is(rule, "action", "file"))
            json_include_text(named, json_text(rule, "value"));
    FOR_EACH_ROW (each, named) {
        char *name = text_unescaped(json_as_text(each)), *path = path_beside(file, name);

        call_add_file(call, "enclosed", path);
        free(path);
        free(name);
    }
    if (ok)
        call_add_file(call, "responses", file);
    responses_free(&responses);
    json_object_put(named);
    return ok;
}

static bool submit_files(const struct invocation *invocation, char **paths, size_t count, bool batch,
                         json_object *tasks, struct error *error)
{
    const struct options *options = &invocation->options;
    struct call call = {.method = "POST", .path = batch ? "/batches" : "/tasks"};

    if (!add_responses(&call, options, error))
        return false;
    call_add_flags(&call, options, ORDER_FIELDS " repeat");
    if (batch && !options_is_flag(options, OPTION_NET))
        call_add(&call, "net", options_get(options, OPTION_NET));
    for (size_t i = 0; i < count; i++)
        (url_is_meant(paths[i]) ? call_add : call_add_file)(&call, url_is_meant(paths[i]) ? "url" : "file",
                                                            paths[i]);
    for (const enum option_id *id = (const enum option_id[]){OPTION_WITH, OPTION_STDIN, OPTION_COUNT};
         *id != OPTION_COUNT; id++)
        for (size_t i = 0; i < options->values[*id].count; i++)
            call_add_file(&call, option_describe(*id)->name, options->values[*id].items[i]);
    return gather(invocation, &call, tasks, error);
}

/* A file that is refused does not keep the others out. */
static bool submit_each(const struct invocation *invocation, const struct strings *paths, json_object *tasks,
                        struct error *error)
{
    size_t refused = 0;

    for (size_t i = 0; i < paths->count; i++) {
        if (submit_files(invocation, paths->items + i, 1, false, tasks, error))
            continue;
        if (error->code != ERROR_REFUSED || paths->count == 1)
            return false;
        terminal_line(stderr, "detonator: %s: %s", paths->items[i], error->message);
        refused++;
    }
    return !refused || error_refuse(error, "%zu of %zu files were refused", refused, paths->count);
}

bool command_submit(struct invocation *invocation, struct error *error)
{
    const struct options *options = &invocation->options;
    bool batch = strchr(options_get(options, OPTION_NET), ',') || options_is_flag(options, OPTION_REPEAT);
    json_object *tasks = json_object_new_array();
    struct strings paths = {0};
    struct stat status;
    struct error later;

    for (char **operand = options->operands.items; *operand; operand++) {
        if (stat(*operand, &status) == 0 && S_ISDIR(status.st_mode))
            list_every_file(*operand, &paths);
        else
            strings_add(&paths, "%s", *operand);
    }

    bool ok = (paths.count || error_refuse(error, "there is no file in %s", options->operands.items[0])) &&
              check_files(&paths, error) && check_files(&options->values[OPTION_WITH], error) &&
              check_files(&options->values[OPTION_STDIN], error) &&
              (batch ? submit_files(invocation, paths.items, paths.count, true, tasks, error)
                     : submit_each(invocation, &paths, tasks, error));

    ok = json_count(tasks) && conclude(invocation, tasks, ok ? error : &later) && ok;
    strings_free(&paths);
    json_object_put(tasks);
    return ok;
}

static bool check_subject(const struct invocation *invocation, struct error *error)
{
    const struct strings *operands = &invocation->options.operands;

    for (size_t i = 0; i < operands->count; i++)
        if (!command_check_task(operands->items[i], error))
            return false;
    return operands->count || options_get(&invocation->options, OPTION_TAG) ||
           error_refuse(error, "name a task by its number, or several with --tag");
}

/* Acts on each task that is named, or with none, on the tag. */
static bool act(const struct invocation *invocation, const char *method, const char *verb, const char *flags,
                json_object *replies, struct error *error)
{
    const struct strings *operands = &invocation->options.operands;
    bool ok = check_subject(invocation, error);

    for (size_t i = 0; ok && i < (operands->count ? operands->count : 1); i++) {
        char *path = xasprintf("/tasks%s%s%s", operands->count ? "/" : "",
                               operands->count ? operands->items[i] : "", verb);
        struct call call = {.method = method, .path = path};

        ok = add_responses(&call, &invocation->options, error);
        if (ok)
            call_add_flags(&call, &invocation->options, flags);
        ok = ok && gather(invocation, &call, replies, error);
        free(path);
    }
    return ok;
}

bool command_rerun(struct invocation *invocation, struct error *error)
{
    json_object *tasks = json_object_new_array();
    struct error later;
    bool ok =
        (invocation->options.operands.count || !options_is_flag(&invocation->options, OPTION_RESPONSES) ||
         error_refuse(error, "--responses is for tasks that are named by their numbers")) &&
        act(invocation, "POST", "/rerun", ORDER_FIELDS, tasks, error);

    ok = json_count(tasks) && conclude(invocation, tasks, ok ? error : &later) && ok;
    json_object_put(tasks);
    return ok;
}

static bool act_and_count(const struct invocation *invocation, const char *method, const char *verb,
                          const char *done, struct error *error)
{
    json_object *replies = json_object_new_array();
    bool ok = act(invocation, method, verb, "tag", replies, error);
    int64_t count = 0;

    FOR_EACH_ROW (reply, replies)
        count += json_member(reply, "count") ? json_int(reply, "count") : 1;
    if (ok || count)
        printf("%ld %s %s.\n", count, count == 1 ? "task was" : "tasks were", done);
    json_object_put(replies);
    return ok;
}

bool command_cancel(struct invocation *invocation, struct error *error)
{
    return act_and_count(invocation, "POST", "/cancel", "cancelled", error);
}

bool command_delete(struct invocation *invocation, struct error *error)
{
    return act_and_count(invocation, "DELETE", "", "deleted", error);
}
