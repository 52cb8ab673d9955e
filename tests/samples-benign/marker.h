/* For a sample that changes or floods a system. */
#pragma once

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static inline void exit_unless_in_test_guest(void)
{
    const char *marker = getenv("SAMPLE_IN_TEST_GUEST");

    if (!marker || strcmp(marker, "1") != 0)
        exit(99);
}

/* Ends the sample, naming the call, if its result is negative. */
#define MUST(call) must((long)(call), #call)

static inline long must(long result, const char *call)
{
    if (result < 0) {
        perror(call);
        exit(1);
    }
    return result;
}
