#include "detonator/cli/self_test.h"

#include <fcntl.h>
#include <string.h>
#include <sys/utsname.h>

#include "common/layout.h"
#include "common/limits.h"
#include "detonator/cli/terminal.h"
#include "detonator/results/ranking.h"
#include "detonator/run/detonate.h"
#include "detonator/run/restore_time.h"
#include "detonator/settings/values.h"
#include "images/image.h"

/* Each sample is detonator/self-test/NAME.sh. */
static const struct step {
    const char *name;
    const char *output;  /* all that the sample must print; NULL for the step that has no sample */
    const char *verdict; /* NULL for any */
    size_t unanswered;   /* how many connections the capture must have, with no answer to any */
} steps[] = {
    {"harmless", "it ran\n", "clean", 0},
    {"dropper", "it left its marks\n", "suspicious", 1},
    {"revert", "no mark is left\n", NULL, 0},
    {"sleep", "it woke an hour later\n", "clean", 0},
    {"isolation", "it tried 4 connections\n", NULL, 4},
    {"restore", NULL, NULL, 0},
};

/* Adds the value on the first line of the file that starts with `key`. */
static void add_fact(struct buffer *facts, const char *path, const char *key)
{
    struct buffer text = {0};
    struct error unreadable;

    buffer_add_text(&text, "\n");
    read_file(AT_FDCWD, path, 4 * MIB, &text, &unreadable);

    const char *line = strstr(buffer_text(&text), key), *value = line ? line + strlen(key) : "unknown";

    value += strspn(value, " \t:=\"");
    buffer_printf(facts, "%.*s", (int)strcspn(value, "\"\n"), value);
    buffer_free(&text);
}

void self_test_describe_host(struct strings *lines)
{
    static const char *const processor[][2] = {{"\nmodel name", ", family "},
                                               {"\ncpu family", ", model "},
                                               {"\nmodel\t", ", microcode "},
                                               {"\nmicrocode", ""}};
    struct buffer facts = {0};
    struct utsname kernel;

    uname(&kernel);
    add_fact(&facts, "/etc/os-release", "\nPRETTY_NAME");
    strings_add(lines, "Detonator " DETONATOR_VERSION " on %s, Linux %s", buffer_text(&facts),
                kernel.release);
    buffer_clear(&facts);
    for (size_t i = 0; i < COUNT_OF(processor); i++) {
        add_fact(&facts, "/proc/cpuinfo", processor[i][0]);
        buffer_add_text(&facts, processor[i][1]);
    }
    strings_add(lines, "%s", buffer_text(&facts));
    buffer_free(&facts);
}

const char *self_test_step_name(size_t step)
{
    return step < COUNT_OF(steps) ? steps[step].name : NULL;
}

static bool check_report(const struct step *step, json_object *report, struct error *outcome)
{
    json_object *run = json_member(report, "run");
    json_object *connections = json_member(json_member(report, "network"), "connections");
    const char *verdict = json_text(json_member(report, "verdict"), "label");

    if (!json_text_is(run, "outcome", "completed"))
        return error_set(outcome, "the run ended as %s: %s", json_text(run, "outcome"),
                         json_text(run, "reason"));
    if (!json_text_is(run, "stdout", step->output))
        return error_set(outcome, "the sample printed \"%.200s\"", json_text(run, "stdout"));
    if (step->verdict && strcmp(verdict, step->verdict) != 0)
        return error_set(outcome, "the verdict is %s, and should be %s", verdict, step->verdict);
    FOR_EACH_ROW (connection, connections)
        if (!json_text_is(connection, "result", "no_answer"))
            return error_set(outcome, "%s answered the guest", json_text(connection, "dst"));
    if (json_count(connections) != step->unanswered)
        return error_set(outcome, "%zu connections were recorded, and %zu were made", json_count(connections),
                         step->unanswered);
    error_set(outcome, "%.*s%s; %s, in %.2f s", (int)strlen(step->output) - 1, step->output,
              step->unanswered ? ", and nothing answered it" : "", verdict,
              json_object_get_double(json_member(run, "wall_seconds")));
    return true;
}

static bool run_sample(const struct invocation *plain, const struct step *step, struct run_request request,
                       struct error *outcome)
{
    const struct progress to_terminal = {terminal_say};
    char *samples = layout_data("self-test"), *sample = xasprintf("%s/%s.sh", samples, step->name);
    char *out = xasprintf("%s/self-test/%s", plain->home, step->name), *folder = NULL;
    struct buffer rules = {0};
    struct reports reports = {0};

    request.sample = sample;
    request.out = out;

    bool ok = remove_tree(out, outcome) && command_plan_rules(plain, &rules, outcome) &&
              (folder = detonate(&request, &to_terminal, outcome)) &&
              analyse_and_rank(folder, &rules, &to_terminal, &reports, outcome);
    json_object *report = ok ? json_parse_object(reports.json.data, reports.json.length) : NULL;

    ok = ok && (check_report(step, report, outcome) || error_prefix(outcome, "see %s", folder));
    json_object_put(report);
    reports_free(&reports);
    buffer_free(&rules);
    free(folder);
    free(out);
    free(sample);
    free(samples);
    return ok;
}

static bool time_restore(const struct run_request *request, struct error *outcome)
{
    const struct engine *engine = engine_choose(request->engine, outcome);
    struct stored image = {0};
    double seconds;
    bool ok =
        engine &&
        image_obtain(request->home, request->image, IMAGE_AS_BUILT, &(struct progress){0}, &image, outcome) &&
        restore_time_measure(request->home, engine, &image, &seconds, outcome);

    if (ok)
        error_set(outcome, "%.0f ms from starting the %s engine to the guest's first reply", seconds * 1000,
                  engine->name);
    stored_close(&image);
    return ok;
}

/* Of the owner's settings, only the engine and the image apply. */
bool self_test_run_step(const struct invocation *invocation, size_t step, struct error *outcome)
{
    struct invocation plain = {.words = invocation->words, .home = invocation->home};
    struct run_request request = {.home = invocation->home};
    const char *origin = "the self-test";

    options_add(&plain.options, OPTION_ENGINE, options_get(&invocation->options, OPTION_ENGINE), origin);
    options_add(&plain.options, OPTION_IMAGE, values_main_image(&invocation->options), origin);
    options_add(&plain.options, OPTION_NET, "air-gapped", origin);
    options_add(&plain.options, OPTION_ENV, "SAMPLE_IN_TEST_GUEST=1", origin);
    options_add(&plain.options, OPTION_TIMEOUT, "300", origin);

    bool ok = values_make_request(&plain.options, &request, outcome) &&
              (steps[step].output ? run_sample(&plain, &steps[step], request, outcome)
                                  : time_restore(&request, outcome));

    options_free(&plain.options);
    return ok;
}
