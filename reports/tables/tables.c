#include "reports/tables/tables.h"

#include <stdio.h>
#include <string.h>

#include "common/parsing/pattern.h"
#include "common/text.h"

#define ENTRY_BYTES 256

static bool take_entry(struct cursor *rest, const char *prefix, char entry[ENTRY_BYTES])
{
    while (rest->left) {
        struct cursor line = cursor_take_line(rest);

        if (line.left && *line.data != '#')
            return snprintf(entry, ENTRY_BYTES, "%s%.*s", prefix, (int)line.left, line.data) > 0;
    }
    return false;
}

bool table_lists(const struct embedded *table, const char *text)
{
    char entry[ENTRY_BYTES];

    for (struct cursor rest = {table->data, table->size}; take_entry(&rest, "", entry);)
        if (text_fits(text, entry))
            return true;
    return false;
}

bool table_finds(const struct embedded *table, struct cursor bytes)
{
    char entry[ENTRY_BYTES];

    for (struct cursor rest = {table->data, table->size}; take_entry(&rest, "(?i)", entry);)
        if (pattern_is_in(entry, bytes, NULL))
            return true;
    return false;
}

bool table_next(struct cursor *rest, struct cursor *word, struct cursor *value)
{
    while (rest->left) {
        struct cursor line = cursor_take_line(rest);
        const uint8_t *space = memchr(line.data, ' ', line.left);

        if (space && *line.data != '#') {
            *word = cursor_first(line, (size_t)(space - line.data));
            *value = cursor_from(line, word->left + 1);
            return true;
        }
    }
    return false;
}

void table_look_up_all(const struct embedded *table, const char *word, struct strings *values)
{
    for (struct cursor rest = {table->data, table->size}, key, value; table_next(&rest, &key, &value);)
        if (key.left == strlen(word) && cursor_starts_with(key, word))
            strings_add(values, "%.*s", (int)value.left, value.data);
}

char *table_look_up(const struct embedded *table, const char *word)
{
    struct strings values = {0};

    table_look_up_all(table, word, &values);

    char *first = xstrdup(values.count ? values.items[0] : "");

    strings_free(&values);
    return first;
}
