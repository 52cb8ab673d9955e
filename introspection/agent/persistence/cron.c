#include "introspection/agent/persistence/cron.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "common/memory.h"

#define BLANKS " \t"

enum {
    MINUTE,
    HOUR,
    DAY,
    MONTH,
    WEEKDAY
};

static const struct field {
    long least, most;
    const char *names; /* three letters for each value */
} fields[] = {{0, 59, ""},
              {0, 23, ""},
              {1, 31, ""},
              {1, 12, "janfebmaraprmayjunjulaugsepoctnovdec"},
              {0, 7, "sunmontuewedthufrisat"}};

/* Returns -1 unless a number or a name is next. */
static long take_value(const char **text, const struct field *field)
{
    char *end;

    for (size_t i = 0; field->names[i]; i += 3) {
        if (strncasecmp(*text, field->names + i, 3) == 0) {
            while (isalpha((unsigned char)**text))
                ++*text;
            return field->least + (long)i / 3;
        }
    }

    long value = strtol(*text, &end, 10);
    bool found = isdigit((unsigned char)**text);

    *text = found ? end : *text;
    return found ? value : -1;
}

static bool take_mark(const char **text, char mark)
{
    return **text == mark && ++*text;
}

static bool take_field(const char **text, const struct field *field, uint64_t *bits)
{
    do {
        bool any = take_mark(text, '*');
        long first = any ? field->least : take_value(text, field);
        long last = any ? field->most : take_mark(text, '-') ? take_value(text, field) : first;
        long step = take_mark(text, '/') ? take_value(text, &fields[MINUTE]) : 1;

        if (first < 0 || first < field->least || last < first || last > field->most || step < 1 ||
            step > INT16_MAX)
            return false;
        for (long value = first; value <= last; value += step)
            *bits |= UINT64_C(1) << value;
    } while (take_mark(text, ','));
    return strspn(*text, BLANKS) > 0;
}

static bool take_times(const char **text, struct cron_line *line)
{
    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        line->needs_both_days |= (i == DAY || i == WEEKDAY) && **text == '*';
        if (!take_field(text, &fields[i], &line->fields[i]))
            return false;
        *text += strspn(*text, BLANKS);
    }
    line->fields[WEEKDAY] |= line->fields[WEEKDAY] >> 7;
    return true;
}

bool cron_parse(const char *text, struct cron_line *line)
{
    static const char *const words[][2] = {{"@reboot", NULL},         {"@hourly", "0 * * * * "},
                                           {"@daily", "0 0 * * * "},  {"@midnight", "0 0 * * * "},
                                           {"@weekly", "0 0 * * 0 "}, {"@monthly", "0 0 1 * * "},
                                           {"@yearly", "0 0 1 1 * "}, {"@annually", "0 0 1 1 * "}};

    text += strspn(text, BLANKS);
    *line = (struct cron_line){0};
    for (size_t i = 0, length = strcspn(text, BLANKS); i < COUNT_OF(words); i++) {
        if (length == strlen(words[i][0]) && strncmp(text, words[i][0], length) == 0) {
            const char *times = words[i][1];

            line->rest = text + length + strspn(text + length, BLANKS);
            line->at_boot = !times;
            return !times || take_times(&times, line);
        }
    }

    bool ok = take_times(&text, line);

    line->rest = text;
    return ok;
}

static bool has(const struct cron_line *line, size_t field, int value)
{
    return line->fields[field] >> value & 1;
}

time_t cron_next(const struct cron_line *line, time_t after, time_t latest)
{
    struct tm date;

    for (time_t minute = after / 60 * 60 + 60; minute <= latest && gmtime_r(&minute, &date); minute += 60) {
        bool day = has(line, DAY, date.tm_mday), weekday = has(line, WEEKDAY, date.tm_wday);

        if (has(line, MINUTE, date.tm_min) && has(line, HOUR, date.tm_hour) &&
            has(line, MONTH, date.tm_mon + 1) && (line->needs_both_days ? day && weekday : day || weekday))
            return minute;
    }
    return 0;
}
