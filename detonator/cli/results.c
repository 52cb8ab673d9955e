/* The commands that work on finished runs and on rules, and start no guest. */
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/run_folder.h"
#include "detonator/cli/commands.h"
#include "detonator/cli/terminal.h"
#include "detonator/results/analyse.h"
#include "detonator/results/present.h"
#include "detonator/results/rule_plan.h"
#include "detonator/service/queue/database/date.h"
#include "detonator/service/queue/rulings.h"
#include "detonator/service/storage/storage.h"
#include "detonator/settings/values.h"

bool command_plan_rules(const struct invocation *invocation, struct buffer *plan, struct error *error)
{
    struct rule_choice choice = values_choose_rules(&invocation->options, invocation->home);

    return rule_plan_make(&choice, plan, error);
}

int64_t command_task_number(const char *word)
{
    return word[strspn(word, "0123456789")] ? 0 : strtoll(word, NULL, 10);
}

bool command_check_task(const char *word, struct error *error)
{
    return command_task_number(word) || error_refuse(error, "\"%s\" is not a task's number", word);
}

/* The rules come too, for the commands that judge the run. */
static char *fetch_run(struct queue *queue, int64_t id, struct error *error)
{
    json_object *task = queue_task(queue, id, error);
    struct storage *storage = queue_storage(queue);
    char *folder = NULL;

    storage_drop_copies(storage->home, date_now() - DAY);
    if (json_text_is(task, "status", "reported") && !json_flag(task, "expired"))
        folder = storage->fetch_rules(storage, error) ? queue_fetch_run(queue, id, NULL, error) : NULL;
    else if (task)
        error_refuse(error, "task %ld has no report: it %s%s", id,
                     json_flag(task, "expired") ? "has expired" : "is ",
                     json_flag(task, "expired") ? "" : json_text(task, "status"));
    else if (!*error->message)
        error_refuse(error, "there is no task %ld, and no folder of that name", id);
    json_object_put(task);
    return folder;
}

char *command_find_run(const struct invocation *invocation, const char *word, int64_t *task,
                       struct error *error)
{
    int64_t id = access(word, F_OK) == 0 ? 0 : command_task_number(word);
    struct queue *queue = id ? command_open_queue(invocation, error) : NULL;
    char *folder = !id ? xstrdup(word) : queue ? fetch_run(queue, id, error) : NULL;

    if (task)
        *task = id;
    queue_close(queue);
    return folder;
}

bool command_diff(struct invocation *invocation, struct error *error)
{
    const struct strings *runs = &invocation->options.operands;
    bool as_json = options_get(&invocation->options, OPTION_JSON), ok = true;
    struct buffer documents = {0}, result = {0};

    for (size_t i = 0; ok && i < runs->count; i++) {
        char *folder = command_find_run(invocation, runs->items[i], NULL, error);

        ok = folder && present_add_report(&documents, folder, error);
        free(folder);
    }
    ok = ok && present(as_json ? PRESENTER_DIFF_JSON : PRESENTER_DIFF, &documents, &result,
                       &invocation->has_found, error);
    if (ok && as_json)
        fwrite(buffer_text(&result), 1, result.length, stdout);
    else if (ok)
        terminal_lines(stdout, buffer_text(&result));
    buffer_free(&result);
    buffer_free(&documents);
    return ok;
}

static bool print_export(const struct invocation *invocation, const char *format, struct error *error)
{
    int64_t id;
    char *folder = command_find_run(invocation, invocation->options.operands.items[0], &id, error);
    struct queue *queue = folder && id ? command_open_queue(invocation, error) : NULL;
    json_object *task = queue ? queue_task(queue, id, error) : NULL, *later = task_describe_later(task);
    struct buffer result = {0};
    bool ok = folder && (task || !id) && present_run(format, folder, later, &result, error);

    if (ok)
        fwrite(buffer_text(&result), 1, result.length, stdout);
    buffer_free(&result);
    json_object_put(later);
    json_object_put(task);
    queue_close(queue);
    free(folder);
    return ok;
}

bool command_export(struct invocation *invocation, struct error *error)
{
    const char *format;

    if (!options_get(&invocation->options, OPTION_FORMAT))
        return error_refuse(error, "export needs --format: " PRESENTER_FORMATS_IN_WORDS);
    return values_choose(&invocation->options, OPTION_FORMAT, (const char *[]){PRESENTER_FORMATS, NULL},
                         PRESENTER_FORMATS_IN_WORDS, &format, error) &&
           print_export(invocation, format, error);
}

/* `folder` is NULL for a question that needs no run. */
static bool print_answer(const struct invocation *invocation, const char *folder, const struct buffer *plan,
                         struct error *error)
{
    struct reports reports = {0};
    bool ok = analyse_ask(folder, plan, &(struct progress){terminal_say}, &reports, error);

    if (ok && options_get(&invocation->options, OPTION_JSON))
        fwrite(buffer_text(&reports.json), 1, reports.json.length, stdout);
    else if (ok)
        terminal_lines(stdout, buffer_text(&reports.summary));
    reports_free(&reports);
    return ok;
}

bool command_rules_list(struct invocation *invocation, struct error *error)
{
    struct buffer plan = {0};

    rule_plan_add(&plan, PLAN_LIST, "");

    bool ok = command_plan_rules(invocation, &plan, error) && print_answer(invocation, NULL, &plan, error);

    buffer_free(&plan);
    return ok;
}

static bool is_kind(const char *path, mode_t kind)
{
    struct stat status;

    return stat(path, &status) == 0 && (status.st_mode & S_IFMT) == kind;
}

/* The rule and the run may come in either order. A rule that is a file is loaded for this call. */
bool command_rules_test(struct invocation *invocation, struct error *error)
{
    struct options *options = &invocation->options;
    bool run_first = (is_kind(options->operands.items[0], S_IFDIR) ||
                      (command_task_number(options->operands.items[0]) &&
                       !command_task_number(options->operands.items[1]))) &&
                     !is_kind(options->operands.items[1], S_IFDIR);
    const char *rule = options->operands.items[run_first], *run = options->operands.items[!run_first];
    struct buffer plan = {0};

    if (is_kind(rule, S_IFREG))
        strings_add(&options->values[rule_plan_is_yara(rule) ? OPTION_YARA : OPTION_SIGMA], "%s", rule);
    rule_plan_add(&plan, PLAN_EXPLAIN, rule);

    char *folder = command_find_run(invocation, run, NULL, error);
    bool ok = folder && command_plan_rules(invocation, &plan, error) &&
              print_answer(invocation, folder, &plan, error);

    free(folder);
    buffer_free(&plan);
    return ok;
}
