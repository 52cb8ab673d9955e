#include "reports/support/lines.h"

#include <string.h>

#include "common/text.h"

#define MAX_ROWS 15
#define MAX_LINE_BYTES 240

void lines_end(struct buffer *text, struct buffer *line)
{
    struct buffer defanged = {0}, safe = {0};

    text_defang(&defanged, buffer_text(line));
    text_for_terminal(&safe, buffer_text(&defanged));

    size_t length = safe.length > MAX_LINE_BYTES ? text_prefix_length(buffer_text(&safe), MAX_LINE_BYTES - 3)
                                                 : safe.length;

    buffer_printf(text, "%.*s%s\n", (int)length, buffer_text(&safe), length < safe.length ? "..." : "");
    buffer_free(&defanged);
    buffer_free(&safe);
    buffer_free(line);
}

void lines_add_section(struct buffer *text, const char *title, json_object *rows, describer *describe)
{
    size_t shown = 0;

    FOR_EACH_ROW (row, rows) {
        struct buffer line = {0};

        buffer_add_text(&line, "  ");
        describe(&line, row);
        if (line.length > 2 && shown++ < MAX_ROWS) {
            if (shown == 1)
                buffer_printf(text, "\n%s\n", title);
            lines_end(text, &line);
        }
        buffer_free(&line);
    }
    if (shown > MAX_ROWS)
        buffer_printf(text, "  and %zu more\n", shown - MAX_ROWS);
}

void lines_add_words(struct buffer *line, json_object *words, const char *separator)
{
    for (size_t i = 0; i < json_count(words); i++) {
        const char *word = json_as_text(json_at(words, i));
        const char *quote = !*word || strchr(word, ' ') ? (strchr(word, '\'') ? "\"" : "'") : "";

        buffer_printf(line, "%s%s%s%s", i ? separator : "", quote, word, quote);
    }
}
