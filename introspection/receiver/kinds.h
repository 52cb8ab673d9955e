/* What each kind of event holds, and what its members are called in events.jsonl. */
#pragma once

#include <stddef.h>

#include "introspection/wire.h"

enum part_type {
    PART_TEXT,
    PART_ARGUMENTS,
    PART_SOCKET,
    PART_REGIONS
};

/* When events.jsonl is nearly full, the lower ranks give way first. */
enum rank {
    RANK_LOOK,
    RANK_ACT,
    RANK_VITAL
};

struct kind {
    const char *name;
    enum rank rank;
    const char *numbers[WIRE_NUMBERS];
    struct {
        const char *name;
        enum part_type type;
    } parts[WIRE_PARTS];
    const char *folder; /* where its content is kept, if it has one */
};

/* NULL for a number that is no kind's. */
const struct kind *kind_describe(unsigned number);
/* The name of a bit of enum wire_flag, counted from 0; NULL past the last. */
const char *flag_name(unsigned bit);
