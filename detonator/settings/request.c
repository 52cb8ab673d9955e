/* Turns the options into a run's request. */
#include <ctype.h>
#include <string.h>

#include "common/limits.h"
#include "common/text.h"
#include "detonator/settings/lab.h"
#include "detonator/settings/values.h"
#include "images/names.h"
#include "vmm/machine.h"

/* A responses file in the configuration is for the runs that can use it. One that was asked for must be used.
 */
static bool take_network(const struct options *options, struct run_request *request, struct error *error)
{
    request->net = net_mode_find(options_get(options, OPTION_NET));
    if (request->net == NET_MODES)
        return values_refuse(options, OPTION_NET, option_describe(OPTION_NET)->help, error);
    for (enum option_id id = OPTION_RESPONSES; id <= OPTION_REPLAY; id++)
        if (options_is_flag(options, id) && request->net != NET_SIMULATED)
            return error_refuse(error, "--%s is for the simulated mode, and this run is %s",
                                option_describe(id)->name, net_mode_name(request->net));
    return true;
}

static bool check_words(const struct strings *words, const char *what, struct error *error)
{
    for (size_t i = 0; i < words->count; i++)
        if (strlen(words->items[i]) > LIMIT_ARGUMENT_BYTES)
            return error_refuse(error, "%s %zu is longer than %lu KiB", what, i + 1,
                                LIMIT_ARGUMENT_BYTES / KIB);
    return true;
}

static bool check_variables(const struct options *options, struct error *error)
{
    const struct strings *variables = &options->values[OPTION_ENV];

    for (size_t i = 0; i < variables->count; i++)
        if (*variables->items[i] == '=' || !strchr(variables->items[i], '='))
            return values_refuse_one(options, OPTION_ENV, i, "NAME=VALUE", error);
    return check_words(variables, "variable", error);
}

static bool take_triggers(const struct options *options, struct run_request *request, struct error *error)
{
    struct strings words = {0};
    bool known = true;

    strings_split(&words, options_get(options, OPTION_TRIGGER), ", \t");
    request->trigger_boot = request->trigger_login = request->trigger_reboot = false;
    for (size_t i = 0; i < words.count; i++) {
        request->trigger_boot |= text_fits(words.items[i], "boot");
        request->trigger_login |= text_fits(words.items[i], "login");
        request->trigger_reboot |= text_fits(words.items[i], "reboot");
        known &=
            text_fits_any(words.items[i], words.count == 1 ? "boot login reboot none" : "boot login reboot");
    }
    known &= words.count > 0;
    strings_free(&words);
    return known ||
           values_refuse(options, OPTION_TRIGGER, "boot, login, reboot, several with commas, or none", error);
}

static bool is_word(const char *text, const char *marks)
{
    size_t length = 0;

    while (text[length] && (isalnum((unsigned char)text[length]) || strchr(marks, text[length])))
        length++;
    return length && length <= LIMIT_LABEL_BYTES && !text[length];
}

/* Which others there are is known only once the image is open. */
static bool take_user(const struct options *options, struct run_request *request, struct error *error)
{
    if (values_choose(options, OPTION_USER, (const char *[]){"root", "user", NULL}, "root or user",
                      &request->user, error))
        return true;
    request->user = options_get(options, OPTION_USER);
    return strcmp(request->image, IMAGE_DEFAULT) != 0 && is_word(request->user, "_-.");
}

bool values_take_machine(const struct options *options, struct machine_choice *machine, struct error *error)
{
    int64_t bytes = 0;
    unsigned seed = 0;
    bool ok = values_choose(options, OPTION_PROFILE, (const char *[]){PROFILE_NAMES, NULL},
                            "server or workstation", &machine->profile, error) &&
              values_take_count(options, OPTION_CPUS, MACHINE_MAX_CPUS, &machine->cpus, error) &&
              (!options_get(options, OPTION_SEED) ||
               values_take_count(options, OPTION_SEED, LIMIT_SEED, &seed, error)) &&
              values_take_size(options, OPTION_MEMORY, &bytes, error) &&
              ((bytes >= (int64_t)LIMIT_LEAST_MEMORY_BYTES && bytes <= (int64_t)LIMIT_MOST_MEMORY_BYTES) ||
               values_refuse(options, OPTION_MEMORY, "a size from 512M to 64G", error));

    machine->seed = seed;
    machine->memory_mib = (unsigned)(bytes / (int64_t)(2 * MIB) * 2);
    return ok;
}

static bool take_cap(const struct options *options, int64_t *cap, struct error *error)
{
    return !options_get(options, OPTION_MEMORY_CAP) ||
           (values_take_size(options, OPTION_MEMORY_CAP, cap, error) &&
            (*cap >= (int64_t)LIMIT_LEAST_MEMORY_BYTES ||
             values_refuse(options, OPTION_MEMORY_CAP, "512M or more", error)));
}

const char *values_main_image(const struct options *options)
{
    const char *name = options_get(options, OPTION_IMAGE);

    return strcasecmp(name, IMAGE_AUTO) == 0 ? IMAGE_DEFAULT : name;
}

bool values_fill_request(const struct options *options, struct run_request *request, struct error *error)
{
    const char *clock = options_get(options, OPTION_CLOCK);

    request->out = options_get(options, OPTION_OUT);
    request->responses = options_get(options, OPTION_RESPONSES);
    request->replay = options_get(options, OPTION_REPLAY);
    request->input = options_get(options, OPTION_STDIN);
    request->image = values_main_image(options);
    request->is_image_chosen =
        options_is_flag(options, OPTION_IMAGE) && !text_fits(options_get(options, OPTION_IMAGE), IMAGE_AUTO);
    request->export = options_get(options, OPTION_EXPORT);
    request->command = options_get(options, OPTION_COMMAND);
    request->dependencies = options_get(options, OPTION_DEPENDENCIES);
    request->arguments = options->rest;
    request->variables = options->values[OPTION_ENV];
    request->companions = options->values[OPTION_WITH];
    request->passwords = options->values[OPTION_PASSWORD];
    request->entries = options->values[OPTION_ENTRY];
    request->awaits_persistence = !options->values[OPTION_GUEST_TIME].count;
    return take_triggers(options, request, error) && values_take_machine(options, &request->machine, error) &&
           take_cap(options, &request->memory_cap, error) &&
           values_take_switch(options, OPTION_REAL_TIME, &request->real_time, error) &&
           values_take_switch(options, OPTION_INTERACT, &request->may_interact, error) &&
           lab_read_policy(options, &request->policy, error) &&
           values_choose(options, OPTION_ENGINE, (const char *[]){"auto", "kvm", "emulated", NULL},
                         "auto, kvm or emulated", &request->engine, error) &&
           take_user(options, request, error) &&
           values_take_switch(options, OPTION_BUILD_IMAGE, &request->builds_image, error) &&
           (!request->export || is_word(request->export, "_#@?$.") ||
            values_refuse(options, OPTION_EXPORT, "a function's name, or #NUMBER", error)) &&
           values_take_seconds(options, OPTION_TIMEOUT, &request->timeout, error) &&
           values_take_seconds(options, OPTION_GUEST_TIME, &request->guest_time, error) &&
           (!clock || values_parse_date(clock, &request->clock) ||
            values_refuse(options, OPTION_CLOCK, "a date from 1971 to 2199, as in 2031-04-01T09:30Z",
                          error)) &&
           (!request->dependencies || access(request->dependencies, R_OK | X_OK) == 0 ||
            values_refuse(options, OPTION_DEPENDENCIES, "a folder that can be read", error)) &&
           (!request->command || strlen(request->command) <= LIMIT_COMMAND_BYTES ||
            error_refuse(error, "the command is longer than %lu KiB", LIMIT_COMMAND_BYTES / KIB)) &&
           check_variables(options, error) && check_words(&options->rest, "argument", error);
}

bool values_make_request(const struct options *options, struct run_request *request, struct error *error)
{
    return take_network(options, request, error) && values_fill_request(options, request, error) &&
           lab_check_allowed(options, request->net, error);
}

struct rule_choice values_choose_rules(const struct options *options, const char *home)
{
    const struct strings *values = options->values;

    return (struct rule_choice){home,
                                options_get(options, OPTION_STORE) ? RULES_SHARED : RULES_KEPT,
                                &values[OPTION_YARA],
                                &values[OPTION_SIGMA],
                                &values[OPTION_SILENCE],
                                &values[OPTION_WELL_KNOWN],
                                &values[OPTION_WEIGHT],
                                &values[OPTION_EXTRACTORS],
                                &values[OPTION_SURICATA],
                                false};
}
