#include "reports/comparison/masks.h"

#include <ctype.h>
#include <string.h>

#include "common/limits.h"
#include "common/parsing/pattern.h"
#include "common/text.h"

#define DIGITS "0123456789"
#define LOWER "abcdefghijklmnopqrstuvwxyz"
#define UPPER "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
#define WORD DIGITS LOWER UPPER "_"
#define SEARCHED_BYTES (2 * MIB)
#define MAX_SEARCHES 5000
#define TIME_DIGITS 9
#define PYTHON_RANDOM_BYTES 8
#define UUID_BYTES 36
#define DATES                                                                                                \
    "((?:(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun),? )?(?:\\d\\d? "                                                    \
    ")?(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec) +\\d{1,4}\\b|"                                    \
    "\\b20\\d\\d[-/]\\d\\d[-/]\\d\\d|(?<!\\d)\\d\\d:\\d\\d:\\d\\d(?:[.,]\\d+)?|\\b1\\d{9}\\.\\d+)"

/* A word that the sample spells out is the same in every run, whatever it looks like. */
static bool is_spelled(struct masks *masks, const char *word)
{
    const uint8_t *start = masks->entry.data, *end = start + masks->entry.left;
    size_t length = strlen(word);
    bool found = false;

    if (json_member(masks->spelled, word) || json_object_object_length(masks->spelled) >= MAX_SEARCHES)
        return json_flag(masks->spelled, word);
    for (const uint8_t *at = start; !found && (at = memmem(at, (size_t)(end - at), word, length)); at++)
        found = (at == start || !isalnum(at[-1])) && (at + length == end || !isalnum(at[length]));
    json_set_flag(masks->spelled, word, found);
    return found;
}

static bool looks_generated(const char *word)
{
    size_t length = strlen(word), vowels = 0;

    if (!word[strspn(word, DIGITS)])
        return length > 1;
    for (const char *letter = word; *letter; letter++)
        vowels += strchr("aeiouy", *letter) != NULL;
    if (strchr(word, '_') && strspn(strrchr(word, '_') + 1, DIGITS) > 1)
        return true;
    return length >= 6 && (strpbrk(word + 1, DIGITS UPPER) || vowels * 4 <= length);
}

/* The random part of these can spell anything. Python also tries a folder with a file that it deletes at
 * once. */
static bool fills_template(const char *name, const char *at, size_t length, bool deleted)
{
    if (at != name)
        return at == name + strlen("tmp.") && text_starts_with(name, "tmp.") && length >= 6;
    return (text_starts_with(name, "tmp") && length == strlen("tmp") + PYTHON_RANDOM_BYTES) ||
           (text_starts_with(name, "sed") && length == strlen("sedXXXXXX")) ||
           (deleted && length == PYTHON_RANDOM_BYTES && !name[length]);
}

static void learn_name(struct masks *masks, const char *name, bool deleted)
{
    for (const char *at = name; *(at += strcspn(at, WORD)); at += strspn(at, WORD)) {
        char *word = xasprintf("%.*s", (int)strspn(at, WORD), at);

        if ((fills_template(name, at, strlen(word), deleted) || looks_generated(word)) &&
            !is_spelled(masks, word))
            json_set_flag(masks->random, word, true);
        free(word);
    }
}

struct masks masks_make(json_object *report, struct cursor entry)
{
    struct masks masks = {cursor_first(entry, SEARCHED_BYTES), json_object_new_object(),
                          json_object_new_object()};
    json_object *processes = json_member(report, "processes"), *files = json_member(report, "files");

    for (size_t i = 0; i < json_count(processes); i++)
        for (const char *const *key = (const char *[]){"pid", "ppid", NULL}; *key; key++)
            learn_name(&masks, json_compact(json_member(json_at(processes, i), *key)), false);
    for (size_t i = 0; i < json_count(files); i++) {
        json_object *file = json_at(files, i), *done = json_member(file, "ops");

        if (json_has_text(done, "create") || json_has_text(done, "link") || json_member(file, "from"))
            learn_name(&masks, path_name(json_text(file, "path")), json_has_text(done, "delete"));
    }
    return masks;
}

void masks_free(struct masks *masks)
{
    json_object_put(masks->spelled);
    json_object_put(masks->random);
}

static bool is_masked(struct masks *masks, const char *word, const struct buffer *before, bool guess)
{
    bool number = !word[strspn(word, DIGITS)];

    if (json_flag(masks->random, word) || (number && text_ends_with(buffer_text(before), "/proc/")))
        return true;
    return ((number && strlen(word) >= TIME_DIGITS) || (guess && looks_generated(word))) &&
           !is_spelled(masks, word);
}

/* Its groups are too short to look generated, and some are all digits or all letters. */
static bool is_fresh_uuid(struct masks *masks, const char *text)
{
    for (size_t i = 0; i < UUID_BYTES; i++)
        if (i == 8 || i == 13 || i == 18 || i == 23 ? text[i] != '-' : !isxdigit((unsigned char)text[i]))
            return false;

    char *uuid = xasprintf("%.*s", UUID_BYTES, text);
    bool fresh = !is_spelled(masks, uuid);

    free(uuid);
    return fresh;
}

/* A number between dots is part of an address or a version, even if a pid has the same digits. */
void masks_apply(struct masks *masks, const char *text, bool guess, struct buffer *masked)
{
    bool in_query = false;

    for (const char *at = text; *at;) {
        size_t gap = strcspn(at, WORD), length = strspn(at + gap, WORD);
        size_t prefix = length >= 8 ? length - 8 : 0;
        bool has_uuid = length >= 8 && is_fresh_uuid(masks, at + gap + prefix);

        length = has_uuid ? prefix + UUID_BYTES : length;

        char *word = xasprintf("%.*s", (int)length, at + gap);

        buffer_add(masked, at, gap);
        in_query = !memchr(at, ' ', gap) && (in_query || (memchr(at, '?', gap) && strstr(text, "://")));
        at += gap;

        bool dotted = length <= 3 && ((at - text > 1 && at[-1] == '.' && isdigit((unsigned char)at[-2])) ||
                                      (at[length] == '.' && isdigit((unsigned char)at[length + 1])));

        buffer_add_text(masked,
                        has_uuid || (length && !dotted && is_masked(masks, word, masked, guess || in_query))
                            ? "*"
                            : word);
        at += length;
        free(word);
    }
}

void masks_apply_to_content(struct masks *masks, struct cursor text, struct buffer *masked)
{
    struct pattern *dates = pattern_make(DATES);

    while (text.left) {
        struct cursor date;
        size_t before = pattern_finds(dates, text, &date) ? (size_t)(date.data - text.data) : text.left;
        char *part = xasprintf("%.*s", (int)before, text.data);

        masks_apply(masks, part, false, masked);
        buffer_add_text(masked, date.left ? "*" : "");
        text = cursor_from(text, before + date.left);
        free(part);
    }
    pattern_free(dates);
}
