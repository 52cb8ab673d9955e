/* Dates as the API, the log and the webhooks write them. */
#pragma once

#include <stdio.h>

#include "common/clock.h"

#define DAY (24 * 3600 * SECOND)

struct date_text {
    char text[40];
};

/* As in 2031-04-01T09:30:00.250Z, from nanoseconds since 1970. */
static inline struct date_text date_text(int64_t date)
{
    struct date_text result;
    struct tm fields;
    size_t length = strftime(result.text, sizeof result.text, "%Y-%m-%dT%H:%M:%S",
                             gmtime_r(&(time_t){date / SECOND}, &fields));

    snprintf(result.text + length, sizeof result.text - length, ".%03dZ", (int)(date % SECOND / MILLISECOND));
    return result;
}

static inline int64_t date_now(void)
{
    return clock_read(CLOCK_REALTIME);
}
