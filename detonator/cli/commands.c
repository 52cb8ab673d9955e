#include "detonator/cli/commands.h"

#include <unistd.h>

#include "common/jail/cgroups.h"
#include "common/layout.h"
#include "common/run_folder.h"
#include "detonator/cli/terminal.h"
#include "detonator/mcp/server.h"
#include "detonator/results/ranking.h"
#include "detonator/results/rerun.h"
#include "detonator/run/detonate.h"
#include "detonator/run/url.h"
#include "detonator/service/hunt/revision.h"
#include "detonator/settings/lab.h"
#include "detonator/settings/values.h"

static const struct progress to_terminal = {terminal_say};

bool command_adopt_cgroups(const struct invocation *invocation, struct error *error)
{
    bool required;

    if (!values_take_switch(&invocation->options, OPTION_REQUIRE_CGROUPS, &required, error))
        return false;

    enum delegation delegation = cgroups_adopt(error);

    return delegation == CGROUPS_IN_USE ||
           (delegation == CGROUPS_BROKEN ? error_prefix(error, "cannot use the cgroup that is delegated")
                                         : !required || error_prefix(error, "require-cgroups is set"));
}

/* A task's verdict is in the queue too. */
static bool revise(const struct invocation *invocation, int64_t task, const struct buffer *rules,
                   struct reports *reports, struct error *error)
{
    struct revision revision = {invocation->home,
                                command_open_queue(invocation, error),
                                rules,
                                &to_terminal,
                                true,
                                COMMAND_LINE_USER,
                                0};
    json_object *change = revision.queue ? revise_task(&revision, task, reports, error) : NULL;
    bool ok = change != NULL;

    json_object_put(change);
    queue_close(revision.queue);
    return ok;
}

/* Sets `least` to the place in ANALYSIS_LABELS from which a verdict is a failure. */
static bool take_threshold(const struct options *options, uint32_t *least, struct error *error)
{
    static const char *const labels[] = {ANALYSIS_LABELS, NULL};
    const char *chosen = NULL;

    if (options_get(options, OPTION_FAIL_ON) &&
        !values_choose(options, OPTION_FAIL_ON, labels + 1, "inconclusive, suspicious or malicious", &chosen,
                       error))
        return false;
    for (*least = 0; labels[*least] && labels[*least] != chosen;)
        ++*least;
    return true;
}

static void print_report(const struct options *options, const char *folder, const struct reports *reports)
{
    if (options_get(options, OPTION_JSON)) {
        fwrite(reports->json.data, 1, reports->json.length, stdout);
        progress_say(&to_terminal, "the run is in %s", folder);
        return;
    }
    terminal_lines(stdout, buffer_text(&reports->summary));
    putchar('\n');
    terminal_line(stdout, "Reports   %s/" RUN_PAGE, folder);
    terminal_line(stdout, "          %s/" RUN_REPORT, folder);
}

bool command_judge(struct invocation *invocation, const char *folder, const struct buffer *rules,
                   struct error *error)
{
    struct reports reports = {0};
    uint32_t least;
    bool ok = command_adopt_cgroups(invocation, error) &&
              analyse_and_rank(folder, rules, &to_terminal, &reports, error) &&
              take_threshold(&invocation->options, &least, error);

    if (ok)
        print_report(&invocation->options, folder, &reports);
    invocation->has_found = ok && reports.standing.label >= least;
    invocation->folder = xstrdup(folder);
    reports_free(&reports);
    return ok;
}

bool command_mcp(struct invocation *invocation, struct error *error)
{
    struct strings rules = {0};

    options_list_flags(&invocation->options, OPTIONS_OF_RULES, &rules);

    bool ok = mcp_serve(invocation->home, &invocation->options, &rules, error);

    strings_free(&rules);
    return ok;
}

bool command_run(struct invocation *invocation, struct error *error)
{
    const struct options *options = &invocation->options;
    struct run_request request = {.home = invocation->home, .sample = options->operands.items[0]};
    struct buffer rules = {0};
    struct reports reports = {0};
    char *folder = NULL, *url = NULL;
    uint32_t least;
    bool ok = take_threshold(options, &least, error) &&
              (!url_is_meant(request.sample) || (request.url = url = url_tidy(request.sample, error))) &&
              values_make_request(options, &request, error) &&
              command_plan_rules(invocation, &rules, error) && command_adopt_cgroups(invocation, error);

    if (ok)
        analyse_prepare(&rules, &reports);
    ok = ok && (folder = detonate(&request, &to_terminal, error)) &&
         analyse_and_rank(folder, &rules, &to_terminal, &reports, error) &&
         rerun_if_lacking(&request, folder, &rules, &to_terminal, &reports, error);
    if (ok)
        print_report(options, folder, &reports);
    invocation->has_found = ok && reports.standing.label >= least;
    invocation->folder = folder;
    free(url);
    reports_free(&reports);
    buffer_free(&rules);
    return ok;
}

bool command_analyse(struct invocation *invocation, struct error *error)
{
    struct buffer rules = {0};
    struct reports reports = {0};
    int64_t task;
    char *folder = command_find_run(invocation, invocation->options.operands.items[0], &task, error);
    bool ok = folder && command_plan_rules(invocation, &rules, error) &&
              command_adopt_cgroups(invocation, error) &&
              (task ? revise(invocation, task, &rules, &reports, error)
                    : analyse_and_rank(folder, &rules, &to_terminal, &reports, error));

    if (ok && task) {
        free(folder);
        ok = (folder = command_find_run(invocation, invocation->options.operands.items[0], NULL, error));
    }
    if (ok)
        print_report(&invocation->options, folder, &reports);
    reports_free(&reports);
    free(folder);
    buffer_free(&rules);
    return ok;
}

bool command_lab(struct invocation *invocation, struct error *error)
{
    char *verb = invocation->options.operands.items[0];
    struct lab_hosts hosts;

    if (strcmp(verb, "up") != 0 && strcmp(verb, "down") != 0 && strcmp(verb, "status") != 0)
        return error_refuse(error, "usage: detonator lab up|down|status");
    if (!lab_read_hosts(&invocation->options, &hosts, error))
        return false;

    char *program = layout_program("lab");
    struct address_text host_only = address_text(hosts.host_only), full = address_text(hosts.full);

    execv(program, (char *[]){program, verb, host_only.text, full.text, NULL});
    error_system(error, "cannot start %s", program);
    free(program);
    return false;
}
