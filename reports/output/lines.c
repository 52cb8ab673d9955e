#include "reports/output/lines.h"

#include <string.h>

#include "common/text.h"

#define MAX_ROWS 15
#define MAX_LINE_BYTES 150

void lines_end(struct buffer *text, struct buffer *line)
{
    struct buffer safe = {0};

    text_for_terminal(&safe, buffer_text(line));

    size_t length = safe.length > MAX_LINE_BYTES ? MAX_LINE_BYTES - 3 : safe.length;

    while (length && (safe.data[length] & 0xc0) == 0x80)
        length--;
    buffer_printf(text, "%.*s%s\n", (int)length, buffer_text(&safe), length < safe.length ? "..." : "");
    buffer_free(&safe);
    buffer_free(line);
}

void lines_add_section(struct buffer *text, const char *title, json_object *rows, describer *describe)
{
    if (json_count(rows))
        buffer_printf(text, "\n%s\n", title);
    for (size_t i = 0; i < json_count(rows) && i < MAX_ROWS; i++) {
        struct buffer line = {0};

        buffer_add_text(&line, "  ");
        describe(&line, json_at(rows, i));
        lines_end(text, &line);
    }
    if (json_count(rows) > MAX_ROWS)
        buffer_printf(text, "  and %zu more\n", json_count(rows) - MAX_ROWS);
}

void lines_add_words(struct buffer *line, json_object *words, const char *separator)
{
    for (size_t i = 0; i < json_count(words); i++) {
        const char *word = json_as_text(json_at(words, i));
        const char *quote = !*word || strchr(word, ' ') ? (strchr(word, '\'') ? "\"" : "'") : "";

        buffer_printf(line, "%s%s%s%s", i ? separator : "", quote, word, quote);
    }
}
