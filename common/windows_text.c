#include "common/windows_text.h"

#include <string.h>

#include "common/text.h"
#include "common/windows.h"

char *windows_path_of(const char *path)
{
    static const char *const drives[] = {WINDOWS_DRIVE,
                                         WINDOWS_PREFIX "/dosdevices/c:", WINDOWS_PREFIX "/drive_c"};

    for (size_t i = 0; i < COUNT_OF(drives); i++) {
        if (!text_starts_with(path, drives[i]) || !strchr("/", path[strlen(drives[i])]))
            continue;

        const char *rest = path + strlen(drives[i]);
        char *name = xasprintf("C:%s", *rest ? rest : "/");

        for (char *slash = name; (slash = strchr(slash, '/'));)
            *slash = '\\';
        return name;
    }
    return NULL;
}

static void add_backslashes(struct buffer *text, size_t count)
{
    while (count--)
        buffer_add_text(text, "\\");
}

/* Backslashes stand for themselves, except before a quote. */
void windows_quote(struct buffer *line, const char *argument)
{
    if (*argument && !strpbrk(argument, " \t\"")) {
        buffer_add_text(line, argument);
        return;
    }
    buffer_add_text(line, "\"");
    for (size_t run; *argument; argument += run + (argument[run] != '\0')) {
        run = strspn(argument, "\\");
        add_backslashes(line, argument[run] == '"' ? 2 * run + 1 : argument[run] ? run : 2 * run);
        buffer_add(line, argument + run, argument[run] != '\0');
    }
    buffer_add_text(line, "\"");
}

/* Returns where the argument ends. In the program's name, a backslash escapes nothing. */
static const char *take_argument(struct buffer *argument, const char *line, bool is_program)
{
    for (bool quoted = false; *line && (quoted || !strchr(" \t", *line)); line++) {
        size_t run = is_program ? 0 : strspn(line, "\\");

        add_backslashes(argument, line[run] == '"' ? run / 2 : run);
        line += run;
        if (run && *line != '"')
            line--;
        else if (*line != '"' || run % 2)
            buffer_add(argument, line, 1);
        else if (quoted && line[1] == '"' && !is_program)
            buffer_add(argument, ++line, 1);
        else
            quoted = !quoted;
    }
    return line;
}

void windows_split(struct strings *arguments, const char *line)
{
    for (bool is_program = true; *(line += strspn(line, " \t")); is_program = false) {
        struct buffer argument = {0};

        line = take_argument(&argument, line, is_program);
        strings_add(arguments, "%s", buffer_text(&argument));
        buffer_free(&argument);
    }
}
