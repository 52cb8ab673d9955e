/* cmocka, and seeded randomness for the property tests. TEST_SEED in the environment picks another seed. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "common/io.h"

struct dice {
    uint64_t state;
};

static inline struct dice dice_make(void)
{
    const char *seed = getenv("TEST_SEED");

    return (struct dice){seed ? strtoull(seed, NULL, 10) : 1};
}

/* A number below `sides`, from the high half of a linear congruential generator. */
static inline uint32_t roll(struct dice *dice, size_t sides)
{
    dice->state = dice->state * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)((dice->state >> 32) % sides);
}

/* A copy with a few bytes changed, and sometimes cut short, in a block of exactly its size for ASan. */
static inline struct cursor damage(struct dice *dice, const void *bytes, size_t length)
{
    size_t kept = roll(dice, 4) ? length : 1 + roll(dice, length);
    uint8_t *copy = memcpy(xcalloc(kept, 1), bytes, kept);

    for (unsigned count = roll(dice, 4); count; count--)
        copy[roll(dice, kept)] = (uint8_t)(roll(dice, 2) ? roll(dice, 256) : copy[roll(dice, kept)]);
    return (struct cursor){copy, kept};
}

static inline struct cursor cursor_of(const char *text)
{
    return (struct cursor){(const uint8_t *)text, strlen(text)};
}

static inline void assert_contains(const char *text, const char *part)
{
    if (!strstr(text, part))
        fail_msg("\"%s\" is not in \"%s\"", part, text);
}

/* cmocka fixtures: the state is the path of a new folder. */
static inline int make_scratch(void **state)
{
    *state = mkdtemp(xstrdup("/tmp/detonator-test-XXXXXX"));
    return *state ? 0 : -1;
}

static inline int remove_scratch(void **state)
{
    struct error error;
    bool ok = remove_tree(*state, &error);

    free(*state);
    return ok ? 0 : -1;
}

#define TEST_WITH_SCRATCH(test) cmocka_unit_test_setup_teardown(test, make_scratch, remove_scratch)
