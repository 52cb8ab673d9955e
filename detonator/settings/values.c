#include "detonator/settings/values.h"

#include <ctype.h>
#include <string.h>
#include <sys/sysinfo.h>
#include <unistd.h>

#include "common/clock.h"
#include "common/limits.h"
#include "common/text.h"
#include "detonator/settings/lab.h"
#include "images/names.h"

#define MOST_WORKERS 256
#define BYTES_FOR_A_WORKER (1024 * MIB)
#define LAST_YEAR 2199 /* the kernel refuses dates not long after this */

bool values_parse_seconds(const char *text, int64_t *duration)
{
    char *end;
    double seconds = strtod(text, &end);

    if (text[strspn(text, "0123456789.")] || *end || seconds < 0.001 || seconds > LIMIT_RUN_SECONDS)
        return false;
    *duration = (int64_t)(seconds * (double)SECOND + 0.5);
    return true;
}

/* Moves past the format if the text starts with it. */
static bool take_fields(const char **text, const char *format, struct tm *fields)
{
    struct tm changed = *fields;
    const char *rest = strptime(*text, format, &changed);

    if (rest) {
        *text = rest;
        *fields = changed;
    }
    return rest != NULL;
}

bool values_parse_date(const char *text, int64_t *date)
{
    struct tm fields = {0};

    if (!take_fields(&text, "%Y-%m-%d", &fields))
        return false;
    if (take_fields(&text, "T%H:%M", &fields) || take_fields(&text, " %H:%M", &fields)) {
        if (take_fields(&text, ":%S", &fields) && *text == '.' && isdigit((unsigned char)text[1]))
            text += 1 + strspn(text + 1, "0123456789");
        take_fields(&text, "%z", &fields);
    }

    struct tm given = fields;
    time_t seconds = timegm(&fields) - given.tm_gmtoff;

    /* timegm turns the 31st of a short month into the next month's first day. */
    if (*text || fields.tm_mday != given.tm_mday || given.tm_year <= 70 || given.tm_year > LAST_YEAR - 1900)
        return false;
    *date = seconds * SECOND;
    return true;
}

bool values_refuse_one(const struct options *options, enum option_id id, size_t index, const char *wanted,
                       struct error *error)
{
    bool given = index < options->values[id].count;

    return error_refuse(error, "%s is \"%.200s\", but must be %s",
                        given ? options->origins[id].items[index] : option_describe(id)->name,
                        given ? options->values[id].items[index] : options_get(options, id), wanted);
}

bool values_refuse(const struct options *options, enum option_id id, const char *wanted, struct error *error)
{
    return values_refuse_one(options, id, 0, wanted, error);
}

bool values_choose(const struct options *options, enum option_id id, const char *const *choices,
                   const char *wanted, const char **choice, struct error *error)
{
    for (; *choices; choices++) {
        *choice = *choices;
        if (strcasecmp(options_get(options, id), *choices) == 0)
            return true;
    }
    return values_refuse(options, id, wanted, error);
}

bool values_take_seconds(const struct options *options, enum option_id id, int64_t *duration,
                         struct error *error)
{
    char wanted[64];

    snprintf(wanted, sizeof wanted, "a number of seconds above 0 and up to %d", LIMIT_RUN_SECONDS);
    return values_parse_seconds(options_get(options, id), duration) ||
           values_refuse(options, id, wanted, error);
}

bool values_take_count(const struct options *options, enum option_id id, unsigned most, unsigned *count,
                       struct error *error)
{
    const char *text = options_get(options, id);
    unsigned long number = strtoul(text, NULL, 10);
    char wanted[64];

    snprintf(wanted, sizeof wanted, "a whole number from 1 to %u", most);
    *count = (unsigned)number;
    return (!text[strspn(text, "0123456789")] && number >= 1 && number <= most) ||
           values_refuse(options, id, wanted, error);
}

bool values_parse_size(const char *text, int64_t *bytes)
{
    static const char units[] = "kmgt";
    char *unit;
    double number = strtod(text, &unit);

    if (unit == text || (size_t)(unit - text) != strspn(text, "0123456789."))
        return false;
    unit += strspn(unit, " \t");

    const char *power = *unit ? strchr(units, tolower((unsigned char)*unit)) : NULL;

    number *= power ? (double)(INT64_C(1) << 10 * (power - units + 1)) : 1;
    unit += power != NULL;
    if (number > (double)(INT64_MAX / 4) || (*unit && !text_fits_any(unit, power ? "b ib" : "b")))
        return false;
    *bytes = (int64_t)number;
    return true;
}

bool values_take_size(const struct options *options, enum option_id id, int64_t *bytes, struct error *error)
{
    return !options_get(options, id) || values_parse_size(options_get(options, id), bytes) ||
           values_refuse(options, id, "a size, as in 500M or 20G", error);
}

bool values_take_workers(const struct options *options, unsigned *workers, struct error *error)
{
    size_t by_memory = (size_t)get_phys_pages() * (size_t)getpagesize() / BYTES_FOR_A_WORKER;

    *workers = (unsigned)get_nprocs() < by_memory ? (unsigned)get_nprocs()
               : by_memory                        ? (unsigned)by_memory
                                                  : 1;
    return !options_get(options, OPTION_WORKERS) ||
           values_take_count(options, OPTION_WORKERS, MOST_WORKERS, workers, error);
}

bool values_parse_switch(const char *text, bool *on)
{
    *on = text_fits_any(text, "yes true on 1");
    return *on || text_fits_any(text, "no false off 0");
}

bool values_take_switch(const struct options *options, enum option_id id, bool *on, struct error *error)
{
    return values_parse_switch(options_get(options, id), on) ||
           values_refuse(options, id, "yes or no", error);
}

/* A responses file in the configuration is for the runs that can use it. One that was asked for must be used.
 */
static bool take_network(const struct options *options, struct run_request *request, struct error *error)
{
    request->net = net_mode_find(options_get(options, OPTION_NET));
    if (request->net == NET_MODES)
        return values_refuse(options, OPTION_NET, option_describe(OPTION_NET)->help, error);
    if (options_is_flag(options, OPTION_RESPONSES) && request->net != NET_SIMULATED)
        return error_refuse(error, "--responses is for the simulated mode, and this run is %s",
                            net_mode_name(request->net));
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
    request->trigger_boot = request->trigger_login = false;
    for (size_t i = 0; i < words.count; i++) {
        request->trigger_boot |= text_fits(words.items[i], "boot");
        request->trigger_login |= text_fits(words.items[i], "login");
        known &= text_fits_any(words.items[i], words.count == 1 ? "boot login none" : "boot login");
    }
    known &= words.count > 0;
    strings_free(&words);
    return known || values_refuse(options, OPTION_TRIGGER, "boot, login, both with a comma, or none", error);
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
    request->input = options_get(options, OPTION_STDIN);
    request->image = values_main_image(options);
    request->export = options_get(options, OPTION_EXPORT);
    request->arguments = options->rest;
    request->variables = options->values[OPTION_ENV];
    request->companions = options->values[OPTION_WITH];
    request->passwords = options->values[OPTION_PASSWORD];
    request->entries = options->values[OPTION_ENTRY];
    request->awaits_persistence = !options->values[OPTION_GUEST_TIME].count;
    return take_triggers(options, request, error) &&
           values_take_switch(options, OPTION_REAL_TIME, &request->real_time, error) &&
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
                                false};
}
