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
#define PIP_FOLDERS "/tmp/(?:pip-[a-z-]+-|tmp)(\\w{8})\\b|\\.tmp-(\\w{8})\\b"
#define REQUEST_MARKERS "\\b(m[0-9a-f]{16})\\b"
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

    if (map_has(masks->spelled, word) ||
        (masks->spelled && g_hash_table_size(masks->spelled) >= MAX_SEARCHES))
        return map_count(masks->spelled, word);
    for (const uint8_t *at = start; !found && (at = memmem(at, (size_t)(end - at), word, length)); at++)
        found = (at == start || !isalnum(at[-1])) && (at + length == end || !isalnum(at[length]));
    map_set(masks->arena, &masks->spelled, word, GSIZE_TO_POINTER(found));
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

/* The random part of these can spell anything. Python also tests a folder with a short-lived file. */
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
        const char *word = arena_take(masks->arena, g_strndup(at, strspn(at, WORD)));

        if ((fills_template(name, at, strlen(word), deleted) || looks_generated(word)) &&
            !is_spelled(masks, word))
            map_set(masks->arena, &masks->random, word, NULL);
    }
}

/* Every byte is spelt out, so that none means anything in an expression. */
static const char *spell(struct arena *arena, const char *text)
{
    struct buffer expression = {0};

    for (size_t i = 0; text[i] && i < LIMIT_LABEL_BYTES; i++)
        buffer_printf(&expression, "\\x%02x", (unsigned char)text[i]);
    return arena_take(arena, buffer_release(&expression));
}

static struct pattern *describe_release(const struct model *model)
{
    const char *version = model->package.version && strchr(model->package.version, '.')
                              ? spell(model->arena, model->package.version)
                              : "(?!)";
    const char *path = model_first_process(model)->program.file;

    return pattern_make(arena_printf(
        model->arena, "(?<=/)(%s)(?![\\w.-])|(?<![\\d.])(%s)(?!\\.?\\d)|" PIP_FOLDERS "|" REQUEST_MARKERS,
        *path_name(path) ? spell(model->arena, path_name(path)) : "(?!)", version));
}

void masks_free(struct masks *masks)
{
    if (masks->release)
        pattern_free(masks->release);
}

struct masks masks_make(const struct model *model)
{
    struct masks masks = {model->arena, cursor_first(model->evidence->entry, SEARCHED_BYTES), NULL, NULL,
                          model->package.kind ? describe_release(model) : NULL};

    FOR_EACH (const struct process, process, model->tree.listed)
        learn_name(&masks, arena_printf(model->arena, "%ld %ld", process->pid, process->ppid), false);
    FOR_EACH (const struct file, file, model->files)
        if (file_is_new(file))
            learn_name(&masks, path_name(file->path), operations_have(&file->done, OP_DELETE));
    return masks;
}

static bool is_masked(struct masks *masks, const char *word, const struct buffer *before, bool guess)
{
    bool number = !word[strspn(word, DIGITS)];

    if (map_has(masks->random, word) || (number && text_ends_with(buffer_text(before), "/proc/")))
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
    return !is_spelled(masks, arena_take(masks->arena, g_strndup(text, UUID_BYTES)));
}

/* A number between dots is part of an address or a version, even if a pid has the same digits. */
static void mask_words(struct masks *masks, const char *text, bool guess, struct buffer *masked)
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

void masks_apply(struct masks *masks, const char *text, bool guess, struct buffer *masked)
{
    struct cursor rest = cursor_of_text(text), found;
    struct buffer plain = {0};

    while (masks->release && pattern_finds(masks->release, rest, &found)) {
        buffer_printf(&plain, "%.*s*", (int)(found.data - rest.data), rest.data);
        rest = cursor_from(rest, (size_t)(found.data + found.left - rest.data));
    }
    buffer_add(&plain, rest.data, rest.left);
    mask_words(masks, buffer_text(&plain), guess, masked);
    buffer_free(&plain);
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
