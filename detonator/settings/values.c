#include "detonator/settings/values.h"

#include <ctype.h>
#include <string.h>
#include <sys/sysinfo.h>
#include <unistd.h>

#include "common/clock.h"
#include "common/limits.h"
#include "common/text.h"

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
