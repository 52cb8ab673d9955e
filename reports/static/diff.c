#include "reports/static/diff.h"

#include <string.h>

#include "common/memory.h"

#define CONTEXT_LINES 2
#define MAX_CELLS                                                                                            \
    4000000 /* past this, the lines between the equal start and end are all shown as replaced                \
             */

struct lines {
    struct cursor *items; /* each with its line end */
    size_t count;
};

struct edit {
    char mark;
    struct cursor line;
    size_t before, after; /* how many lines of each text precede it */
};

struct script {
    struct lines old, new;
    size_t before, after;
    struct edit *edits;
    size_t count;
};

static struct lines split(struct cursor text)
{
    struct lines lines = {0};

    while (text.left) {
        const uint8_t *end = memchr(text.data, '\n', text.left);
        size_t length = end ? (size_t)(end - text.data) + 1 : text.left;

        lines.items = array_grow(lines.items, lines.count, sizeof *lines.items);
        lines.items[lines.count++] = (struct cursor){cursor_take(&text, length), length};
    }
    return lines;
}

static bool same(const struct script *script, size_t before, size_t after)
{
    if (before >= script->old.count || after >= script->new.count)
        return false;

    struct cursor one = script->old.items[before], other = script->new.items[after];

    return one.left == other.left && memcmp(one.data, other.data, one.left) == 0;
}

static void step(struct script *script, char mark)
{
    struct cursor line = mark == '+' ? script->new.items[script->after] : script->old.items[script->before];

    script->edits[script->count++] = (struct edit){mark, line, script->before, script->after};
    script->before += mark != '+';
    script->after += mark != '-';
}

/* A cell has the length of the longest common subsequence of what follows its two lines. */
static void align(struct script *script, size_t rows, size_t columns)
{
    size_t top = script->before, left = script->after, width = columns + 1;
    uint16_t *table = xcalloc((rows + 1) * width, sizeof *table);

    for (size_t row = rows; row-- > 0;) {
        for (size_t column = columns; column-- > 0;) {
            uint16_t *cell = &table[row * width + column];

            *cell = same(script, top + row, left + column) ? cell[width + 1] + 1
                    : cell[1] > cell[width]                ? cell[1]
                                                           : cell[width];
        }
    }
    while (script->before < top + rows && script->after < left + columns) {
        const uint16_t *cell = &table[(script->before - top) * width + script->after - left];

        if (same(script, script->before, script->after))
            step(script, ' ');
        else
            step(script, cell[width] >= cell[1] ? '-' : '+');
    }
    free(table);
}

static void make_script(struct script *script)
{
    size_t old_end = script->old.count, new_end = script->new.count;

    while (same(script, script->before, script->after))
        step(script, ' ');
    while (old_end > script->before && new_end > script->after && same(script, old_end - 1, new_end - 1))
        old_end--, new_end--;
    if ((old_end - script->before) * (new_end - script->after) <= MAX_CELLS)
        align(script, old_end - script->before, new_end - script->after);
    while (script->before < old_end)
        step(script, '-');
    while (script->after < new_end)
        step(script, '+');
    while (script->before < script->old.count)
        step(script, ' ');
}

static bool is_shown(const struct script *script, size_t index)
{
    for (size_t i = index > CONTEXT_LINES ? index - CONTEXT_LINES : 0;
         i <= index + CONTEXT_LINES && i < script->count; i++)
        if (script->edits[i].mark != ' ')
            return true;
    return false;
}

static void write_hunk(struct buffer *diff, const struct edit *first, const struct edit *past)
{
    size_t old = past[-1].before + (past[-1].mark != '+') - first->before;
    size_t new = past[-1].after + (past[-1].mark != '-') - first->after;

    buffer_printf(diff, "@@ -%zu,%zu +%zu,%zu @@\n", first->before + (old > 0), old, first->after + (new > 0),
                  new);
    for (const struct edit *edit = first; edit < past; edit++) {
        buffer_add(diff, &edit->mark, 1);
        buffer_add(diff, edit->line.data, edit->line.left);
        if (edit->line.data[edit->line.left - 1] != '\n')
            buffer_add_text(diff, "\n\\ No newline at end of file\n");
    }
}

void diff_write(struct buffer *diff, struct cursor before, struct cursor after)
{
    struct script script = {.old = split(before), .new = split(after)};

    script.edits = xcalloc(script.old.count + script.new.count, sizeof *script.edits);
    make_script(&script);
    for (size_t first = 0, past; first < script.count; first = past + 1) {
        for (past = first; past < script.count && is_shown(&script, past);)
            past++;
        if (past > first)
            write_hunk(diff, script.edits + first, script.edits + past);
    }
    free(script.edits);
    free(script.old.items);
    free(script.new.items);
}
