/* The commands that list and search the service's tasks. */
#include "common/limits.h"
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

bool command_tasks(struct invocation *invocation, struct error *error)
{
    if (!invocation->options.operands.count)
        return list(invocation, NULL, error);

    json_object *task =
        command_check_task(invocation->options.operands.items[0], error)
            ? client_get(invocation, error, "/tasks/%s", invocation->options.operands.items[0])
            : NULL;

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

bool command_search(struct invocation *invocation, struct error *error)
{
    struct buffer text = {0};

    for (char **word = invocation->options.operands.items; *word; word++)
        buffer_printf(&text, "%s%s", text.length ? " " : "", *word);

    bool ok = list(invocation, buffer_text(&text), error);

    buffer_free(&text);
    return ok;
}
