#include "reports/static/values.h"

#include <string.h>

#include "common/memory.h"
#include "common/parsing/pattern.h"

#define SHORTEST 7
#define LONGEST 2048
#define SHORTEST_WALLET 26
#define BYTE "(?:25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)"
#define ADDRESS "(?!0)" BYTE "(?:\\." BYTE "){3}"
#define NAME "(?:[a-z0-9][a-z0-9-]{0,62}\\.){1,8}"
#define BASE58 "[1-9A-HJ-NP-Za-km-z]"
#define FIRST "(?<![\\w.+/-])"
#define LAST "(?![\\w+/=-]|\\.\\w)"

/* A word is tried only if it has the clue, since most of a dump's words are neither. */
static const struct {
    const char *type, *clue, *expression;
} kinds[] = {
    {"url", "://", "((?:https?|ftp)://[\\w.:@-]+(?:/[\\w.~:/?#@!$&*+=%-]*)?)(?<![.:])"},
    {"endpoint", ":",
     "(?<![\\w.-])(" ADDRESS "|" NAME
     "(?!py:|js:|go:|rs:|cc:|pm:|pl:|sh:|cpp:|java:|proto:)[a-z]{2,12}):\\d{2,5}(?!\\w)"},
    {"host", ".",
     FIRST "(" ADDRESS "|" NAME "(?:com|net|org|biz|ru|cn|su|top|xyz|tk|onion|test|example|invalid))" LAST},
    {"wallet", NULL,
     FIRST "([48][0-9AB]" BASE58
           "{93}|bc1[ac-hj-np-z02-9]{39,59}|0x[0-9a-fA-F]{40}|(?=\\w*[g-z])(?=\\w*[G-Z])[13]" BASE58
           "{32,33})" LAST},
    {"key", NULL,
     "(AAAA(?:C3NzaC1lZDI1NTE5|B3NzaC1yc2E)[\\w+/"
     "]{40,}=*|\\d{8,10}:AA[\\w-]{33}|MII[BC]IjANBgkqhkiG9w0BAQEFAAOC[\\w+/"
     "]{20,}=*|(?<!\\w)age1[a-z0-9]{58})"},
};

struct finder {
    struct pattern *patterns[COUNT_OF(kinds)];
    enum value_search how;
    value_taker *take;
    void *context;
};

static void try_word(const struct finder *finder, struct cursor word)
{
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        const char *clue = kinds[i].clue;
        struct cursor rest = word, found;

        while ((clue ? memmem(rest.data, rest.left, clue, strlen(clue)) != NULL
                     : rest.left >= SHORTEST_WALLET) &&
               pattern_finds(finder->patterns[i], rest, &found)) {
            char *value = xasprintf("%.*s", (int)found.left, found.data);

            finder->take(finder->context, kinds[i].type, value);
            free(value);
            rest = cursor_from(rest, (size_t)(found.data + found.left - rest.data));
        }
    }
}

/* `step` is 2 for UTF-16. */
static void find_words(const struct finder *finder, struct cursor bytes, size_t step)
{
    uint8_t word[LONGEST];
    size_t length = 0;

    for (size_t i = 0; i < bytes.left + step; i += step) {
        bool is_letter = i + step <= bytes.left && bytes.data[i] > ' ' && bytes.data[i] <= '~' &&
                         (step == 1 || !bytes.data[i + 1]);

        if (is_letter && length < LONGEST) {
            word[length++] = bytes.data[i];
            continue;
        }

        bool is_prose = finder->how == VALUES_OUTSIDE_PROSE && length && i > length &&
                        (bytes.data[i - length - 1] == ' ' || bytes.data[i - length - 1] == '\n') &&
                        *word != '"' && *word != '\'';

        if (length >= SHORTEST && !is_prose)
            try_word(finder, (struct cursor){word, length});
        length = 0;
    }
}

void values_find(struct cursor bytes, enum value_search how, value_taker *take, void *context)
{
    struct finder finder = {.how = how, .take = take, .context = context};

    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        finder.patterns[i] = pattern_make(kinds[i].expression);
    for (size_t step = 1; step <= (how == VALUES_IN_UTF16_TOO ? 2 : 1); step++)
        find_words(&finder, bytes, step);
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        pattern_free(finder.patterns[i]);
}
