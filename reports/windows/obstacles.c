#include "reports/windows/obstacles.h"

#include "common/limits.h"
#include "common/text.h"
#include "common/windows.h"

#include <stdlib.h>
#include <string.h>

#define HEX "0123456789abcdef"
#define MOST_OBSTACLES 10
#define MESSAGE_BYTES 500
#define MISSING_LIBRARY "a library that it needs is not in Wine: "

/* Wine lacks these, and a program does the same without them. */
#define HARMLESS_GAPS                                                                                        \
    "fixme:heap:* fixme:font:* fixme:uxtheme:* fixme:dwmapi:* fixme:imm:* fixme:nls:* fixme:*:Etw* "         \
    "fixme:*:SetProcessDEPPolicy* fixme:*:SetProcessShutdownParameters* fixme:*:WerSetFlags* "               \
    "fixme:*:AppPolicyGet* fixme:*:SetThreadStackGuarantee* fixme:*SYSTEM_PERFORMANCE_INFORMATION* "         \
    "fixme:*:set_host_properties* fixme:*:NtLockFile* fixme:*:Host_Quit* fixme:*:JScript_SetScriptState*"

/* The name that a clause gives is what follows `before` in the message, up to one of `stops`. */
static const struct complaint {
    const char *pattern, *before, *stops, *clause;
} complaints[] = {
    {"err:module:import_dll Library *not found*", "Library ", " ", MISSING_LIBRARY},
    {"wine: *unimplemented function *", "function ", " ,", "it called a function that Wine lacks: "},
    {"wine: Unhandled *", "Unhandled ", ",(", "it crashed, which it may not do on Windows: "},
    {"err:mscoree:*", "", "e", "it needs .NET, which the guest lacks"},
    {"err:msi:*Execution halted*", "action ", "", "its installation stopped at "},
    {"err:ole:*class {*not registered*", "class ", " ", "it asked for a COM class that Wine lacks: "},
    {"err:ole:*couldn't open key*", "key ", "", "it asked for a COM class that Wine lacks: "},
    {"fixme:*:wmain*", "", "f", NULL},
    {"fixme:*", "fixme:", " ", "it used something that Wine does only in part: "},
};

static void add_obstacle(json_object *obstacles, char *clause)
{
    if (json_count(obstacles) < MOST_OBSTACLES)
        json_include_text(obstacles, clause);
    free(clause);
}

/* The installer looks for .NET whether or not a package needs it. */
static void weigh(json_object *obstacles, const char *message, bool is_installer)
{
    const struct complaint *complaint = complaints;

    while (complaint < complaints + COUNT_OF(complaints) && !text_fits(message, complaint->pattern))
        complaint++;
    if (complaint == complaints + COUNT_OF(complaints) || !complaint->clause ||
        text_fits_any(message, HARMLESS_GAPS) || (is_installer && text_fits(message, "err:mscoree:*")))
        return;

    const char *found = strcasestr(message, complaint->before),
               *name = found ? found + strlen(complaint->before) : "";
    size_t length = strcspn(name, complaint->stops);

    add_obstacle(obstacles, xasprintf("%s%.*s", complaint->clause,
                                      (int)(length - (length && name[length - 1] == ' ')), name));
}

/* Wine starts a line with the numbers of the process and the thread, even in the middle of the sample's own.
 */
static const char *find_message(const char *line, const char **text)
{
    for (const char *at = line; (at = strchr(at, ':')); at++) {
        *text = at + strlen(":0000:");
        if (at - line >= 4 && strspn(at - 4, HEX) == 4 && strspn(at + 1, HEX) == 4 && at[5] == ':' &&
            (text_starts_with(*text, "fixme:") || text_starts_with(*text, "err:")))
            return at - 4;
    }
    *text = line;
    return text_starts_with(line, "wine: ") || text_starts_with(line, WINDOWS_CANNOT_START) ? line : NULL;
}

static void sort_lines(struct buffer *stream, json_object *messages, json_object *obstacles,
                       bool is_installer)
{
    struct buffer own = {0};

    for (struct cursor rest = buffer_cursor(stream); rest.left;) {
        const uint8_t *end = memchr(rest.data, '\n', rest.left);
        size_t length = end ? (size_t)(end - rest.data) + 1 : rest.left;
        const uint8_t *bytes = cursor_take(&rest, length);
        char *line = xasprintf("%.*s", (int)(length - (end != NULL)), bytes);
        const char *text, *start = find_message(line, &text);

        buffer_add(&own, bytes, start ? (size_t)(start - line) : length);
        if (start) {
            json_object *message = json_bytes(text, text_prefix_length(text, MESSAGE_BYTES));

            weigh(obstacles, json_as_text(message), is_installer);
            if (json_count(messages) < LIMIT_REPORT_ITEMS)
                json_include_text(messages, json_as_text(message));
            json_object_put(message);
        }
        free(line);
    }
    buffer_free(stream);
    *stream = own;
}

void obstacles_find(struct behaviour *behaviour)
{
    json_object *obstacles = json_set(behaviour->windows, "obstacles", json_object_new_array());
    json_object *services = json_member(behaviour->windows, "services"),
                *windows = json_member(behaviour->windows, "windows");

    for (size_t i = 0; i < json_count(behaviour->processes); i++) {
        const char *program = json_text(json_at(behaviour->processes, i), "exe");

        if (text_fits(program, "C:\\windows\\*") &&
            text_fits_any(path_name(program), WINDOWS_HOLLOW_PROGRAMS))
            add_obstacle(obstacles,
                         xasprintf("it started %s, which does nothing in Wine", path_name(program)));
    }
    for (size_t i = 0; i < json_count(services); i++)
        if (json_flag(json_at(services, i), "driver"))
            add_obstacle(obstacles,
                         xstrdup("it installed a driver, and Wine has no Windows kernel to load it into"));
    for (size_t i = 0; i < json_count(windows); i++) {
        json_object *owner =
            json_at(behaviour->processes, (size_t)json_int(json_at(windows, i), "process") - 1);

        if (!json_member(owner, "exit") && !json_member(owner, "signal"))
            add_obstacle(obstacles, xstrdup("it showed a window, and nobody answered"));
    }
    sort_lines(&behaviour->output[1], json_set(behaviour->windows, "messages", json_object_new_array()),
               obstacles, text_fits(json_text(json_at(behaviour->processes, 0), "exe"), "*\\msiexec.exe"));
}

char *obstacles_explain_start(const struct behaviour *behaviour)
{
    json_object *messages = json_member(behaviour->windows, "messages");
    const char *first = json_as_text(json_at(json_member(behaviour->windows, "obstacles"), 0));
    bool acted = json_count(behaviour->registry) || json_count(behaviour->dropped) ||
                 json_count(behaviour->processes) > 1;

    for (size_t i = 0; !acted && i < json_count(messages); i++) {
        const char *message = json_as_text(json_at(messages, i));

        if (text_starts_with(message, WINDOWS_CANNOT_START))
            return xasprintf("Wine could not start it (Windows error %lu)",
                             strtoul(message + strlen(WINDOWS_CANNOT_START), NULL, 10));
        if (text_fits(message, "err:module:*Importing dlls for *failed*") &&
            text_starts_with(first, MISSING_LIBRARY))
            return xstrdup(first);
    }
    return NULL;
}
