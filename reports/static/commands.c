#include "reports/static/commands.h"

#include "common/binary/shortcut.h"
#include "common/limits.h"
#include "common/text.h"

#include <ctype.h>
#include <openssl/evp.h>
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
    json_object *commands, *urls;
    struct buffer decoded;
};

static void search_bytes(struct search *search, struct cursor bytes, unsigned layer);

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
    json_object *text = json_bytes(line, text_prefix_length(line, LIMIT_REPORT_COMMAND_BYTES));

    if (json_count(search->commands) < LIMIT_REPORT_COMMANDS &&
        !json_find(search->commands, "text", json_as_text(text))) {
        json_object *row = json_append(search->commands, json_object_new_object());

        json_set(row, "text", json_object_get(text));
        json_set_flag(row, "decoded", decoded);
    }
    json_object_put(text);
}

static void add_urls(struct search *search, const char *line)
{
    for (const char *mark = line;
         json_count(search->urls) < LIMIT_REPORT_COMMANDS && (mark = strstr(mark, "://"));) {
        const char *start = mark;

        while (start > line && mark - start < (int)strlen("https") && strchr("htpsfHTPSF", start[-1]))
            start--;
        mark += strlen("://");

        size_t rest = strcspn(mark, " \t\"'<>()|^`,;\\");
        json_object *url = json_bytes(start, (size_t)(mark - start) + rest);

        if (rest && rest < LONGEST_URL && text_fits_any(json_as_text(url), "http://* https://* ftp://*") &&
            !text_fits_any(json_as_text(url), STOCK_URLS))
            json_include_text(search->urls, json_as_text(url));
        json_object_put(url);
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
    char *padded = xasprintf("%.*s%.*s", (int)length, word, (int)(-length % 4), "AAA");
    uint8_t *block = xcalloc(length + 4, 1);
    struct buffer text = {0};

    if (EVP_DecodeBlock(block, (const uint8_t *)padded, (int)strlen(padded)) > 0)
        buffer_add(&text, block, length * 3 / 4);
    if (make_text(&text)) {
        if (search->decoded.length < LIMIT_REPORT_COMMAND_BYTES)
            buffer_printf(&search->decoded, "%s%s", search->decoded.length ? "\n" : "", buffer_text(&text));
        search_bytes(search, buffer_cursor(&text), layer + 1);
    }
    buffer_free(&text);
    free(block);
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

static void search_bytes(struct search *search, struct cursor bytes, unsigned layer)
{
    search_lines(search, bytes, 1, layer);
    search_lines(search, bytes, 2, layer);
}

void commands_extract(json_object *found, struct cursor bytes)
{
    struct search search = {json_set(found, "commands", json_object_new_array()),
                            json_set(found, "urls", json_object_new_array()),
                            {0}};
    char *command = shortcut_command(bytes);

    if (command && *command)
        take_line(&search, command, 0, true);
    else
        search_bytes(&search, cursor_first(bytes, SEARCHED_BYTES), 0);
    buffer_free(&search.decoded);
    free(command);
}

char *commands_decode(const char *command)
{
    struct search search = {json_object_new_array(), json_object_new_array(), {0}};
    struct buffer text = {0};

    take_line(&search, command, 0, false);
    text_escape(&text, buffer_text(&search.decoded),
                text_prefix_length(buffer_text(&search.decoded), LIMIT_REPORT_COMMAND_BYTES));
    json_object_put(search.commands);
    json_object_put(search.urls);
    buffer_free(&search.decoded);
    return buffer_release(&text);
}
