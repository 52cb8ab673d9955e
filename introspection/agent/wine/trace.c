#include "introspection/agent/wine/trace.h"

#include <ctype.h>
#include <string.h>
#include <sys/stat.h>

#include "common/limits.h"
#include "common/text.h"
#include "common/windows.h"
#include "introspection/windows/told.h"

#define NUMBERS_BYTES 10 /* "0020:0024:" */
#define LOADED "trace:loaddll:build_module Loaded L\""
#define RUNTIME_FILES "C:\\windows\\system32\\WindowsPowerShell\\*.dll"
#define RUNS_GIVEN_CODE "powershell.exe cscript.exe wscript.exe mshta.exe hh.exe msiexec.exe"
#define MOST_MODULES 65536

static void report(const struct trace *trace, struct wire_event event, enum wire_kind kind,
                   const struct cursor *parts, size_t count)
{
    const struct exchanges *exchanges = trace->calls.exchanges;
    struct buffer joined = {0};

    event.kind = kind;
    memset(event.lengths, 0, sizeof event.lengths);
    for (size_t i = 0; i < count; i++) {
        event.lengths[i] = (uint16_t)parts[i].left;
        buffer_add(&joined, parts[i].data, parts[i].left);
    }
    exchanges->report(exchanges->context, &event, buffer_text(&joined));
    buffer_free(&joined);
}

static void report_named(const struct trace *trace, const struct wire_event *event, const char *operation,
                         const char *name)
{
    report(trace, *event, KIND_WINDOWS, (struct cursor[]){cursor_of_text(operation), cursor_of_text(name)},
           2);
}

/* Past the limit, one message says so: the next might have been the one that matters. */
static void report_message(struct trace *trace, const struct wire_event *event, const char *operation,
                           const char *text)
{
    if (trace->messages++ < LIMIT_WINE_MESSAGES)
        report_named(trace, event, operation, text);
    else if (trace->messages == LIMIT_WINE_MESSAGES + 1)
        report_named(trace, event, TOLD_GAP, "Wine had more complaints than could be read");
}

/* No program can set the time at which a file last changed. */
static bool is_stock(const struct trace *trace, const char *path)
{
    char *own = xasprintf(WINDOWS_DRIVE "%s", path + strnlen(path, strlen("C:")));
    struct stat status;

    for (char *letter = own; *letter; letter++)
        *letter = (char)(*letter == '\\' ? '/' : tolower((unsigned char)*letter));

    bool is_old = text_fits(path, "C:\\windows\\*") && !text_fits_any(path_name(path), RUNS_GIVEN_CODE) &&
                  stat(own, &status) == 0 && status.st_ctime < trace->started;

    free(own);
    return is_old;
}

bool trace_is_stock_process(const struct trace *trace, uint32_t pid)
{
    size_t count = 0;

    for (const struct module *module = trace->modules; module < trace->modules + trace->module_count;
         module++) {
        if (module->pid == pid && !module->is_stock)
            return false;
        count += module->pid == pid;
    }
    return count && !exchanges_is_entered(trace->calls.exchanges, pid);
}

/* Wine doubles each backslash of the path, and writes \XXXX for what is not ASCII. */
static void take_module(struct trace *trace, const struct wire_event *event, const char *text)
{
    struct buffer units = {0}, path = {0};

    for (; *text && *text != '"'; text++) {
        bool is_number = *text == '\\' && strspn(text + 1, "0123456789abcdef") >= 4;
        char digits[5] = "";

        text += *text == '\\' && text[1];
        memcpy(digits, text, is_number ? 4 : 0);
        buffer_add(&units, &(uint16_t){is_number ? (uint16_t)strtoul(digits, NULL, 16) : (uint8_t)*text}, 2);
        text += is_number ? 3 : 0;
    }
    text_add_utf16(&path, buffer_cursor(&units), false);
    if (text_starts_with(text, "\" at ") && trace->module_count < MOST_MODULES) {
        trace->modules = array_grow(trace->modules, trace->module_count, sizeof *trace->modules);
        trace->modules[trace->module_count++] = (struct module){
            event->pid, strtoull(text + strlen("\" at "), NULL, 16), text_fits(buffer_text(&path), "*.exe"),
            text_fits(buffer_text(&path), RUNTIME_FILES), is_stock(trace, buffer_text(&path))};
        report_named(trace, event, "library", buffer_text(&path));
    }
    buffer_free(&path);
    buffer_free(&units);
}

const struct module *trace_find_module(const struct trace *trace, uint32_t pid, uint64_t address)
{
    for (size_t i = trace->module_count; i-- > 0;)
        if (trace->modules[i].pid == pid && trace->modules[i].address == address)
            return &trace->modules[i];
    return NULL;
}

void trace_keep(struct trace *trace, const struct wire_event *about, const char *how, struct cursor bytes)
{
    struct wire_event event = *about;

    if (trace->contents++ >= LIMIT_LOADED || bytes.left > LIMIT_LOADED_BYTES - trace->content_bytes) {
        report_message(trace, about, TOLD_GAP, "it had more programs in memory than could be kept");
        return;
    }
    trace->content_bytes += bytes.left;
    event.numbers[0] = bytes.left;
    for (struct cursor rest = bytes; rest.left; rest = cursor_from(rest, WIRE_MAX_PAYLOAD))
        trace->send(trace->calls.exchanges->context, rest.data, cursor_first(rest, WIRE_MAX_PAYLOAD).left);
    report(trace, event, KIND_LOADED, &(struct cursor){(const uint8_t *)how, strlen(how)}, 1);
}

static void report_script(const struct trace *trace, struct wire_event event, const char *language,
                          struct cursor text)
{
    for (uint16_t cut = event.flags, more = 0; text.left;
         text = cursor_from(text, LIMIT_ARGV_BYTES), more = FLAG_MORE) {
        event.flags = more | (text.left <= LIMIT_ARGV_BYTES ? cut : 0);
        report(trace, event, KIND_SCRIPT,
               (struct cursor[]){cursor_first(cursor_of_text(language), 16),
                                 cursor_first(text, LIMIT_ARGV_BYTES)},
               2);
    }
}

/* PowerShell writes "<TYPE>.METHOD(<ARGUMENT>, ...)". */
static void report_method(const struct trace *trace, const struct wire_event *event, const char *call)
{
    size_t length = strcspn(call, "(");
    char *name = xasprintf("%.*s", (int)length, call + (*call == '<')), *end = strchr(name, '>');
    char *arguments = xasprintf("arguments=%s", call[length] ? call + length + 1 : "");

    name[length - (length && *call == '<')] = '\0';
    if (end)
        memmove(end, end + 1, strlen(end));
    arguments[strlen(arguments) - text_ends_with(arguments, ")")] = '\0';
    report(trace, *event, KIND_CALL,
           (struct cursor[]){
               cursor_of_text("dotnet"),
               cursor_of_text(name),
               cursor_of_text(""),
               {(const uint8_t *)arguments, text_ends_with(arguments, "s=") ? 0 : strlen(arguments) + 1}},
           4);
    free(arguments);
    free(name);
}

static void take_told(struct trace *trace, struct wire_event event, char *line)
{
    const char *what = strsep(&line, " "), *place = strsep(&line, " "), *count = strsep(&line, " ");

    if (!line)
        return;
    if (text_is(what, TOLD_GAP) || text_is(what, TOLD_PRESSED)) {
        report_message(trace, &event, what, line);
        return;
    }

    size_t most = text_is(what, TOLD_ASSEMBLY) ? LIMIT_DROPPED_FILE_BYTES
                  : text_is(what, TOLD_SCRIPT) ? 2 * LIMIT_SCRIPT_BYTES
                                               : 2 * LIMIT_CALL_TEXT_BYTES,
           length = strtoull(count, NULL, 16);
    uint8_t *room = xcalloc((length < most ? length : most) + 1, 1);
    struct cursor bytes = {room,
                           trace->calls.read(trace->calls.exchanges->context, event.pid,
                                             strtoull(place, NULL, 16), room, length < most ? length : most)};
    struct buffer text = {0};

    event.flags = bytes.left < length && !text_is(what, TOLD_METHOD) ? FLAG_CUT : 0;
    if (text_is(what, TOLD_ASSEMBLY))
        trace_keep(trace, &event, what, bytes);
    else
        text_add_utf16(&text, bytes, false);
    if (text_is(what, TOLD_SCRIPT))
        report_script(trace, event, line, buffer_cursor(&text));
    else if (text_is(what, TOLD_METHOD))
        report_method(trace, &event, buffer_text(&text));
    buffer_free(&text);
    free(room);
}

void trace_take(struct trace *trace, const struct wire_event *event, const char *line)
{
    char *text = xasprintf("%.*s", event->lengths[0], line);
    size_t length = strlen(text);
    const char *rest = text + (length < NUMBERS_BYTES ? length : NUMBERS_BYTES);

    text[length - text_ends_with(text, "\n")] = '\0';
    if (text_starts_with(text, TOLD_MARK))
        take_told(trace, *event, text + strlen(TOLD_MARK));
    else if (text_starts_with(rest, "Call ") || text_starts_with(rest, "Ret  "))
        calls_take(&trace->calls, event, (uint32_t)strtoul(text + NUMBERS_BYTES / 2, NULL, 16), rest);
    else if (text_starts_with(rest, LOADED))
        take_module(trace, event, rest + strlen(LOADED));
    else if (text_fits_any(rest, "fixme:* err:*"))
        report_message(trace, event, "message", rest);
    free(text);
}

void trace_forget(struct trace *trace, uint32_t pid)
{
    calls_flush(&trace->calls, pid);
    for (size_t i = trace->module_count; i-- > 0;)
        if (trace->modules[i].pid == pid)
            trace->modules[i] = trace->modules[--trace->module_count];
}

void trace_free(struct trace *trace)
{
    free(trace->modules);
}
