#include "detonator/intake/script.h"

#include <regex.h>
#include <string.h>

#include "common/limits.h"
#include "common/text.h"

#define EXAMINED_BYTES (16 * KIB)

/* libmagic calls most short scripts plain text, so a language is also known by a line that only it has. */
static const struct language {
    const char *interpreter, *mime_type, *telling_line;
} languages[] = {
    {"/usr/bin/perl", "text/x-perl", "^(use [A-Za-z:]+.*;|my [$@%(].*;)"},
    {"/usr/bin/python3", "text/x-script.python",
     "^(import [a-z_]|from [a-z_.]+ import |def .*\\):|print\\()"},
    {"/bin/bash", "text/x-shellscript", "."},
};

static bool starts_with(struct cursor file, const char *prefix)
{
    return file.left >= strlen(prefix) && memcmp(file.data, prefix, strlen(prefix)) == 0;
}

static bool has_line(struct cursor file, const char *pattern)
{
    char *start =
        xasprintf("%.*s", (int)(file.left < EXAMINED_BYTES ? file.left : EXAMINED_BYTES), file.data);
    regex_t compiled;

    if (regcomp(&compiled, pattern, REG_EXTENDED | REG_NEWLINE | REG_NOSUB) != 0)
        abort();

    bool found = regexec(&compiled, start, 0, NULL, 0) == 0;

    regfree(&compiled);
    free(start);
    return found;
}

static const char *choose_interpreter(struct cursor file, const char *mime_type)
{
    for (size_t i = 0; i < COUNT_OF(languages); i++)
        if (strcmp(mime_type, languages[i].mime_type) == 0 ||
            (strcmp(mime_type, "text/plain") == 0 && has_line(file, languages[i].telling_line)))
            return languages[i].interpreter;
    return NULL;
}

/* Only the first line decides, since a script may carry a binary payload with any bytes in it. */
static bool has_windows_lines(struct cursor file)
{
    const uint8_t *end = memchr(file.data, '\n', file.left);

    return end && end > file.data && end[-1] == '\r';
}

static void add_with_unix_lines(struct buffer *content, struct cursor file)
{
    for (const uint8_t *end; (end = memmem(file.data, file.left, "\r\n", 2)); cursor_take(&file, 1)) {
        size_t length = (size_t)(end - file.data);

        buffer_add(content, cursor_take(&file, length), length);
    }
    buffer_add(content, file.data, file.left);
}

void script_adapt(struct cursor file, const char *mime_type, struct adaptation *adaptation)
{
    bool marked = starts_with(file, TEXT_BYTE_ORDER_MARK);

    if (marked)
        cursor_take(&file, strlen(TEXT_BYTE_ORDER_MARK));
    if (!starts_with(file, "#!")) {
        adaptation->interpreter = choose_interpreter(file, mime_type);
        if (!adaptation->interpreter)
            return;
        strings_add(&adaptation->notes, "It has no #! line, so it was given to %s.", adaptation->interpreter);
    }
    if (marked)
        strings_add(&adaptation->notes, "Its byte order mark was removed.");
    if (has_windows_lines(file)) {
        strings_add(&adaptation->notes, "Its CRLF line ends were changed to LF.");
        add_with_unix_lines(&adaptation->content, file);
    } else if (marked) {
        buffer_add(&adaptation->content, file.data, file.left);
    }
}

void adaptation_free(struct adaptation *adaptation)
{
    buffer_free(&adaptation->content);
    strings_free(&adaptation->notes);
}
