/* The batch command: its options, and its progress bar. */
#include "detonator/batch/batch.h"

#include <unistd.h>

#include "detonator/cli/commands.h"
#include "detonator/cli/terminal.h"
#include "detonator/settings/lab.h"
#include "detonator/settings/values.h"

#define BAR_WIDTH 30
#define DEFAULT_MODES "air-gapped,simulated"
#define CLEAR_LINE "\r\033[K"

static void say_above_bar(const char *sentence)
{
    if (isatty(STDERR_FILENO))
        fputs(CLEAR_LINE, stderr);
    terminal_say(sentence);
}

/* Each run that ends leaves a line. On a terminal, the bar is drawn again below it. */
static void advance(size_t done, size_t total, const char *what)
{
    bool drawn = isatty(STDERR_FILENO);

    fputs(drawn ? CLEAR_LINE : "", stderr);
    if (what)
        terminal_line(stderr, "[%zu/%zu] %s", done, total, what);
    if (!drawn || done == total)
        return;
    fputc('[', stderr);
    for (size_t i = 0; i < BAR_WIDTH; i++)
        fputc(i < done * BAR_WIDTH / total ? '#' : '-', stderr);
    fprintf(stderr, "] %zu of %zu", done, total);
}

/* A mode that the configuration forbids is a column of the result, not a reason to stop. */
static bool add_mode(const struct invocation *invocation, const char *name, struct batch *batch,
                     struct error *error)
{
    enum net_mode net = net_mode_find(name);
    struct batch_mode *mode = &batch->modes[batch->mode_count];

    if (net == NET_MODES)
        return values_refuse(&invocation->options, OPTION_NET,
                             "some of air-gapped, simulated, host-only and full, with commas", error);
    for (size_t i = 0; i < batch->mode_count; i++)
        if (batch->modes[i].request.net == net)
            return true;
    batch->mode_count++;
    mode->request = (struct run_request){.home = invocation->home, .net = net};
    if (!values_fill_request(&invocation->options, &mode->request, error))
        return false;
    lab_check_allowed(&invocation->options, net, &mode->refusal);
    return true;
}

static bool read_modes(const struct invocation *invocation, struct batch *batch, struct error *error)
{
    const struct options *options = &invocation->options;
    struct strings names = {0};
    bool ok = true;

    strings_split(&names,
                  options->values[OPTION_NET].count ? options_get(options, OPTION_NET) : DEFAULT_MODES, ", ");
    for (size_t i = 0; ok && i < names.count; i++)
        ok = add_mode(invocation, names.items[i], batch, error);
    strings_free(&names);
    return ok && (batch->mode_count || add_mode(invocation, "", batch, error));
}

/* What shapes a run. The modes, the repeats and the rules may change between calls. */
static json_object *describe_settings(const struct options *options)
{
    static const enum option_id shaping[] = {
        OPTION_RESPONSES, OPTION_REPLAY, OPTION_TIMEOUT, OPTION_GUEST_TIME,  OPTION_REAL_TIME, OPTION_TRIGGER,
        OPTION_IMAGE,     OPTION_USER,   OPTION_CLOCK,   OPTION_ENV,         OPTION_STDIN,     OPTION_WITH,
        OPTION_ENTRY,     OPTION_EXPORT, OPTION_COMMAND, OPTION_DEPENDENCIES};
    json_object *settings = json_object_new_object();

    for (size_t i = 0; i < COUNT_OF(shaping); i++) {
        const struct option_description *option = option_describe(shaping[i]);

        if (option->repeats)
            json_set(settings, option->name, json_bytes_list(&options->values[shaping[i]]));
        else
            json_set_bytes(settings, option->name, options_get(options, shaping[i]));
    }
    json_set_bytes(settings, "interact",
                   options->values[OPTION_INTERACT].count ? options_get(options, OPTION_INTERACT) : NULL);
    json_set(settings, "arguments", json_bytes_list(&options->rest));
    return settings;
}

bool command_batch(struct invocation *invocation, struct error *error)
{
    const struct options *options = &invocation->options;
    struct buffer plan = {0}, summary = {0};
    struct batch batch = {.folder = options_get(options, OPTION_OUT),
                          .paths = &options->operands,
                          .settings = describe_settings(options),
                          .rule_plan = &plan,
                          .progress = &(struct progress){say_above_bar},
                          .advance = advance};
    bool ok = (batch.folder || error_refuse(error, "batch needs --out DIR")) &&
              read_modes(invocation, &batch, error) &&
              values_take_count(options, OPTION_REPEAT, BATCH_MOST_REPEATS, &batch.repeat, error) &&
              values_take_workers(options, &batch.workers, error) &&
              command_adopt_cgroups(invocation, error) && command_plan_rules(invocation, &plan, error) &&
              batch_run(&batch, &summary, error);

    if (ok) {
        terminal_lines(stdout, buffer_text(&summary));
        putchar('\n');
        terminal_line(stdout, "Results   %s/" BATCH_PAGE, batch.folder);
        terminal_line(stdout, "          %s/" BATCH_RECORD, batch.folder);
    }
    json_object_put(batch.settings);
    buffer_free(&summary);
    buffer_free(&plan);
    return ok;
}
