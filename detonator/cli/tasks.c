/* The commands that list, search and annotate the service's tasks. */
#include "common/limits.h"
#include "common/text.h"
#include "detonator/cli/client.h"
#include "detonator/cli/task_table.h"
#include "detonator/cli/terminal.h"
#include "detonator/settings/values.h"

static bool list(const struct invocation *invocation, const char *search, struct error *error)
{
    json_object *tasks = json_object_new_array();
    unsigned limit;
    bool ok = values_take_count(&invocation->options, OPTION_LIMIT, INT32_MAX, &limit, error);

    for (int64_t before = ok ? INT64_MAX : 0; before && json_count(tasks) < limit;) {
        struct call call = {.method = "GET", .path = search ? "/search" : "/tasks"};
        size_t left = limit - json_count(tasks);

        call_add_flags(&call, &invocation->options, "status verdict tag since");
        strings_add(&call.names, "limit");
        strings_add(&call.values, "%zu", left < LIMIT_PAGE_ROWS ? left : LIMIT_PAGE_ROWS);
        strings_add(&call.names, "before");
        strings_add(&call.values, "%ld", before);
        if (search)
            call_add(&call, "q", search);

        json_object *page = client_call(invocation, &call, error);

        ok = page != NULL;
        before = json_int(page, "next");
        FOR_EACH_ROW (task, json_member(page, "tasks"))
            json_append(tasks, json_object_get(task));
        json_object_put(page);
    }
    if (ok)
        task_table_print(invocation, tasks);
    if (ok && !json_count(tasks))
        terminal_say("no task was found");
    json_object_put(tasks);
    return ok;
}

/* Takes over the task, and fails for NULL. */
static bool show(const struct invocation *invocation, json_object *task)
{
    if (!task)
        return false;

    json_object *tasks = json_object_new_array();

    json_append(tasks, task);
    task_table_print(invocation, tasks);
    if (!options_get(&invocation->options, OPTION_JSON))
        task_table_print_history(json_member(task, "history"));
    json_object_put(tasks);
    return true;
}

bool command_tasks(struct invocation *invocation, struct error *error)
{
    char **operands = invocation->options.operands.items;

    if (!operands)
        return list(invocation, NULL, error);
    return command_check_task(operands[0], error) &&
           show(invocation, client_get(invocation, error, "/tasks/%s", operands[0]));
}

static char *join_words(char **words)
{
    struct buffer text = {0};

    for (; *words; words++)
        buffer_printf(&text, "%s%s", text.length ? " " : "", *words);
    return buffer_release(&text);
}

bool command_search(struct invocation *invocation, struct error *error)
{
    char *text = join_words(invocation->options.operands.items);
    bool ok = list(invocation, text, error);

    free(text);
    return ok;
}

/* Sends the call to that part of the task that the first operand names, with the words as `field`. */
static bool annotate(const struct invocation *invocation, struct call call, const char *field, char **words,
                     struct error *error)
{
    char *text = join_words(words),
         *path = xasprintf("/tasks/%s/%s", invocation->options.operands.items[0], call.path);

    call.path = path;
    call_add(&call, field, text);

    bool ok = show(invocation, client_call(invocation, &call, error));

    free(path);
    free(text);
    return ok;
}

bool command_comment(struct invocation *invocation, struct error *error)
{
    char **operands = invocation->options.operands.items;

    return command_check_task(operands[0], error) &&
           annotate(invocation, (struct call){.method = "POST", .path = "comments"}, "text", operands + 1,
                    error);
}

bool command_overrule(struct invocation *invocation, struct error *error)
{
    char **operands = invocation->options.operands.items;
    bool restores = text_fits(operands[1], "none");
    struct call call = {.method = restores ? "DELETE" : "POST", .path = "overrule"};

    if (!command_check_task(operands[0], error))
        return false;
    if (!restores)
        call_add(&call, "verdict", operands[1]);
    return annotate(invocation, call, "reason", operands + 2, error);
}
