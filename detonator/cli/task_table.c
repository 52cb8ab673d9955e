#include "detonator/cli/task_table.h"

#include "common/text.h"
#include "detonator/cli/terminal.h"

const char *task_table_note(json_object *task)
{
    FOR_EACH_WORD (key, "waiting_for", "stage", "reason", "summary")
        if (json_member(task, key))
            return json_text(task, key);
    return "";
}

static void print_task(json_object *task)
{
    char *state = json_member(task, "verdict")
                      ? xasprintf("%s %ld", json_text(task, "verdict"), json_int(task, "score"))
                      : xstrdup(json_text(task, "status"));
    char *likeness = json_member(task, "distance")
                         ? xasprintf("[distance %ld] ", json_int(task, "distance"))
                         : xstrdup(json_flag(task, "same_behaviour") ? "[same behaviour] " : "");

    terminal_line(stdout, "%6ld  %-14s  %-10s  %-24s  %s%s%s%s%s", json_int(task, "id"), state,
                  json_text(task, "net"), json_text(task, "name"), likeness,
                  json_flag(task, "expired") ? "[expired] " : "",
                  json_member(task, "ruling") ? "[overruled] " : "",
                  json_member(task, "waiting_for") ? "waiting for " : "", task_table_note(task));
    FOR_EACH_WORD (key, "retry", "retry_of") {
        json_object *other = json_member(task, key);

        if (other)
            terminal_line(stdout, "        %s task %ld (%s), with --%s %s",
                          text_is(key, "retry") ? "retried as" : "a retry of", json_int(other, "task"),
                          json_text(other, json_member(other, "verdict") ? "verdict" : "status"),
                          json_text(other, "option"), json_text(other, "value"));
    }
    free(likeness);
    free(state);
}

void task_table_print(const struct invocation *invocation, json_object *tasks)
{
    if (options_get(&invocation->options, OPTION_JSON)) {
        printf("{\"tasks\": %s}\n", json_pretty(tasks));
        return;
    }
    if (json_count(tasks))
        printf("%6s  %-14s  %-10s  %-24s  %s\n", "TASK", "RESULT", "NETWORK", "NAME", "NOTE");
    FOR_EACH_ROW (task, tasks)
        print_task(task);
}

void task_table_print_history(json_object *history)
{
    putchar('\n');
    FOR_EACH_ROW (entry, history) {
        json_object *detail = json_member(entry, "detail");
        const char *before = json_text(json_member(detail, "before"), "verdict");
        const char *words = json_text(detail, json_member(detail, "text") ? "text" : "reason");
        char *outcome =
            *before ? xasprintf("%s, then %s%s", before, json_text(json_member(detail, "after"), "verdict"),
                                *words ? ": " : "")
                    : xstrdup(json_text(detail, "verdict"));

        terminal_line(stdout, "%s  %s%s%s  %s%s", json_text(entry, "time"), json_text(entry, "event"),
                      json_member(entry, "by") ? " by " : "", json_text(entry, "by"), outcome, words);
        free(outcome);
    }
}
