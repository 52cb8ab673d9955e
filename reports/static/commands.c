#include "reports/static/commands.h"

#include "common/binary/shortcut.h"
#include "common/limits.h"
#include "common/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define BASE64 "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
#define SHORTEST_LINE 8
#define SHORTEST_BASE64 16
#define LONGEST_URL 2000
#define MOST_LAYERS 4
#define SEARCHED_BYTES (16 * MIB)

/* Every manifest and signature has such addresses. */
#define STOCK_URLS "*://schemas.* *://www.w3.org/* *.crl* *.crt* *://ocsp.* *://ns.adobe.com/*"

struct search {
    struct arena *arena;
    struct static_facts *found;
    struct buffer decoded;
};

static void search_lines(struct search *search, struct cursor bytes, size_t width, unsigned layer);

static void search_bytes(struct search *search, struct cursor bytes, unsigned layer)
{
    search_lines(search, bytes, 1, layer);
    search_lines(search, bytes, 2, layer);
}

static bool is_command(const char *line)
{
    static const char *const marks[] = {
        "powershell",    "pwsh ",         "cmd /",          "cmd.exe",
        "mshta",         "certutil",      "bitsadmin",      "rundll32",
        "regsvr32",      "schtasks",      "wscript ",       "wscript.exe",
        "cscript",       "msiexec",       "wmic ",          "vssadmin",
        "bcdedit",       "wevtutil",      "netsh ",         "reg add",
        "reg delete",    "sc create",     "net user",       "taskkill",
        "curl ",         "invoke-",       "iex ",           "iex(",
        "iwr ",          ".download",     "start-process",  "start-bitstransfer",
        "-itemproperty", "-mppreference", "-scheduledtask", "new-service",
        ".run(",         ".run ",         ".exec(",         "shellexecute ",
        ".shellexecute"};

    for (size_t i = 0; i < COUNT_OF(marks); i++)
        if (strcasestr(line, marks[i]))
            return strpbrk(line, " (");
    return false;
}

static void add_command(struct search *search, const char *line, bool decoded)
{
    if (list_count(search->found->commands) == LIMIT_REPORT_COMMANDS)
        return;

    const char *text =
        arena_escape(search->arena, line, text_prefix_length(line, LIMIT_REPORT_COMMAND_BYTES));

    FOR_EACH (const struct command, command, search->found->commands)
        if (text_is(command->text, text))
            return;
    list_add(search->arena, &search->found->commands, NEW(search->arena, struct command, text, decoded));
}

static void add_urls(struct search *search, const char *line)
{
    for (const char *mark = line;
         list_count(search->found->urls) < LIMIT_REPORT_COMMANDS && (mark = strstr(mark, "://"));) {
        const char *start = mark;

        while (start > line && mark - start < (int)strlen("https") && strchr("htpsfHTPSF", start[-1]))
            start--;
        mark += strlen("://");

        size_t rest = strcspn(mark, " \t\"'<>()|^`,;\\");
        const char *url = arena_escape(search->arena, start, (size_t)(mark - start) + rest);

        if (rest && rest < LONGEST_URL && text_fits_any(url, "http://* https://* ftp://*") &&
            !text_fits_any(url, STOCK_URLS))
            list_include(search->arena, &search->found->urls, url, SIZE_MAX);
        mark += rest;
    }
}

static bool is_plain(uint8_t byte)
{
    return (byte >= ' ' && byte <= '~') || byte == '\t';
}

/* PowerShell's -EncodedCommand is UTF-16. A few other letters are allowed for, as in a name. */
static bool make_text(struct buffer *bytes)
{
    struct buffer narrow = {0};
    size_t odd = 0;

    while (bytes->length && !bytes->data[bytes->length - 1] && (bytes->length % 2 || bytes->data[1]))
        bytes->data[--bytes->length] = '\0';
    if (!text_convert_utf16(bytes) && bytes->length > 1 && !bytes->data[1]) {
        text_add_utf16(&narrow, buffer_cursor(bytes), false);
        buffer_free(bytes);
        *bytes = narrow;
    }
    for (size_t i = 0; i < bytes->length; i++) {
        if (bytes->data[i] < ' ' && !isspace(bytes->data[i]))
            return false;
        odd += bytes->data[i] > '~';
    }
    return bytes->length && odd * 10 < bytes->length;
}

static void decode(struct search *search, const char *word, size_t length, unsigned layer)
{
    char *padded = xasprintf("%.*sAAA", (int)length, word);
    struct buffer text = {0};

    buffer_add(&text, g_base64_decode_inplace(padded, &(size_t){0}), length * 3 / 4);
    if (make_text(&text)) {
        if (search->decoded.length < LIMIT_REPORT_COMMAND_BYTES)
            buffer_printf(&search->decoded, "%s%s", search->decoded.length ? "\n" : "", buffer_text(&text));
        search_bytes(search, buffer_cursor(&text), layer + 1);
    }
    buffer_free(&text);

    free(padded);
}

/* What follows -EncodedCommand is a command, whatever it says. */
static void take_line(struct search *search, const char *line, unsigned layer, bool is_sure)
{
    line += strspn(line, " \t");
    if (is_sure || is_command(line))
        add_command(search, line, layer > 0);
    add_urls(search, line);
    for (size_t length; layer < MOST_LAYERS && *(line += strcspn(line, BASE64)); line += length)
        if ((length = strspn(line, BASE64)) >= SHORTEST_BASE64)
            decode(search, line, length, layer);
}

/* A line is a run of plain characters that are `width` bytes each. */
static void search_lines(struct search *search, struct cursor bytes, size_t width, unsigned layer)
{
    struct buffer line = {0};

    for (size_t at = 0; at <= bytes.left;) {
        if (at + width <= bytes.left && is_plain(bytes.data[at]) && (width == 1 || !bytes.data[at + 1])) {
            buffer_add(&line, bytes.data + at, 1);
            at += width;
            continue;
        }
        if (line.length >= SHORTEST_LINE)
            take_line(search, buffer_text(&line), layer, layer > 0 && strpbrk(buffer_text(&line), " ("));
        buffer_clear(&line);
        at++;
    }
    buffer_free(&line);
}

void commands_extract(struct arena *arena, struct cursor bytes, struct static_facts *found)
{
    struct search search = {arena, found, {0}};
    char *command = shortcut_command(bytes);

    if (command && *command)
        take_line(&search, command, 0, true);
    else
        search_bytes(&search, cursor_first(bytes, SEARCHED_BYTES), 0);
    buffer_free(&search.decoded);
    free(command);
}

const char *commands_decode(struct arena *arena, const char *command)
{
    struct search search = {arena, &(struct static_facts){0}, {0}};

    take_line(&search, command, 0, false);

    const char *decoded = arena_take(arena, buffer_release(&search.decoded));

    return *decoded ? arena_escape(arena, decoded, text_prefix_length(decoded, LIMIT_REPORT_COMMAND_BYTES))
                    : NULL;
}
