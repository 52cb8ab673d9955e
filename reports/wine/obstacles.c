/* Where Wine fell short of Windows, so that the sample may not have shown all that it does. */
#include "reports/wine/inside.h"

#include "common/limits.h"
#include "common/text.h"
#include "common/windows.h"
#include "reports/tables/tables.h"

#include <stdlib.h>
#include <string.h>

#define HEX "0123456789abcdef"
#define MOST_OBSTACLES 10
#define MESSAGE_BYTES 500
#define START_HAS_FAILED "Application could not be started, or no application associated"
#define MISSING_LIBRARY "a library that it needs is not in Wine: "

#define HOLLOW_IN_WINE_8                                                                                     \
    "powershell.exe pwsh.exe mshta.exe certutil.exe bitsadmin.exe vssadmin.exe wbadmin.exe bcdedit.exe "     \
    "wevtutil.exe netsh.exe curl.exe nltest.exe cipher.exe at.exe icacls.exe cacls.exe takeown.exe "         \
    "shutdown.exe dism.exe subst.exe forfiles.exe cmstp.exe auditpol.exe"
#define UNRUN_BY_WINE_8 "*.ps1 *.hta *.wsf *.vbe *.jse *.chm"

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
    {"err:msvcrt:_wassert*", "", "e", "Wine failed on something that it does"},
    {"fixme:*:wmain*", "", "f", NULL},
    {"fixme:*", "fixme:", " ", "it used something that Wine does only in part: "},
};

static void add_obstacle(struct model *model, const char *clause)
{
    list_include(model->arena, &model->windows.obstacles, clause, MOST_OBSTACLES);
}

/* The installer looks for .NET whether or not a package needs it. */
static void weigh(struct model *model, const char *message)
{
    bool is_installer = text_fits(model_first_process(model)->program.exe, "*\\msiexec.exe");
    const struct complaint *complaint = complaints;

    while (complaint < complaints + COUNT_OF(complaints) && !text_fits(message, complaint->pattern))
        complaint++;
    if (complaint == complaints + COUNT_OF(complaints) || !complaint->clause ||
        table_lists(&harmless_gaps_txt, message) || (is_installer && text_fits(message, "err:mscoree:*")))
        return;

    const char *found = strcasestr(message, complaint->before),
               *name = found ? found + strlen(complaint->before) : "";
    size_t length = strcspn(name, complaint->stops);

    add_obstacle(model, arena_printf(model->arena, "%s%.*s", complaint->clause,
                                     (int)(length - (length && name[length - 1] == ' ')), name));
}

static void take_message(struct model *model, const char *message)
{
    weigh(model, message);
    list_include(model->arena, &model->windows.messages, message, LIMIT_REPORT_ITEMS);
}

static void add_hollow_program(struct model *model, const struct process *process)
{
    add_obstacle(model, arena_printf(model->arena, "it started %s, which does nothing in Wine",
                                     path_name(process->program.exe)));
}

void obstacles_take(const struct act *act)
{
    const char *whole = act->event->name,
               *text = arena_take(act->arena, g_strndup(whole, text_prefix_length(whole, MESSAGE_BYTES)));

    if (text_is(act->event->op, "gap"))
        add_obstacle(act->model, text);
    else if (!table_lists(&harmless_gaps_txt, text))
        take_message(act->model, text);
    if (text_fits(text, "fixme:*:wmain*stub*"))
        add_hollow_program(act->model, act->process);
}

/* Wine starts a line with the process and thread numbers, even in the middle of the sample's own. */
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

static void sort_lines(struct model *model, struct buffer *stream)
{
    struct buffer own = {0};

    for (struct cursor rest = buffer_cursor(stream); rest.left;) {
        const uint8_t *end = memchr(rest.data, '\n', rest.left);
        size_t length = end ? (size_t)(end - rest.data) + 1 : rest.left;
        const uint8_t *bytes = cursor_take(&rest, length);
        char *line = xasprintf("%.*s", (int)(length - (end != NULL)), bytes);
        const char *text, *start = find_message(line, &text);

        buffer_add(&own, bytes, start ? (size_t)(start - line) : length);
        if (start)
            take_message(model, arena_escape(model->arena, text, text_prefix_length(text, MESSAGE_BYTES)));
        free(line);
    }
    buffer_free(stream);
    *stream = own;
}

/* Wine's programs pass over a file whose first line is not exactly as they expect, and say nothing. */
static bool imported_nothing(const struct model *model, const struct process *process)
{
    const char *name = path_name(process->program.exe);
    bool imports = text_fits(name, "reg.exe") && text_fits(list_text(process->program.argv, 1), "import");

    FOR_EACH (const char, argument, text_fits(name, "regedit.exe") ? process->program.argv : NULL)
        imports |= text_fits_any(argument, "/s -s");
    FOR_EACH (const struct registry_change, change, imports ? model->registry.rows : NULL)
        imports &= change->process != process;
    return imports;
}

void obstacles_find(struct model *model)
{
    bool is_old = text_is(model->windows.wine, OLD_WINE);

    FOR_EACH (const struct process, process, is_old ? model->tree.listed : NULL)
        if (text_fits(process->program.exe, "C:\\windows\\*") &&
            text_fits_any(path_name(process->program.exe), HOLLOW_IN_WINE_8))
            add_hollow_program(model, process);
    if (is_old && text_fits_any(model_first_process(model)->program.file, UNRUN_BY_WINE_8))
        add_obstacle(model, "the image's Wine 8.0 cannot run such a file; `detonator image build windows` "
                            "brings one that can");
    FOR_EACH (const struct process, process, model->tree.listed)
        if (process->status.code == 1 && !process->has_children &&
            text_fits(process->program.exe, "C:\\windows\\*\\powershell.exe"))
            add_obstacle(model, "its PowerShell command failed, which it may not do on Windows");
    FOR_EACH (const struct process, process, model->tree.listed)
        if (imported_nothing(model, process))
            add_obstacle(model, "Wine imported nothing from its registry file");
    if (strstr(buffer_text(&model->output[0]), START_HAS_FAILED))
        add_obstacle(model, "it used start on something that the guest lacks");
    FOR_EACH (const struct autostart, service, model->windows.services.rows)
        if (service->driver)
            add_obstacle(model, "it installed a driver, and Wine has no Windows kernel to load it into");
    FOR_EACH (const struct desktop_object, window, model->windows.windows.rows)
        if (!window->process->status.has_ended)
            add_obstacle(model, "it showed a window, and nobody answered");
    sort_lines(model, &model->output[1]);
}

const char *wine_explain_start(const struct model *model)
{
    const char *first = list_text(model->windows.obstacles, 0);
    bool acted = model->registry.rows || model->contents.dropped.rows || list_count(model->tree.listed) > 1;

    FOR_EACH (const char, message, acted ? NULL : model->windows.messages) {
        if (text_starts_with(message, WINDOWS_CANNOT_START))
            return arena_printf(model->arena, "Wine could not start it (Windows error %lu)",
                                strtoul(message + strlen(WINDOWS_CANNOT_START), NULL, 10));
        if (text_fits(message, "err:module:*Importing dlls for *failed*") &&
            text_starts_with(first, MISSING_LIBRARY))
            return first;
    }
    return NULL;
}

bool wine_has_survivor(const struct model *model)
{
    FOR_EACH (const struct process, process, model->tree.listed)
        if (path_is_windows(process->program.exe) && !process->status.has_ended)
            return true;
    return false;
}
