#include "introspection/agent/persistence/task.h"

#include <string.h>

#include "common/memory.h"
#include "common/text.h"

#define DAY 86400L
#define LONGEST_PERIOD (1000 * DAY)

/* Adds the text of the first such element. */
static void add_element(struct buffer *text, const char *xml, const char *opening)
{
    static const char *const entities[][2] = {
        {"&amp;", "&"}, {"&lt;", "<"}, {"&gt;", ">"}, {"&quot;", "\""}, {"&apos;", "'"}};
    const char *at = strstr(xml, opening);

    for (at = at ? at + strlen(opening) : ""; *at && *at != '<';) {
        size_t i = 0;

        while (i < COUNT_OF(entities) && !text_starts_with(at, entities[i][0]))
            i++;
        buffer_add(text, i < COUNT_OF(entities) ? entities[i][1] : at, 1);
        at += i < COUNT_OF(entities) ? strlen(entities[i][0]) : 1;
    }
}

/* As in "PT1H30M". */
static long read_period(const char *xml, const char *opening)
{
    static const char units[] = "DHMS";
    static const long seconds[] = {DAY, 3600, 60, 1};
    const char *at = strstr(xml, opening), *unit;
    long sum = 0;

    for (at = at ? at + strlen(opening) : ""; *(at += strspn(at, "PT")) && *at != '<'; at++) {
        unsigned long count = strtoul(at, (char **)&at, 10);

        if (!*at || !(unit = strchr(units, *at)) || count > LONGEST_PERIOD || sum > LONGEST_PERIOD)
            return 0;
        sum += (long)count * seconds[unit - units];
    }
    return sum;
}

static time_t first_firing(const char *xml, time_t written)
{
    const char *boundary = strstr(xml, "<StartBoundary>");
    long period = read_period(xml, "<Interval>") ?: strstr(xml, "<CalendarTrigger") ? DAY : 0;
    struct tm fields = {0};

    if (strstr(xml, "<RegistrationTrigger"))
        return written + 1 + read_period(xml, "<Delay>");
    if (!boundary || !strptime(boundary + strlen("<StartBoundary>"), "%Y-%m-%dT%H:%M:%S", &fields))
        return 0;

    time_t start = timegm(&fields);

    return start > written ? start : period ? start + ((written - start) / period + 1) * period : 0;
}

struct task task_parse(struct cursor file, time_t written)
{
    struct buffer bytes = {0}, program = {0}, arguments = {0};

    buffer_add(&bytes, file.data, file.left);
    text_convert_utf16(&bytes);

    const char *xml = buffer_text(&bytes);
    struct task task = {NULL, first_firing(xml, written), strstr(xml, "<BootTrigger"), false};

    FOR_EACH_WORD (trigger, "<LogonTrigger", "<IdleTrigger", "<EventTrigger", "<SessionStateChangeTrigger")
        task.at_login |= strstr(xml, trigger) != NULL;
    add_element(&program, xml, "<Command>");
    add_element(&arguments, xml, "<Arguments>");

    const char *quote = strchr(buffer_text(&program), ' ') && *program.data != '"' ? "\"" : "";

    if (program.length)
        task.command = xasprintf("%s%s%s%s%s", quote, program.data, quote, arguments.length ? " " : "",
                                 buffer_text(&arguments));
    buffer_free(&arguments);
    buffer_free(&program);
    buffer_free(&bytes);
    return task;
}
