#include "reports/model/contents.h"

#include "common/limits.h"
#include "common/run_folder.h"

struct contents contents_make(void)
{
    return (struct contents){.dropped = table_make(LIMIT_CONTENTS + LIMIT_TRANSFERS),
                             .memory = table_make(LIMIT_DUMPS),
                             .latest = json_object_new_object(),
                             .saved = json_object_new_object(),
                             .originals = json_object_new_object(),
                             .made_up = json_object_new_object(),
                             .bodies = json_object_new_object()};
}

void contents_free(struct contents *contents)
{
    table_free(&contents->dropped);
    table_free(&contents->memory);
    json_object_put(contents->latest);
    json_object_put(contents->saved);
    json_object_put(contents->originals);
    json_object_put(contents->made_up);
    json_object_put(contents->bodies);
}

static void place(struct contents *contents, const char *sha256, const char *path)
{
    json_object *paths = json_member(table_find(&contents->dropped, sha256), "paths");

    if (paths && json_count(paths) < LIMIT_REPORT_FILE_PROCESSES)
        json_include_text(paths, path);
    json_set_text(contents->latest, path, sha256);
}

static json_object *dropped_row(struct contents *contents, const char *sha256, int64_t size, bool cut,
                                int64_t process)
{
    json_object *row = table_row(&contents->dropped, sha256);

    if (table_row_is_new(row)) {
        json_set_text(row, "sha256", sha256);
        json_set_int(row, "size", size);
        json_set_text(row, "type", "");
        json_set(row, "paths", json_object_new_array());
        json_set(row, "transfers", json_object_new_array());
        json_set_flag(row, "simulated", json_flag(contents->made_up, sha256));
        json_set_flag(row, "cut", cut);
        json_set_int(row, "process", process);
    }
    return row;
}

static char *saving_key(const char *sha256, int64_t process)
{
    return xasprintf("%s %ld", sha256, process);
}

/* A path shares the list of the saving that it came of, so that a new name can join it. */
static void note_saved(struct contents *contents, const char *key, const char *path)
{
    json_object *paths = json_member(contents->saved, key);

    if (!paths)
        paths = json_set(contents->saved, key, json_object_new_array());
    if (json_count(paths) < LIMIT_REPORT_FILE_PROCESSES)
        json_include_text(paths, path);
    json_set(contents->saved, path, json_object_get(paths));
}

static void take_dropped(struct contents *contents, json_object *event, int64_t process)
{
    char *key = saving_key(json_text(event, "sha256"), process);

    note_saved(contents, key, json_text(event, "path"));
    free(key);
    dropped_row(contents, json_text(event, "sha256"), json_int(event, "size"), json_flag(event, "cut"),
                process);
    place(contents, json_text(event, "sha256"), json_text(event, "path"));
}

static void take_memory(struct contents *contents, const struct processes *processes, json_object *event)
{
    char *key = xasprintf("%ld", json_int(event, "seq"));
    json_object *row = table_row(&contents->memory, key);

    if (table_row_is_new(row)) {
        json_set_text(row, "sha256", json_text(event, "sha256"));
        json_set_int(row, "size", json_int(event, "size"));
        json_set_flag(row, "cut", json_flag(event, "cut"));
        json_set_int(row, "process", processes_id(processes, event));
        json_set(row, "t", processes_time(processes, json_int(event, "time")));
    }
    free(key);
}

static void follow_rename(struct contents *contents, json_object *event)
{
    json_object *sha256 = json_object_get(json_member(contents->latest, json_text(event, "path")));

    if (sha256) {
        place(contents, json_as_text(sha256), json_text(event, "to"));
        note_saved(contents, json_text(event, "path"), json_text(event, "to"));
    }
    json_object_put(sha256);
}

void contents_take(struct contents *contents, const struct processes *processes, json_object *event)
{
    bool kept = run_is_content_name(json_text(event, "sha256"));

    if (kept && json_text_is(event, "event", "original"))
        json_set_text(contents->originals, json_text(event, "path"),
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

void contents_mark_made_up(struct contents *contents, const char *sha256)
{
    json_object *row = table_find(&contents->dropped, sha256);

    json_set_flag(contents->made_up, sha256, true);
    if (row)
        json_set_flag(row, "simulated", true);
}

static void list_transfer(const struct contents *contents, json_object *list, const struct transfer *transfer)
{
    char *key = saving_key(transfer->digest.hex, transfer->process);
    json_object *entry = json_object_new_object();
    bool wanted = list && json_count(list) < LIMIT_REPORT_FILE_PROCESSES;

    json_set_text(entry, "direction", transfer->direction);
    json_set_bytes(entry, "url", transfer->url);
    if (json_text_is(entry, "direction", "download") && json_member(contents->saved, key))
        json_set(entry, "paths", json_object_get(json_member(contents->saved, key)));
    free(key);
    for (size_t i = 0; wanted && i < json_count(list); i++)
        wanted = !json_object_equal(json_at(list, i), entry);
    if (wanted)
        json_append(list, json_object_get(entry));
    json_object_put(entry);
}

bool contents_take_transfer(struct contents *contents, const struct transfer *transfer)
{
    json_object *row = table_find(&contents->dropped, transfer->digest.hex);
    bool is_new = !row;

    if (is_new && (contents->transfers == LIMIT_TRANSFERS ||
                   transfer->size > LIMIT_TRANSFERS_BYTES - contents->transfer_bytes)) {
        contents->transfers_omitted++;
        return false;
    }
    if (is_new) {
        row = dropped_row(contents, transfer->digest.hex, (int64_t)transfer->size, transfer->cut,
                          transfer->process);
        contents->transfers++;
        contents->transfer_bytes += transfer->size;
    }
    list_transfer(contents, json_member(row, "transfers"), transfer);
    return is_new && row;
}

void contents_finish(struct contents *contents)
{
    for (size_t i = 0; i < json_count(contents->dropped.rows); i++) {
        json_object *transfers = json_member(json_at(contents->dropped.rows, i), "transfers");

        if (json_count(transfers) == 1)
            json_object_object_del(json_at(transfers, 0), "paths");
    }
}

void contents_take_body(struct contents *contents, const char *name, struct cursor bytes)
{
    bytes = cursor_first(bytes, LIMIT_BODY_BYTES);

    struct digest digest = digest_with("SHA256", bytes.data, bytes.left);

    if (!bytes.left || json_member(contents->bodies, digest.hex))
        return;
    if (json_object_object_length(contents->bodies) == LIMIT_BODIES) {
        contents->bodies_omitted++;
        return;
    }

    json_object *body = json_set(contents->bodies, digest.hex, json_object_new_object());

    json_set_bytes(body, "name", name);
    json_set(body, "bytes", json_object_new_string_len((const char *)bytes.data, (int)bytes.left));
}
