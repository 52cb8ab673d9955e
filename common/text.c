#include "common/text.h"

#include <ctype.h>
#include <string.h>

#include "common/memory.h"

/* The length of the well-formed character at `bytes` (RFC 3629), or 0. */
static size_t decode(const uint8_t *bytes, size_t left, uint32_t *character)
{
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    size_t length = bytes[0] >= 0xf0 ? 4 : bytes[0] >= 0xe0 ? 3 : 2;

    *character = bytes[0];
    if (bytes[0] < 0x80)
        return 1;
    if (bytes[0] < 0xc0 || bytes[0] > 0xf4 || length > left)
        return 0;
    *character &= 0x7fU >> length;
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
        *character = *character << 6 | (bytes[i] & 0x3f);
    }
    if (*character < smallest[length] || *character > 0x10ffff || (*character & ~0x7ffU) == 0xd800)
        return 0;
    return length;
}

static bool is_escape(const uint8_t *bytes, size_t left)
{
    return left >= 4 && bytes[0] == '\\' && bytes[1] == 'x' && isxdigit(bytes[2]) && isxdigit(bytes[3]);
}

static bool stands_in_text(uint32_t character, const uint8_t *bytes, size_t left)
{
    return character != 0 && !is_escape(bytes, left);
}

static bool stands_on_terminal(uint32_t character, const uint8_t *bytes, size_t left)
{
    (void)bytes, (void)left;
    return character >= 0x20 && !(character >= 0x7f && character <= 0x9f) && character != 0x61c &&
           !(character >= 0x200b && character <= 0x200f) && !(character >= 0x2028 && character <= 0x202e) &&
           !(character >= 0x2066 && character <= 0x2069);
}

static void escape_unless(bool (*stands)(uint32_t, const uint8_t *, size_t), struct buffer *text,
                          const uint8_t *bytes, size_t length)
{
    size_t copied = 0;

    for (size_t at = 0; at < length;) {
        uint32_t character;
        size_t size = decode(bytes + at, length - at, &character);

        if (size && stands(character, bytes + at, length - at)) {
            at += size;
            continue;
        }
        buffer_add(text, bytes + copied, at - copied);
        buffer_printf(text, "\\x%02x", bytes[at]);
        copied = ++at;
    }
    if (copied < length)
        buffer_add(text, bytes + copied, length - copied);
}

void text_escape(struct buffer *text, const void *bytes, size_t length)
{
    escape_unless(stands_in_text, text, bytes, length);
}

void text_for_terminal(struct buffer *line, const char *text)
{
    escape_unless(stands_on_terminal, line, (const uint8_t *)text, strlen(text));
}

void text_unescape(struct buffer *bytes, const char *text)
{
    size_t length = strlen(text);

    for (size_t at = 0; at < length; at++) {
        uint8_t byte = (uint8_t)text[at];

        if (is_escape((const uint8_t *)text + at, length - at)) {
            byte = (uint8_t)strtoul((char[]){text[at + 2], text[at + 3], '\0'}, NULL, 16);
            at += 3;
        }
        buffer_add(bytes, &byte, 1);
    }
}

static uint32_t unit_at(const uint8_t *bytes, bool big_endian)
{
    return (uint32_t)bytes[big_endian] | (uint32_t)bytes[!big_endian] << 8;
}

void text_add_utf16(struct buffer *text, struct cursor units, bool big_endian)
{
    for (const uint8_t *unit; (unit = cursor_take(&units, 2));) {
        uint32_t point = unit_at(unit, big_endian);

        if (point >> 10 == 0xd800 >> 10 && units.left >= 2 &&
            unit_at(units.data, big_endian) >> 10 == 0xdc00 >> 10)
            point = 0x10000 + ((point & 0x3ff) << 10 | (unit_at(cursor_take(&units, 2), big_endian) & 0x3ff));
        else if (point >> 11 == 0xd800 >> 11)
            point = 0xfffd;

        unsigned more = (point >= 0x80) + (point >= 0x800) + (point >= 0x10000);
        uint8_t bytes[4] = {(uint8_t)((more ? 0xff80 >> more : 0) | point >> 6 * more)};

        for (unsigned i = 1; i <= more; i++)
            bytes[i] = 0x80 | (point >> 6 * (more - i) & 0x3f);
        buffer_add(text, bytes, more + 1);
    }
}

bool text_convert_utf16(struct buffer *text)
{
    struct buffer converted = {0};

    if (text->length < 2 ||
        (memcmp(text->data, "\xff\xfe", 2) != 0 && memcmp(text->data, "\xfe\xff", 2) != 0))
        return false;
    text_add_utf16(&converted, (struct cursor){text->data + 2, text->length - 2}, *text->data == 0xfe);
    buffer_free(text);
    *text = converted;
    return true;
}

void text_end_lines_with_lf(struct buffer *text)
{
    for (size_t i = 0; i < text->length; i++)
        if (text->data[i] == '\r' && text->data[i + 1] != '\n')
            text->data[i] = '\n';
}

char *text_last_line(const char *text)
{
    size_t end = strlen(text);

    while (end && isspace((unsigned char)text[end - 1]))
        end--;

    const char *newline = memrchr(text, '\n', end);
    const char *start = newline ? newline + 1 : text;

    return xasprintf("%.*s", (int)(text + end - start), start);
}

void text_tidy_typed(struct buffer *text)
{
    static const char no_break_space[] = "\xc2\xa0"; /* what a copy from a web page brings */

    if (text_starts_with(buffer_text(text), TEXT_BYTE_ORDER_MARK))
        buffer_drop(text, strlen(TEXT_BYTE_ORDER_MARK));
    text_end_lines_with_lf(text);

    size_t kept = 0;

    for (size_t i = 0; i < text->length; i++) {
        bool is_space = text_starts_with((const char *)text->data + i, no_break_space);

        i += is_space;
        text->data[kept++] = is_space ? ' ' : text->data[i];
    }
    text->length = kept;
    buffer_add(text, "", 0);
}

void text_fill(struct buffer *text, const char *template,
               void (*fill)(struct buffer *text, const char *slot, void *context), void *context)
{
    for (const char *slot; (slot = strstr(template, "{{")); template = strstr(slot, "}}") + 2) {
        buffer_add(text, template, (size_t)(slot - template));
        fill(text, slot + 2, context);
    }
    buffer_add_text(text, template);
}

/* Only the latest star need ever take more, so the time is bounded by the product of the lengths. */
static bool fits_up_to(const char *text, const char *pattern, const char *end)
{
    const char *after_star = NULL, *taken = NULL;

    while (*text) {
        if (pattern < end && *pattern == '*') {
            after_star = ++pattern;
            taken = text;
        } else if (pattern < end && (*pattern == *text ||
                                     ((*pattern ^ *text) == ('a' ^ 'A') && isalpha((unsigned char)*text)))) {
            pattern++;
            text++;
        } else if (after_star) {
            pattern = after_star;
            text = ++taken;
        } else {
            return false;
        }
    }
    return pattern + strspn(pattern, "*") == end;
}

bool text_fits(const char *text, const char *pattern)
{
    return fits_up_to(text, pattern, strchr(pattern, '\0'));
}

bool text_fits_any(const char *text, const char *patterns)
{
    for (const char *end;; patterns = end + 1) {
        end = strchrnul(patterns, ' ');
        if (fits_up_to(text, patterns, end))
            return true;
        if (!*end)
            return false;
    }
}

char *text_unquote(const char *text)
{
    size_t length = strlen(text);
    bool quoted = length >= 2 && (*text == '"' || *text == '\'') && text[length - 1] == *text;

    return quoted ? xasprintf("%.*s", (int)length - 2, text + 1) : xstrdup(text);
}

void text_lower(char *text)
{
    for (; *text; text++)
        *text = (char)tolower((unsigned char)*text);
}

bool text_is(const char *text, const char *other)
{
    return text && other && strcmp(text, other) == 0;
}

bool text_starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool text_ends_with(const char *text, const char *suffix)
{
    size_t length = strlen(text), wanted = strlen(suffix);

    return length >= wanted && strcmp(text + length - wanted, suffix) == 0;
}

size_t text_prefix_length(const char *text, size_t limit)
{
    size_t length = strnlen(text, limit);

    while (length && (text[length] & 0xc0) == 0x80)
        length--;
    return length;
}

void text_defang(struct buffer *safe, const char *text)
{
    for (const char *mark; (mark = strstr(text, "://"));) {
        size_t start = safe->length;

        buffer_add(safe, text, (size_t)(mark - text));

        size_t end = safe->length - (safe->length > start && tolower(safe->data[safe->length - 1]) == 's');

        if (end >= start + 4 && strncasecmp((char *)safe->data + end - 4, "http", 4) == 0)
            memset(safe->data + end - 3, 'x', 2);
        else if (end >= start + 3 && strncasecmp((char *)safe->data + end - 3, "ftp", 3) == 0)
            safe->data[end - 2] = 'x';
        buffer_add_text(safe, "://");
        for (text = mark + strlen("://"); *text && !strchr("/ \t\"'", *text); text++)
            *text == '.' && text[-1] != '[' && text[1] && text[1] != ' ' ? buffer_add_text(safe, "[.]")
                                                                         : buffer_add(safe, text, 1);
    }
    buffer_add_text(safe, text);
}

void text_refang(char *word)
{
    for (char *mark; (mark = strstr(word, "[.]")) || (mark = strstr(word, "[:]"));) {
        mark[0] = mark[1];
        memmove(mark + 1, mark + 3, strlen(mark + 3) + 1);
    }
    for (char *at = word; *at; at++)
        if (strncasecmp(at, "hxxp://", 7) == 0 || strncasecmp(at, "hxxps://", 8) == 0 ||
            strncasecmp(at, "fxp://", 6) == 0)
            memset(at + 1, 't', tolower((unsigned char)*at) == 'f' ? 1 : 2);
}

static void add_parts(struct buffer *tidy, const char *path)
{
    for (size_t length; *path; path += length + (path[length] == '/')) {
        length = strcspn(path, "/");
        if (length && !(length == 1 && *path == '.')) {
            buffer_add_text(tidy, "/");
            buffer_add(tidy, path, length);
        }
    }
}

bool path_is_windows(const char *path)
{
    return isalpha((unsigned char)*path) && path[1] == ':' && (!path[2] || path[2] == '\\');
}

char *path_last_separator(const char *path)
{
    return strrchr(path, path_is_windows(path) ? '\\' : '/');
}

const char *path_name(const char *path)
{
    return path_last_separator(path) ? path_last_separator(path) + 1 : path;
}

char *path_tidy(const char *folder, const char *path)
{
    struct buffer tidy = {0};

    if (path_is_windows(path))
        return xstrdup(path);
    add_parts(&tidy, *path == '/' ? "" : folder);
    add_parts(&tidy, path);
    if (!tidy.length)
        buffer_add_text(&tidy, "/");
    return buffer_release(&tidy);
}

char *text_unescaped(const char *text)
{
    struct buffer bytes = {0};

    buffer_add_text(&bytes, "");
    text_unescape(&bytes, text);
    return buffer_release(&bytes);
}

/* YARA's lexer takes the word, then spaces or tabs, then a quote. */
const char *text_find_include(const char *text)
{
    while ((text = strstr(text, "include"))) {
        text += strlen("include");
        if (strspn(text, " \t") && text[strspn(text, " \t")] == '"')
            return text + strspn(text, " \t") + 1;
    }
    return NULL;
}
