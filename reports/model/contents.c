#include "reports/model/contents.h"

#include "common/limits.h"
#include "common/run_folder.h"

struct contents contents_make(void)
{
    return (struct contents){table_make(LIMIT_CONTENTS), table_make(LIMIT_DUMPS), json_object_new_object(),
                             json_object_new_object()};
}

void contents_free(struct contents *contents)
{
    table_free(&contents->dropped);
    table_free(&contents->memory);
    json_object_put(contents->latest);
    json_object_put(contents->originals);
}

static void place(struct contents *contents, const char *sha256, const char *path)
{
    json_object *paths = json_get(table_find(&contents->dropped, sha256), "paths");

    if (paths && json_count(paths) < LIMIT_REPORT_FILE_PROCESSES)
        json_include_text(paths, path);
    json_put_text(contents->latest, path, sha256);
}

static void take_dropped(struct contents *contents, json_object *event, int64_t process)
{
    json_object *row = table_row(&contents->dropped, json_text(event, "sha256"));

    if (table_row_is_new(row)) {
        json_put_text(row, "sha256", json_text(event, "sha256"));
        json_put_int(row, "size", json_int(event, "size"));
        json_put_text(row, "type", "");
        json_put(row, "paths", json_object_new_array());
        json_put_flag(row, "simulated", false);
        json_put_flag(row, "cut", json_flag(event, "cut"));
        json_put_int(row, "process", process);
    }
    place(contents, json_text(event, "sha256"), json_text(event, "path"));
}

static void take_memory(struct contents *contents, const struct processes *processes, json_object *event)
{
    char *key = xasprintf("%ld", json_int(event, "seq"));
    json_object *row = table_row(&contents->memory, key);

    if (table_row_is_new(row)) {
        json_put_text(row, "sha256", json_text(event, "sha256"));
        json_put_int(row, "size", json_int(event, "size"));
        json_put_flag(row, "cut", json_flag(event, "cut"));
        json_put_int(row, "process", processes_id(processes, event));
        json_put(row, "t", processes_time(processes, json_int(event, "time")));
    }
    free(key);
}

static void follow_rename(struct contents *contents, json_object *event)
{
    json_object *sha256 = json_object_get(json_get(contents->latest, json_text(event, "path")));

    if (sha256)
        place(contents, json_as_text(sha256), json_text(event, "to"));
    json_object_put(sha256);
}

void contents_take(struct contents *contents, const struct processes *processes, json_object *event)
{
    bool kept = run_is_content_name(json_text(event, "sha256"));

    if (kept && json_text_is(event, "event", "original"))
        json_put_text(contents->originals, json_text(event, "path"),
                      json_flag(event, "cut") ? NULL : json_text(event, "sha256"));
    else if (!processes_owns(processes, event))
        return;
    else if (kept && json_text_is(event, "event", "dropped"))
        take_dropped(contents, event, processes_id(processes, event));
    else if (kept && json_text_is(event, "event", "memory"))
        take_memory(contents, processes, event);
    else if (json_text_is(event, "event", "rename") && json_int(event, "result") == 0)
        follow_rename(contents, event);
}
