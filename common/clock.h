/* Time as signed nanoseconds. */
#pragma once

#include <stdint.h>
#include <time.h>

#define MILLISECOND INT64_C(1000000)
#define SECOND (1000 * MILLISECOND)

static inline int64_t clock_read(clockid_t clock)
{
    struct timespec now;

    clock_gettime(clock, &now);
    return now.tv_sec * SECOND + now.tv_nsec;
}

static inline int64_t clock_steady(void)
{
    return clock_read(CLOCK_MONOTONIC);
}

/* The time-out for poll that ends at a time of clock_steady. */
static inline int clock_milliseconds_until(int64_t deadline)
{
    int64_t left = (deadline - clock_steady() + MILLISECOND - 1) / MILLISECOND;

    return left < 0 ? 0 : left > INT32_MAX ? INT32_MAX : (int)left;
}
