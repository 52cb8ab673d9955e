/* A line of a cron table, as Debian's cron reads it. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <time.h>

struct cron_line {
    bool at_boot;
    uint64_t fields[5];   /* a bit for each minute, hour, day of the month, month and day of the week */
    bool needs_both_days; /* otherwise either will do */
    const char *rest;     /* what follows the times: perhaps a user, then the command */
};

/* Returns false for a comment, a variable or a mistake. */
bool cron_parse(const char *text, struct cron_line *line);
/* The first of its times that is later than `after`, in UTC; or 0 if there is none up to `latest`. */
time_t cron_next(const struct cron_line *line, time_t after, time_t latest);
