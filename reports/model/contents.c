/* The files and the memory that were kept from the guest or its network, and where each belongs. */
#include <string.h>

#include "common/limits.h"
#include "common/run_folder.h"
#include "reports/model/model.h"

#define HEADER_BYTES 512

static void place(struct model *model, const char *sha256, const char *path)
{
    struct content *file = map_get(model->contents.dropped.by_key, sha256);

    if (file)
        list_include(model->arena, &file->paths, path, LIMIT_REPORT_FILE_PROCESSES);
    map_set(model->arena, &model->contents.latest, path, sha256);
}

static struct content *obtain(struct model *model, const struct content *wanted)
{
    struct content *file = table_row(model->arena, &model->contents.dropped, wanted->sha256, sizeof *file,
                                     LIMIT_CONTENTS + LIMIT_TRANSFERS);

    if (file && !file->sha256) {
        *file = *wanted;
        file->type = "";
        file->simulated = map_has(model->contents.made_up, file->sha256);
    }
    return file;
}

static const char *saving_key(struct model *model, const struct content *file)
{
    return arena_printf(model->arena, "%s %ld", file->sha256, file->process->id);
}

/* A path shares the list of the saving that it came of, so that a new name can join it. */
static void note_saved(struct model *model, const char *key, const char *path)
{
    GPtrArray *paths = map_get(model->contents.saved, key);

    list_include(model->arena, &paths, path, LIMIT_REPORT_FILE_PROCESSES);
    map_set(model->arena, &model->contents.saved, key, paths);
    map_set(model->arena, &model->contents.saved, path, paths);
}

/* A buffer that a file passed through keeps its start, and has often been written over further on. */
static bool is_trace_of_kept(const struct model *model, const struct content *found)
{
    const struct evidence *evidence = model->evidence;
    struct cursor bytes, other;
    bool is_trace = false;

    if (!evidence->fetch(RUN_DROPPED, found->sha256, &bytes))
        return false;
    FOR_EACH (const struct content, file, model->contents.dropped.rows) {
        if (is_trace || file->size != found->size || !evidence->fetch(RUN_DROPPED, file->sha256, &other))
            continue;
        is_trace =
            MIN(bytes.left, other.left) >= HEADER_BYTES && memcmp(bytes.data, other.data, HEADER_BYTES) == 0;
        evidence->release(other);
    }
    evidence->release(bytes);
    return is_trace;
}

static void take_loaded(struct model *model, const struct content *found, const char *form)
{
    bool is_file = !text_fits_any(form, "assembly image");
    struct content *file =
        text_is(found->sha256, model->record.entry.sha256) || (is_file && is_trace_of_kept(model, found))
            ? NULL
            : obtain(model, found);

    if (file && !file->in_memory)
        file->in_memory = is_file ? "file" : arena_lower(model->arena, form);
}

void contents_take(const struct act *act)
{
    const struct event *event = act->event;
    struct model *model = act->model;
    struct content kept = {.sha256 = event->sha256,
                           .type = "",
                           .process = act->process,
                           .size = event->size,
                           .time = act->time,
                           .cut = event->flags & FLAG_CUT};

    if (event->kind == KIND_DROPPED && run_is_content_name(event->sha256)) {
        note_saved(model, saving_key(model, &kept), event->path);
        kept.is_installed = event->is_routine;

        struct content *file = obtain(model, &kept);

        if (file && file->is_installed && !kept.is_installed) {
            kept.simulated = file->simulated;
            *file = kept;
        }
        place(model, event->sha256, event->path);
    } else if (event->kind == KIND_LOADED && run_is_content_name(event->sha256)) {
        take_loaded(model, &kept, event->op);
    } else if (event->kind == KIND_MEMORY && !event->is_routine && run_is_content_name(event->sha256) &&
               list_count(model->contents.memory) < LIMIT_DUMPS) {
        list_add(act->arena, &model->contents.memory, arena_copy(act->arena, &kept, sizeof kept));
    } else if (event->kind == KIND_RENAME && event->result == 0 &&
               map_has(model->contents.latest, event->path)) {
        place(model, map_get(model->contents.latest, event->path), event->to);
        note_saved(model, event->path, event->to);
    }
}

void contents_mark_made_up(struct model *model, const char *sha256)
{
    struct content *file = map_get(model->contents.dropped.by_key, sha256);

    map_set(model->arena, &model->contents.made_up, sha256, NULL);
    if (file)
        file->simulated = true;
}

static void list_transfer(struct model *model, struct content *file, struct transfer transfer)
{
    FOR_EACH (const struct transfer, other, file->transfers)
        if (text_is(other->direction, transfer.direction) && text_is(other->url, transfer.url) &&
            list_equals(other->paths, transfer.paths))
            return;
    if (list_count(file->transfers) < LIMIT_REPORT_FILE_PROCESSES)
        list_add(model->arena, &file->transfers,
                 NEW(model->arena, struct transfer, transfer.direction, transfer.url, transfer.paths));
}

bool contents_take_transfer(struct model *model, const struct content *moved, struct transfer transfer)
{
    struct contents *contents = &model->contents;
    struct content *file = map_get(contents->dropped.by_key, moved->sha256);
    bool is_new = !file;

    if (is_new && (contents->transfers == LIMIT_TRANSFERS ||
                   (size_t)moved->size > LIMIT_TRANSFERS_BYTES - contents->transfer_bytes)) {
        contents->transfers_omitted++;
        return false;
    }
    if (is_new) {
        file = obtain(model, moved);
        contents->transfers++;
        contents->transfer_bytes += (size_t)moved->size;
    }
    transfer.paths =
        text_is(transfer.direction, "download") ? map_get(contents->saved, saving_key(model, moved)) : NULL;
    if (file)
        list_transfer(model, file, transfer);
    return is_new && file;
}

void contents_finish(struct model *model)
{
    GPtrArray *all = model->contents.dropped.rows;

    model->contents.dropped.rows = NULL;
    FOR_EACH (struct content, file, all) {
        if (list_count(file->transfers) == 1)
            ((struct transfer *)list_at(file->transfers, 0))->paths = NULL;
        file->is_installed &= !file->transfers;
        list_add(model->arena,
                 file->is_installed ? &model->contents.installed : &model->contents.dropped.rows, file);
    }
}

void contents_take_body(struct model *model, const char *name, struct cursor bytes)
{
    bytes = cursor_first(bytes, LIMIT_BODY_BYTES);

    struct body *body = !bytes.left ? NULL
                                    : table_row(model->arena, &model->contents.bodies,
                                                digest_with("SHA256", bytes.data, bytes.left).hex,
                                                sizeof *body, LIMIT_BODIES);

    if (body && !body->name)
        *body = (struct body){arena_bytes(model->arena, name),
                              {arena_copy(model->arena, bytes.data, bytes.left), bytes.left}};
}

const char *content_download(const struct content *file)
{
    FOR_EACH (const struct transfer, transfer, file ? file->transfers : NULL)
        if (text_is(transfer->direction, "download"))
            return transfer->url;
    return NULL;
}

const char *contents_find_for_windows(const struct model *model, const char *path)
{
    const char *first = model_first_process(model)->program.file;

    FOR_EACH (const struct file, file, model->changed.rows)
        if (strcasecmp(file->path, path) == 0 && map_has(model->contents.latest, file->path))
            return map_get(model->contents.latest, file->path);
    return strcasecmp(path, first) == 0 && model_is_own_file(model, first) ? model->record.entry.sha256
                                                                           : NULL;
}
