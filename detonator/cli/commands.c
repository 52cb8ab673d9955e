#include "detonator/cli/commands.h"

#include "common/run_folder.h"
#include "detonator/cli/terminal.h"
#include "detonator/cli/values.h"
#include "detonator/run/detonate.h"
#include "detonator/run/ranking.h"
#include "images/image.h"

static const struct progress to_terminal = {terminal_say};

static bool report(const struct options *options, const char *folder, const struct strings *rules,
                   struct error *error)
{
    struct reports reports = {0};
    bool ok = analyse_and_rank(folder, rules, &to_terminal, &reports, error);

    if (ok && options_get(options, OPTION_JSON)) {
        fwrite(reports.json.data, 1, reports.json.length, stdout);
        progress_say(&to_terminal, "the run is in %s", folder);
    } else if (ok) {
        terminal_lines(stdout, buffer_text(&reports.summary));
        putchar('\n');
        terminal_line(stdout, "Reports   %s/" RUN_PAGE, folder);
        terminal_line(stdout, "          %s/" RUN_REPORT, folder);
    }
    reports_free(&reports);
    return ok;
}

bool command_run(const struct invocation *invocation, struct error *error)
{
    const struct options *options = &invocation->options;
    struct run_request request = {.home = invocation->home, .sample = options->operands.items[0]};
    struct strings rules = {0};
    char *folder = NULL;
    bool ok = values_make_request(options, &request, error) &&
              analyse_find_rules(&options->values[OPTION_YARA], &rules, error) &&
              (folder = detonate(&request, &to_terminal, error)) && report(options, folder, &rules, error);

    free(folder);
    strings_free(&rules);
    return ok;
}

bool command_analyse(const struct invocation *invocation, struct error *error)
{
    const struct options *options = &invocation->options;
    struct strings rules = {0};
    bool ok = analyse_find_rules(&options->values[OPTION_YARA], &rules, error) &&
              report(options, options->operands.items[0], &rules, error);

    strings_free(&rules);
    return ok;
}

bool command_image_build(const struct invocation *invocation, struct error *error)
{
    const struct options *options = &invocation->options;
    const char *name =
        options->operands.count ? options->operands.items[0] : options_get(options, OPTION_IMAGE);
    struct stored image = {0};

    if (!image_obtain(invocation->home, name,
                      options_get(options, OPTION_FORCE) ? IMAGE_AFRESH : IMAGE_CURRENT, &to_terminal, &image,
                      error))
        return false;
    terminal_line(stdout, "%s %s", name, json_text(image.manifest, "digest"));
    stored_close(&image);
    return true;
}
