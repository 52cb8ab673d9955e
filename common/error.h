/* The one way to report a failure: a sentence that a user can act on. */
#pragma once

#include <stdbool.h>

struct error {
    char message[512];
    bool refused; /* the user's input is at fault, not the appliance */
    int cause;    /* the errno of error_system, or 0 */
};

#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

/* All four return false, so that a caller can return their result. */
bool error_set(struct error *error, const char *format, ...) PRINTF_LIKE(2);
/* Appends the text of errno, and leaves errno as it was. */
bool error_system(struct error *error, const char *format, ...) PRINTF_LIKE(2);
bool error_refuse(struct error *error, const char *format, ...) PRINTF_LIKE(2);
/* Puts context and a colon before the message that is already there. */
bool error_prefix(struct error *error, const char *format, ...) PRINTF_LIKE(2);

/* Where library code sends sentences about long steps. `say` may be NULL. */
struct progress {
    void (*say)(const char *sentence);
};

void progress_say(const struct progress *progress, const char *format, ...) PRINTF_LIKE(2);
