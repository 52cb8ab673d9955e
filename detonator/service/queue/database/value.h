/* A text or a number, for a statement of the database or a line of the log. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct value {
    const char *text; /* NULL is null */
    int64_t number;
    bool is_number;
};

#define TEXT(given) ((struct value){.text = (given)})
#define NUMBER(given) ((struct value){.number = (given), .is_number = true})
