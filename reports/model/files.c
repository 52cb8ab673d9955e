#include "reports/model/files.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#include "common/limits.h"
#include "common/text.h"

/* Programs look for a name before they make it, so this member becomes a failure only if nothing else
 * happens. */
#define NOT_FOUND "not found"

/* Events other than "open", by their name. */
static const struct change {
    const char *event, *operation;
} changes[] = {{"write", "write"},   {"truncate", "truncate"}, {"delete", "delete"}, {"make", "create"},
               {"rename", "rename"}, {"link", "link"},         {"symlink", "link"},  {"chmod", "chmod"},
               {"chown", "chown"},   {"xattr", "xattr"},       {"chattr", "chattr"}, {"times", "times"}};

bool files_is_change(const char *operation)
{
    for (size_t i = 0; i < COUNT_OF(changes); i++)
        if (strcmp(operation, changes[i].operation) == 0)
            return true;
    return false;
}

struct files files_make(void)
{
    return (struct files){table_make(LIMIT_REPORT_FILES), table_make(LIMIT_REPORT_FILES),
                          json_object_new_object()};
}

void files_free(struct files *files)
{
    table_free(&files->changed);
    table_free(&files->seen);
    json_object_put(files->tallies);
}

/* A path has one row, in the table of what first happened to it. A crowded one turns away a flooded folder.
 */
static json_object *find_row(struct files *files, const char *path, bool change)
{
    json_object *row = table_find(&files->changed, path);

    if (!row)
        row = table_find(&files->seen, path);
    if (row)
        return row;

    struct table *table = change ? &files->changed : &files->seen;
    const char *slash = path_last_separator(path);
    char *folder = xasprintf("%.*s", (int)(slash - path), path);
    int64_t siblings = table_tally(files->tallies, folder);

    free(folder);
    return table_row_if(table, path, !table_is_crowded(table) || siblings < LIMIT_REPORT_REPEATS);
}

static void include_process(json_object *list, int64_t id)
{
    for (size_t i = 0; i < json_count(list); i++)
        if (json_object_get_int64(json_at(list, i)) == id)
            return;
    if (id && json_count(list) < LIMIT_REPORT_FILE_PROCESSES)
        json_append(list, json_object_new_int64(id));
}

static void start_row(json_object *row, const char *path, json_object *time)
{
    json_set_text(row, "path", path);
    json_set(row, "ops", json_object_new_array());
    json_set(row, "failed", json_object_new_array());
    json_set(row, "errors", json_object_new_array());
    json_set(row, "processes", json_object_new_array());
    json_set(row, "sha256", NULL);
    json_set(row, "t", time);
}

struct act {
    struct files *files;
    const struct processes *processes;
    json_object *event;
};

/* Returns the path's row if the operation succeeded and there is room for it. */
static json_object *note(const struct act *act, const char *path_key, const char *operation, bool change)
{
    char *path = path_tidy("/", json_text(act->event, path_key));
    json_object *row = find_row(act->files, path, change);
    const char *failure = processes_error(act->event);

    if (table_row_is_new(row))
        start_row(row, path, processes_time(act->processes, json_int(act->event, "time")));
    free(path);
    if (!row)
        return NULL;
    include_process(json_member(row, "processes"), processes_id(act->processes, act->event));
    if (operation)
        json_include_text(json_member(row, failure ? "failed" : "ops"), operation);
    if (failure && operation)
        json_include_text(json_member(row, "errors"), failure);
    else if (failure)
        json_set_text(row, NOT_FOUND, failure);
    return failure ? NULL : row;
}

/* An open for writing that succeeds changes nothing yet: the write has an event of its own. */
static void take_open(const struct act *act)
{
    json_object *event = act->event;
    bool failed = json_int(event, "result") < 0, writes = json_flag(event, "write");

    if (json_flag(event, "execute"))
        note(act, "path", "execute", false);
    else if (failed && (writes || json_flag(event, "create")))
        note(act, "path", "write", true);
    else if (json_flag(event, "create"))
        note(act, "path", "create", true);
    else if (json_flag(event, "read"))
        note(act, "path", json_flag(event, "folder") ? "list" : "read", writes);
    else
        note(act, "path", NULL, writes);
}

/* Making a folder that is there already is how programs make sure of it. */
static void take_change(const struct act *act, const char *operation)
{
    if (json_text_is(act->event, "event", "make") && json_int(act->event, "result") == -EEXIST)
        return;

    json_object *event = act->event, *row = note(act, "path", operation, true);
    json_object *other = json_member(event, "to") ? note(act, "to", operation, true) : NULL;

    if (other)
        json_set_text(other, "from", json_text(event, "path"));
    if (!row)
        return;
    if (json_member(event, "to"))
        json_set_text(row, "to", json_text(event, "to"));
    if (json_member(event, "target"))
        json_set_text(row, "target", json_text(event, "target"));
    if (json_text_is(event, "event", "xattr"))
        json_set_text(row, "attribute", json_text(event, "name"));
    if (json_text_is(event, "event", "make") && S_ISDIR(json_int(event, "mode")))
        json_set_flag(row, "folder", true);
    if (json_text_is(event, "event", "chmod")) {
        char *mode = xasprintf("%04o", (unsigned)(json_int(event, "mode") & 07777));

        json_set_text(row, "mode", mode);
        free(mode);
    }
}

void files_take(struct files *files, const struct processes *processes, json_object *event)
{
    const struct act act = {files, processes, event};

    if (json_text_is(event, "event", "open"))
        take_open(&act);
    else if (json_text_is(event, "event", "find"))
        note(&act, "path", NULL, false);
    else if (json_text_is(event, "event", "exec") && json_int(event, "result") < 0 &&
             *json_text(event, "invoked") == '/')
        note(&act, "invoked", "execute", false);
    for (size_t i = 0; i < COUNT_OF(changes); i++)
        if (json_text_is(event, "event", changes[i].event))
            take_change(&act, changes[i].operation);
}

static bool has_change(json_object *operations)
{
    for (size_t i = 0; i < json_count(operations); i++)
        if (files_is_change(json_as_text(json_at(operations, i))))
            return true;
    return false;
}

/* Nearly every shell script writes to these devices, which keep nothing. */
static bool is_changed(json_object *row)
{
    json_object *done = json_member(row, "ops");

    if (json_text_is(row, "path", "/dev/null") || json_text_is(row, "path", "/dev/tty"))
        return json_has_text(done, "delete") || json_has_text(done, "rename") || json_has_text(done, "chmod");
    return has_change(done) || has_change(json_member(row, "failed"));
}

static double time_of(json_object *row)
{
    return json_number(row, "t");
}

static void finish_row(json_object *row, json_object *latest)
{
    bool idle = !json_count(json_member(row, "ops")) && !json_count(json_member(row, "failed"));

    if (idle && json_member(row, NOT_FOUND)) {
        json_append_text(json_member(row, "failed"), "find");
        json_append_text(json_member(row, "errors"), json_text(row, NOT_FOUND));
    } else if (idle) {
        json_append_text(json_member(row, "ops"), "open");
    }
    json_object_object_del(row, NOT_FOUND);
    json_set(row, "sha256", json_object_get(json_member(latest, json_text(row, "path"))));
    json_set_flag(row, "changed", is_changed(row));
}

static bool is_absent(const struct files *files, const char *path)
{
    json_object *row = table_find(&files->seen, path);

    return json_has_text(json_member(row, "errors"), "ENOENT") && !json_count(json_member(row, "ops"));
}

/* /bin is the last folder in PATH, so a search that gets there has found nothing. */
json_object *files_missing_programs(const struct files *files)
{
    json_object *list = json_object_new_array();

    for (size_t i = 0; i < json_count(files->seen.rows); i++) {
        const char *path = json_text(json_at(files->seen.rows, i), "path");

        if (text_starts_with(path, "/bin/") && is_absent(files, path))
            json_append_text(list, path + strlen("/bin/"));
    }
    return list;
}

json_object *files_finish(struct files *files, json_object *latest, size_t *omitted)
{
    json_object *list = json_object_new_array(), *changed = files->changed.rows, *seen = files->seen.rows;

    for (size_t i = 0, j = 0; i < json_count(changed) || j < json_count(seen);) {
        bool first = j == json_count(seen) ||
                     (i < json_count(changed) && time_of(json_at(changed, i)) < time_of(json_at(seen, j)));

        finish_row(json_append(list, json_object_get(first ? json_at(changed, i++) : json_at(seen, j++))),
                   latest);
    }
    *omitted = files->changed.omitted + files->seen.omitted;
    json_object_object_foreach (files->seen.by_key, path, row)
        *omitted -= !row && json_object_object_get_ex(files->changed.by_key, path, NULL);
    return list;
}
