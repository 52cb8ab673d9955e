#include "reports/sigma/value.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <arpa/inet.h>
#include <ctype.h>

#include <pcre2.h>
#include <string.h>
#include <strings.h>

#include "reports/sigma/index.h"

#define ENCODINGS (MODIFIER_BASE64 | MODIFIER_BASE64OFFSET)
#define BOUNDS (MODIFIER_BELOW | MODIFIER_ABOVE)
#define MAX_STEPS 1000000 /* of a regular expression on one text */

/* In a pattern, these stand for the wildcards. UTF-8 never has them. */
#define ANY_RUN '\xff'
#define ANY_ONE '\xfe'
#define ANY_DASH '\xfd'

struct value {
    unsigned modifiers;
    GPtrArray *patterns; /* any may fit */
    pcre2_code *regex;
    pcre2_match_data *captures;
    pcre2_match_context *limits;
    enum field other;
    double bound;
    int family;
    uint8_t network[sizeof(struct in6_addr)];
    unsigned long prefix;
};

unsigned value_modifier(const char *name)
{
    static const struct {
        const char *names;
        unsigned bits;
    } known[] = {{"contains", MODIFIER_CONTAINS},
                 {"startswith", MODIFIER_STARTSWITH},
                 {"endswith", MODIFIER_ENDSWITH},
                 {"all", MODIFIER_ALL},
                 {"exists", MODIFIER_EXISTS},
                 {"cased", MODIFIER_CASED},
                 {"neq", MODIFIER_NEQ},
                 {"fieldref", MODIFIER_FIELDREF},
                 {"windash", MODIFIER_WINDASH},
                 {"base64", MODIFIER_BASE64},
                 {"base64offset", MODIFIER_BASE64OFFSET},
                 {"utf16le wide", MODIFIER_UTF16LE},
                 {"utf16be", MODIFIER_UTF16BE},
                 {"utf16", MODIFIER_UTF16LE | MODIFIER_BYTE_ORDER_MARK},
                 {"re", MODIFIER_RE},
                 {"i ignorecase", MODIFIER_IGNORE_CASE},
                 {"m multiline", MODIFIER_MULTILINE},
                 {"s dotall", MODIFIER_DOTALL},
                 {"cidr", MODIFIER_CIDR},
                 {"lt", MODIFIER_BELOW},
                 {"lte", MODIFIER_BELOW | MODIFIER_OR_EQUAL},
                 {"gt", MODIFIER_ABOVE},
                 {"gte", MODIFIER_ABOVE | MODIFIER_OR_EQUAL}};

    for (size_t i = 0; i < COUNT_OF(known); i++)
        if (text_fits_any(name, known[i].names))
            return known[i].bits;
    return 0;
}

static char *anchor(unsigned modifiers, const char *middle, size_t length)
{
    const char run[] = {ANY_RUN, '\0'};

    return xasprintf("%s%.*s%s", modifiers & (MODIFIER_CONTAINS | MODIFIER_ENDSWITH) ? run : "", (int)length,
                     middle, modifiers & (MODIFIER_CONTAINS | MODIFIER_STARTSWITH) ? run : "");
}

/* A backslash escapes a wildcard or another backslash, and is otherwise itself. */
static void compile_wildcards(struct value *value, const char *text)
{
    struct buffer middle = {0};

    for (const char *at = text; *at; at++) {
        bool starts_option = strchr("-/", *at) && isalnum((unsigned char)at[1]) &&
                             (at == text || !isalnum((unsigned char)at[-1]));
        char next = *at;

        if (*at == '\\' && at[1] && strchr("*?\\", at[1]))
            next = *++at;
        else if (*at == '*' || *at == '?')
            next = *at == '*' ? ANY_RUN : ANY_ONE;
        else if (starts_option && (value->modifiers & MODIFIER_WINDASH))
            next = ANY_DASH;
        buffer_add(&middle, &next, 1);
    }
    g_ptr_array_add(value->patterns, anchor(value->modifiers, buffer_text(&middle), middle.length));
    buffer_free(&middle);
}

/*
 * In a longer text, the value may start at any of three places, and the letters at its edges are not its own.
 */
static void compile_base64(struct value *value, const char *text)
{
    bool anywhere = value->modifiers & MODIFIER_BASE64OFFSET;

    for (size_t shift = 0; shift < (anywhere ? 3 : 1); shift++) {
        struct buffer bytes = {0};

        buffer_add(&bytes, "  ", shift);
        buffer_add(&bytes, "\xff\xfe", value->modifiers & MODIFIER_BYTE_ORDER_MARK ? 2 : 0);
        for (const char *at = text; *at; at++) {
            buffer_add(&bytes, "", !!(value->modifiers & MODIFIER_UTF16BE));
            buffer_add(&bytes, at, 1);
            buffer_add(&bytes, "", !!(value->modifiers & MODIFIER_UTF16LE));
        }

        char *letters = g_base64_encode(bytes.data, bytes.length);
        size_t start = shift + (shift > 0), end = anywhere ? bytes.length * 8 / 6 : strlen(letters);

        g_ptr_array_add(value->patterns,
                        anchor(value->modifiers, letters + start, end > start ? end - start : 0));
        free(letters);
        buffer_free(&bytes);
    }
}

static bool compile_regex(struct value *value, const char *text, struct error *error)
{
    uint32_t options = (value->modifiers & MODIFIER_IGNORE_CASE ? PCRE2_CASELESS : 0) |
                       (value->modifiers & MODIFIER_MULTILINE ? PCRE2_MULTILINE : 0) |
                       (value->modifiers & MODIFIER_DOTALL ? PCRE2_DOTALL : 0);
    PCRE2_UCHAR reason[120];
    PCRE2_SIZE offset;
    int code;

    value->regex = pcre2_compile((PCRE2_SPTR)text, PCRE2_ZERO_TERMINATED, options, &code, &offset, NULL);
    if (!value->regex) {
        pcre2_get_error_message(code, reason, sizeof reason);
        return error_set(error, "%s, in the regular expression %.100s", reason, text);
    }
    value->captures = pcre2_match_data_create(1, NULL);
    value->limits = pcre2_match_context_create(NULL);
    if (!value->captures || !value->limits)
        abort();
    pcre2_set_match_limit(value->limits, MAX_STEPS);
    return true;
}

static bool compile_network(struct value *value, const char *text, struct error *error)
{
    char *address = xstrdup(text), *digits = address, *end = "";

    strsep(&digits, "/");
    value->family = strchr(address, ':') ? AF_INET6 : AF_INET;

    unsigned long bits = value->family == AF_INET ? 32 : 128;

    value->prefix = digits && *digits ? strtoul(digits, &end, 10) : bits;

    bool ok = inet_pton(value->family, address, value->network) == 1 && !*end && value->prefix <= bits;

    free(address);
    return ok || error_set(error, "\"%.100s\" is no network", text);
}

static bool parse_number(const char *text, double *number)
{
    char *end;

    *number = strtod(text, &end);
    return *text && !*end;
}

struct value *value_compile(const char *text, unsigned modifiers, enum field other, struct error *error)
{
    struct value *value = xcalloc(1, sizeof *value);
    bool ok = true;

    *value = (struct value){modifiers, g_ptr_array_new_null_terminated(1, free, true), .other = other};
    if (modifiers & MODIFIER_FIELDREF)
        return value;
    if (modifiers & MODIFIER_RE)
        ok = compile_regex(value, text, error);
    else if (modifiers & MODIFIER_CIDR)
        ok = compile_network(value, text, error);
    else if (modifiers & BOUNDS)
        ok = parse_number(text, &value->bound) || error_set(error, "\"%.100s\" is no number", text);
    else if (modifiers & ENCODINGS)
        compile_base64(value, text);
    else if (modifiers & (MODIFIER_UTF16LE | MODIFIER_UTF16BE))
        ok = error_set(error, "UTF-16 is supported only before base64");
    else
        compile_wildcards(value, text);
    if (ok)
        return value;
    value_free(value);
    return NULL;
}

void value_free(struct value *value)
{
    if (!value)
        return;
    g_ptr_array_unref(value->patterns);
    pcre2_code_free(value->regex);
    pcre2_match_data_free(value->captures);
    pcre2_match_context_free(value->limits);
    free(value);
}

/* How many bytes at the start of the text fit one element of a pattern; 0 if they do not. */
static size_t step(char wanted, const char *text, bool cased)
{
    size_t length = 1;

    if (wanted == ANY_DASH) {
        /* The last three are the en dash, the em dash and the horizontal bar. */
        return *text == '-' || *text == '/'                                                       ? 1
               : text_starts_with(text, "\xe2\x80") && text[2] && strchr("\x93\x94\x95", text[2]) ? 3
                                                                                                  : 0;
    }
    if (wanted != ANY_ONE)
        return cased ? wanted == *text : g_ascii_tolower(wanted) == g_ascii_tolower(*text);
    while ((text[length] & 0xc0) == 0x80)
        length++;
    return length;
}

/* After a mismatch, only the latest run needs to grow, so no text can make this slower than their product. */
static bool pattern_fits(const char *pattern, const char *text, bool cased)
{
    const char *after_run = NULL, *run_end = NULL;

    while (*text) {
        size_t length = *pattern == ANY_RUN ? 0 : step(*pattern, text, cased);

        if (*pattern == ANY_RUN) {
            if (!*++pattern)
                return true;
            after_run = pattern;
            run_end = text;
        } else if (length) {
            pattern++;
            text += length;
        } else if (after_run) {
            pattern = after_run;
            text = ++run_end;
        } else {
            return false;
        }
    }
    while (*pattern == ANY_RUN)
        pattern++;
    return !*pattern;
}

static bool network_has(const struct value *value, const char *text)
{
    uint8_t address[sizeof value->network];
    size_t whole = value->prefix / 8, rest = value->prefix % 8;

    return inet_pton(value->family, text, address) == 1 && memcmp(address, value->network, whole) == 0 &&
           (!rest || (address[whole] ^ value->network[whole]) >> (8 - rest) == 0);
}

static bool reference_fits(const struct value *value, const char *text, const struct fact *fact)
{
    const char *other;
    bool fits = false;

    for (size_t at = 0; !fits && (other = fact_next(fact, value->other, &at));) {
        char *pattern = anchor(value->modifiers, other, strlen(other));

        fits = pattern_fits(pattern, text, value->modifiers & MODIFIER_CASED);
        free(pattern);
    }
    return fits;
}

static bool regex_fits(const struct value *value, const char *text, bool *undecided)
{
    int result = pcre2_match(value->regex, (PCRE2_SPTR)text, PCRE2_ZERO_TERMINATED, 0, 0, value->captures,
                             value->limits);

    *undecided |= result < PCRE2_ERROR_NOMATCH;
    return result >= 0;
}

bool value_fits(const struct value *value, const char *text, const struct fact *fact, bool *undecided)
{
    unsigned modifiers = value->modifiers;
    double number;

    if (modifiers & MODIFIER_FIELDREF)
        return reference_fits(value, text, fact);
    if (value->regex)
        return regex_fits(value, text, undecided);
    if (value->family)
        return network_has(value, text);
    if (modifiers & BOUNDS)
        return parse_number(text, &number) &&
               (number == value->bound ? (modifiers & MODIFIER_OR_EQUAL) != 0
                                       : (number > value->bound) == ((modifiers & MODIFIER_ABOVE) != 0));

    FOR_EACH (const char, pattern, value->patterns)
        if (pattern_fits(pattern, text, modifiers & (MODIFIER_CASED | ENCODINGS)))
            return true;
    return false;
}

/* A pattern's guard is its longest stretch with no wildcard. */
size_t value_add_guards(const struct value *value, enum field field, struct buffer *guards)
{
    size_t shortest = value->patterns->len ? SIZE_MAX : 0;

    FOR_EACH (const char, pattern, value->patterns) {
        const char *piece = "";
        size_t longest = 0, length;

        for (const char *at = pattern; *at; at += length ?: 1) {
            length = strcspn(at, (char[]){ANY_RUN, ANY_ONE, ANY_DASH, '\0'});
            piece = length > longest ? at : piece;
            longest = MAX(longest, length);
        }
        buffer_printf(guards, "%c%.*s" GUARD_END, field, (int)longest, piece);
        shortest = MIN(shortest, longest);
    }
    return shortest < GUARD_LEAST_BYTES ? 0 : shortest;
}
