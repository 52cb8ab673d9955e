#include "introspection/agent/schedule.h"

#include <glob.h>
#include <stdio.h>
#include <string.h>

#include "common/clock.h"
#include "common/memory.h"

#define CRON_PERIOD (62 * SECOND) /* it reads its tables once a minute */
#define CRON_START (3 * SECOND)   /* from its fork to the job's exec */

static const char *const tables[] = {"/etc/crontab", "/etc/cron.d/*", "/var/spool/cron/crontabs/*"};

static void report_table(const char *path, struct outbox *outbox)
{
    FILE *table = fopen(path, "re");
    char line[1024];

    while (table && fgets(line, sizeof line, table))
        if (*line != '#' && *line != '\n')
            outbox_report(outbox, (struct wire_event){.kind = KIND_SCHEDULE}, line, strcspn(line, "\n"));
    if (table)
        fclose(table);
}

void schedule_begin(struct schedule *schedule, struct outbox *outbox)
{
    glob_t found = {0};

    *schedule = (struct schedule){0};
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        glob(tables[i], i ? GLOB_APPEND : 0, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++)
        report_table(found.gl_pathv[i], outbox);
    globfree(&found);
}

static bool is_table(const char *path, size_t length)
{
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        size_t fixed = strcspn(tables[i], "*");

        if ((tables[i][fixed] ? length > fixed : length == fixed) && memcmp(path, tables[i], fixed) == 0)
            return true;
    }
    return false;
}

/* Cron forks only to run a job, so after that there is no need to wait out the minute. */
void schedule_notice(struct schedule *schedule, const struct wire_event *event, const char *parts)
{
    bool names_first = event->kind == KIND_WRITE || event->kind == KIND_LINK || event->kind == KIND_SYMLINK;
    bool cron_forked = event->kind == KIND_FORK && event->lengths[0] == strlen("cron") &&
                       memcmp(parts, "cron", strlen("cron")) == 0;

    if (event->result == 0 &&
        (names_first ? is_table(parts, event->lengths[0])
                     : event->kind == KIND_RENAME && is_table(parts + event->lengths[0], event->lengths[1])))
        schedule->due = clock_steady() + CRON_PERIOD;
    else if (cron_forked && schedule_is_due(schedule))
        schedule->due = clock_steady() + CRON_START;
}

bool schedule_is_due(const struct schedule *schedule)
{
    return clock_steady() < schedule->due;
}
