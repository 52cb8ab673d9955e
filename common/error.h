/* The one way to report a failure: a sentence that a user can act on. */
#pragma once

#include <stdbool.h>

/* Callers decide by the code, never by the sentence. */
enum error_code {
    ERROR_FAILED,      /* the appliance or its host is at fault */
    ERROR_REFUSED,     /* the user's input is at fault */
    ERROR_UNSUPPORTED, /* the input is valid, but uses something that we do not implement */
    ERROR_FIREWALL     /* the kernel did not take the nftables rules */
};

struct error {
    char message[512];
    enum error_code code;
    int cause; /* the errno of error_system, or 0 */
};

#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

/* All five return false, so that a caller can return their result. */
#define error_set(error, ...) error_with_code(error, ERROR_FAILED, __VA_ARGS__)
/* Appends the text of errno, and leaves errno as it was. */
bool error_system(struct error *error, const char *format, ...) PRINTF_LIKE(2);
#define error_refuse(error, ...) error_with_code(error, ERROR_REFUSED, __VA_ARGS__)
bool error_with_code(struct error *error, enum error_code code, const char *format, ...) PRINTF_LIKE(3);
/* Puts context and a colon before the message that is already there. */
bool error_prefix(struct error *error, const char *format, ...) PRINTF_LIKE(2);

/* Where library code sends sentences about long steps. `say` may be NULL. */
struct progress {
    void (*say)(const char *sentence);
};

void progress_say(const struct progress *progress, const char *format, ...) PRINTF_LIKE(2);
