#include "detonator/service/hunt/applied.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "common/limits.h"
#include "common/parsing/pattern.h"
#include "common/text.h"
#include "detonator/service/queue/hunts.h"

#define SHOWN_BYTES (64 * KIB)

json_object *applied_read(struct storage *storage, struct error *error)
{
    struct buffer plan = {0};
    bool ok = storage->fetch_rules(storage, error) &&
              (access(storage->rules, F_OK) < 0 ||
               (rule_plan_add_files(&plan, PLAN_SIGMA, storage->rules, true, error) &&
                rule_plan_add_files(&plan, PLAN_YARA, storage->rules, true, error)));
    json_object *catalogue = ok && plan.length ? rule_files_list(&plan, error) : NULL;
    json_object *rows = catalogue || (ok && !plan.length) ? rule_files_rows(catalogue) : NULL;

    json_object_put(catalogue);
    buffer_free(&plan);
    return rows;
}

bool applied_is_called(json_object *row, const char *word)
{
    return *word &&
           (strcasecmp(json_text(row, "rule"), word) == 0 || strcasecmp(json_text(row, "name"), word) == 0 ||
            strcasecmp(json_text(row, "title"), word) == 0);
}

bool applied_is_same(json_object *one, json_object *other)
{
    if (!json_text_is(one, "kind", json_text(other, "kind")))
        return false;
    if (json_text_is(one, "kind", "yara"))
        return json_text_is(one, "rule", json_text(other, "rule"));
    return applied_is_called(one, json_text(other, "rule")) ||
           applied_is_called(one, json_text(other, "name")) ||
           applied_is_called(one, json_text(other, "title"));
}

/* With its lines numbered as the analysis numbers them. */
static bool read_rules(json_object *row, struct buffer *text, struct error *error)
{
    char *path = text_unescaped(json_text(row, "file"));
    bool ok = read_text_file(path, LIMIT_RULE_FILE_BYTES, text, error);

    if (json_text_is(row, "kind", "sigma"))
        text_tidy_typed(text);
    free(path);
    return ok;
}

/* The Sigma rule that a line of its file belongs to. Rows are in the order of their lines. */
static json_object *rule_at(json_object *applied, const char *file, int64_t line)
{
    json_object *found = NULL;

    FOR_EACH_ROW (row, applied)
        if (json_text_is(row, "file", file) && (!found || json_int(row, "line") <= line))
            found = row;
    return found;
}

static bool has_row(json_object *rows, json_object *row)
{
    FOR_EACH_ROW (item, rows)
        if (item == row)
            return true;
    return false;
}

/* Keeps the lines of the `rows`, or else of all the others. */
static void select_sigma(struct buffer *text, json_object *applied, const char *file, json_object *rows,
                         bool wanted)
{
    struct buffer kept = {0};
    int64_t number = 0;

    for (struct cursor rest = buffer_cursor(text); rest.left;) {
        struct cursor line = cursor_take_line(&rest);

        if (has_row(rows, rule_at(applied, file, ++number)) == wanted)
            buffer_printf(&kept, "%.*s\n", (int)line.left, line.data);
    }
    buffer_free(text);
    *text = kept;
}

/* Another rule's condition may name it, so it stays as a private rule, which is never reported. */
static void hide_yara(struct buffer *text, const char *name)
{
    char *expression = xasprintf("(?<!private )\\b(rule\\s+%s)(?:\\s|//.*|/\\*.*?\\*/)*[:{]", name);
    struct cursor rest = buffer_cursor(text), found;
    struct buffer edited = {0};

    while (pattern_is_in(expression, rest, &found)) {
        size_t before = (size_t)(found.data - rest.data);

        buffer_printf(&edited, "%.*sprivate %.*s", (int)before, rest.data, (int)found.left, found.data);
        rest = cursor_from(rest, before + found.left);
    }
    buffer_add(&edited, rest.data, rest.left);
    buffer_free(text);
    *text = edited;
    free(expression);
}

/* Leaves `text` empty if no rule stays. */
static bool read_rest(const struct withdrawal *withdrawal, json_object *first, struct buffer *text,
                      struct error *error)
{
    const char *file = json_text(first, "file");
    bool any_stays = false, ok = read_rules(first, text, error);

    for (size_t i = 0; ok && i < json_count(withdrawal->applied); i++) {
        json_object *row = json_at(withdrawal->applied, i);

        if (!json_text_is(row, "file", file))
            continue;
        if (!has_row(withdrawal->leaving, row))
            any_stays = true;
        else if (json_text_is(row, "kind", "yara"))
            hide_yara(text, json_text(row, "rule"));
    }
    if (json_text_is(first, "kind", "sigma"))
        select_sigma(text, withdrawal->applied, file, withdrawal->leaving, false);
    if (!any_stays)
        buffer_clear(text);
    return ok;
}

static bool withdraw_from_file(const struct withdrawal *withdrawal, size_t index, struct buffer *plan,
                               struct error *error)
{
    struct storage *storage = withdrawal->storage;
    json_object *row = json_at(withdrawal->leaving, index);
    char *path = text_unescaped(json_text(row, "file")),
         *copy = xasprintf("%s/%zu", withdrawal->scratch, index);
    const char *name = path + strlen(storage->rules) + 1;
    struct buffer text = {0};
    bool ok = read_rest(withdrawal, row, &text, error) && make_folders(withdrawal->scratch, error) &&
              write_file(AT_FDCWD, copy, text.data, text.length, error) &&
              (!withdrawal->keeping || ((text.length ? storage->keep_rule(storage, name, copy, error)
                                                     : storage->remove_rule(storage, name, error)) &&
                                        storage->fetch_rules(storage, error)));

    if (!text.length || !withdrawal->keeping)
        rule_plan_remove(plan, path);
    if (text.length && !withdrawal->keeping)
        rule_plan_add(plan, json_text_is(row, "kind", "yara") ? PLAN_YARA : PLAN_SIGMA, copy);
    buffer_free(&text);
    free(copy);
    free(path);
    return ok;
}

bool applied_withdraw(const struct withdrawal *withdrawal, struct buffer *plan, struct error *error)
{
    for (size_t i = 0; i < json_count(withdrawal->leaving); i++) {
        json_object *row = json_at(withdrawal->leaving, i);
        bool is_first = json_find(withdrawal->leaving, "file", json_text(row, "file")) == row;

        if (is_first && !withdraw_from_file(withdrawal, i, plan, error))
            return false;
    }
    return true;
}

/* Each hunt that applied a rule is a version of it, and has that version's text. */
static json_object *list_versions(json_object *row, json_object *hunts)
{
    json_object *versions = json_object_new_array();

    FOR_EACH_ROW (hunt, hunts) {
        json_object *tried = json_member(json_member(hunt, "progress"), "added");
        bool has_it = false;

        FOR_EACH_ROW (item, tried)
            has_it |= applied_is_same(row, item);
        if (!has_it)
            continue;

        json_object *version = json_append_object(versions);

        json_set_int(version, "hunt", json_int(hunt, "id"));
        json_set_text(version, "by", json_text(hunt, "submitter"));
        json_share(version, "created", hunt);
    }
    return versions;
}

/* A YARA rule may need the rest of its file, so all of that is its text. */
static bool describe(struct queue *queue, json_object *applied, json_object *row, json_object *description,
                     struct error *error)
{
    json_object *alone = json_object_new_array();
    struct buffer text = {0};
    int64_t matches =
        read_rules(row, &text, error) ? queue_count_matches(queue, json_text(row, "rule"), error) : -1;

    json_append(alone, json_object_get(row));
    if (json_text_is(row, "kind", "sigma"))
        select_sigma(&text, applied, json_text(row, "file"), alone, true);
    json_share_each(description, row, "kind", "rule", "title", "level", "author");
    json_set_text(description, "file", path_name(json_text(row, "file")));
    json_set(description, "text", json_bytes(text.data, text_prefix_length(buffer_text(&text), SHOWN_BYTES)));
    json_set_int(description, "matches", matches);
    json_object_put(alone);
    buffer_free(&text);
    return matches >= 0;
}

json_object *applied_describe(struct queue *queue, struct error *error)
{
    json_object *applied = applied_read(queue_storage(queue), error);
    json_object *hunts = applied ? hunts_list_applied(queue, error) : NULL, *list = json_object_new_array();
    bool ok = hunts != NULL;

    for (size_t i = 0; ok && i < json_count(applied) && i < LIMIT_PAGE_ROWS; i++) {
        json_object *description = json_append_object(list);

        ok = describe(queue, applied, json_at(applied, i), description, error);
        json_set(description, "versions", list_versions(json_at(applied, i), hunts));
    }
    json_object_put(hunts);
    json_object_put(applied);
    if (!ok)
        json_object_put(list);
    return ok ? list : NULL;
}
