#include "detonator/cli/terminal.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "common/text.h"

void terminal_line(FILE *stream, const char *format, ...)
{
    struct buffer line = {0};
    va_list arguments;
    char *text;

    va_start(arguments, format);
    if (vasprintf(&text, format, arguments) < 0)
        abort();
    va_end(arguments);
    text_for_terminal(&line, text);
    fprintf(stream, "%s\n", buffer_text(&line));
    buffer_free(&line);
    free(text);
}

void terminal_lines(FILE *stream, const char *text)
{
    for (size_t length; *text; text += length + (text[length] == '\n')) {
        length = strcspn(text, "\n");
        terminal_line(stream, "%.*s", (int)length, text);
    }
}

void terminal_say(const char *sentence)
{
    terminal_line(stderr, "detonator: %s", sentence);
}
