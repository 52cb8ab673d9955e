#include "common/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

__attribute__((format(printf, 3, 0))) static void compose(struct error *error, const char *cause,
                                                          const char *format, va_list arguments)
{
    vsnprintf(error->message, sizeof error->message, format, arguments);
    if (cause) {
        size_t used = strlen(error->message);

        snprintf(error->message + used, sizeof error->message - used, ": %s", cause);
    }
    error->code = ERROR_FAILED;
    error->cause = 0;
}

bool error_system(struct error *error, const char *format, ...)
{
    int cause = errno;
    va_list arguments;

    va_start(arguments, format);
    compose(error, strerror(cause), format, arguments);
    va_end(arguments);
    errno = error->cause = cause;
    return false;
}

bool error_with_code(struct error *error, enum error_code code, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    compose(error, NULL, format, arguments);
    va_end(arguments);
    error->code = code;
    return false;
}

bool error_prefix(struct error *error, const char *format, ...)
{
    struct error cause = *error;
    va_list arguments;

    va_start(arguments, format);
    compose(error, cause.message, format, arguments);
    va_end(arguments);
    error->code = cause.code;
    error->cause = cause.cause;
    return false;
}

void progress_say(const struct progress *progress, const char *format, ...)
{
    char sentence[1024];
    va_list arguments;

    if (!progress->say)
        return;
    va_start(arguments, format);
    vsnprintf(sentence, sizeof sentence, format, arguments);
    va_end(arguments);
    progress->say(sentence);
}
