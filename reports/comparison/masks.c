#include "reports/comparison/masks.h"

#include <ctype.h>
#include <string.h>

#include "common/limits.h"
#include "common/text.h"

#define DIGITS "0123456789"
#define LOWER "abcdefghijklmnopqrstuvwxyz"
#define UPPER "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
#define WORD DIGITS LOWER UPPER
#define SEARCHED_BYTES (2 * MIB)
#define MAX_SEARCHES 5000
#define TIME_DIGITS 9
#define PYTHON_NAME_BYTES 11 /* "tmp" and eight more, which may be underscores */

/* A word that the sample spells out is the same in every run, whatever it looks like. */
static bool is_spelled(struct masks *masks, const char *word)
{
    const uint8_t *start = masks->entry.data, *end = start + masks->entry.left;
    size_t length = strlen(word);
    bool found = false;

    if (json_get(masks->spelled, word) || json_object_object_length(masks->spelled) >= MAX_SEARCHES)
        return json_flag(masks->spelled, word);
    for (const uint8_t *at = start; !found && (at = memmem(at, (size_t)(end - at), word, length)); at++)
        found = (at == start || !isalnum(at[-1])) && (at + length == end || !isalnum(at[length]));
    json_put_flag(masks->spelled, word, found);
    return found;
}

static bool looks_generated(const char *word)
{
    size_t length = strlen(word), vowels = 0;

    if (!word[strspn(word, DIGITS)])
        return length > 1;
    for (const char *letter = word; *letter; letter++)
        vowels += strchr("aeiouy", *letter) != NULL;
    return length >= 6 && (strpbrk(word + 1, DIGITS UPPER) || vowels * 4 <= length);
}

static size_t word_length(const char *text)
{
    bool pythons = text_starts_with(text, "tmp") && strspn(text, DIGITS LOWER "_") == PYTHON_NAME_BYTES;

    return pythons ? PYTHON_NAME_BYTES : strspn(text, WORD);
}

/* mkstemp's six letters follow a program's own prefix, and can spell anything. */
static bool fills_template(const char *name, const char *at, size_t length)
{
    return (at == name && text_starts_with(name, "tmp") && length == PYTHON_NAME_BYTES) ||
           (at == name && text_starts_with(name, "sed") && length == strlen("sedXXXXXX")) ||
           (at == name + strlen("tmp.") && text_starts_with(name, "tmp.") && length >= 6);
}

static void learn_name(struct masks *masks, const char *name)
{
    for (const char *at = name; *(at += strcspn(at, WORD)); at += word_length(at)) {
        char *word = xasprintf("%.*s", (int)word_length(at), at);

        if ((fills_template(name, at, strlen(word)) || looks_generated(word)) && !is_spelled(masks, word))
            json_put_flag(masks->random, word, true);
        free(word);
    }
}

struct masks masks_make(json_object *report, struct cursor entry)
{
    struct masks masks = {cursor_first(entry, SEARCHED_BYTES), json_object_new_object(),
                          json_object_new_object()};
    json_object *processes = json_get(report, "processes"), *files = json_get(report, "files");

    for (size_t i = 0; i < json_count(processes); i++)
        for (const char *const *key = (const char *[]){"pid", "ppid", NULL}; *key; key++)
            learn_name(&masks, json_compact(json_get(json_at(processes, i), *key)));
    for (size_t i = 0; i < json_count(files); i++) {
        json_object *file = json_at(files, i), *done = json_get(file, "ops");

        if (json_has_text(done, "create") || json_has_text(done, "link") || json_get(file, "from"))
            learn_name(&masks, basename(json_text(file, "path")));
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

/* A number between dots is part of an address or a version, even if a pid has the same digits. */
void masks_apply(struct masks *masks, const char *text, bool guess, struct buffer *masked)
{
    for (const char *at = text; *at;) {
        size_t gap = strcspn(at, WORD), length = word_length(at + gap);
        char *word = xasprintf("%.*s", (int)length, at + gap);

        buffer_add(masked, at, gap);
        at += gap;

        bool dotted = length <= 3 && ((at - text > 1 && at[-1] == '.' && isdigit((unsigned char)at[-2])) ||
                                      (at[length] == '.' && isdigit((unsigned char)at[length + 1])));

        buffer_add_text(masked, length && !dotted && is_masked(masks, word, masked, guess) ? "*" : word);
        at += length;
        free(word);
    }
}
