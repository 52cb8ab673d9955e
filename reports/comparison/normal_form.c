#include "reports/comparison/normal_form.h"

#include <string.h>

#include "common/limits.h"
#include "common/run_folder.h"
#include "reports/comparison/masks.h"

#define MAX_WHAT_BYTES 1000
#define SHOWN_DIGITS 12
#define MASKED_TEXT_BYTES (64 * KIB) /* of one file */
#define MASKED_TEXTS_BYTES (4 * MIB)

struct endings {
    const char *what;
    GPtrArray *outcomes;
};

struct form {
    struct model *model;
    struct masks masks;
    size_t masked_bytes;
    struct buffer what;   /* the item that is being spelt */
    struct table endings; /* of one kind, by what was attempted */
};

static void add_masked(struct form *form, const char *text)
{
    masks_apply(&form->masks, text, false, &form->what);
}

/* Ends the item. A long one keeps a hash of the rest. */
static void finish(struct form *form, const char *outcome)
{
    struct arena *arena = form->model->arena;
    const char *text = buffer_text(&form->what);
    size_t length = text_prefix_length(text, MAX_WHAT_BYTES);
    const char *what = text[length]
                           ? arena_printf(arena, "%.*s... %.16s", (int)length, text, digest_of_text(text).hex)
                           : arena_text(arena, text);
    struct endings *row = table_row(arena, &form->endings, what, sizeof *row, SIZE_MAX);

    row->what = what;
    list_include(arena, &row->outcomes, arena_text(arena, outcome), SIZE_MAX);
    buffer_clear(&form->what);
}

static void take_persistence(struct form *form, const void *row)
{
    const struct persistence *entry = row;

    buffer_printf(&form->what, "%s ", entry->kind);
    add_masked(form, entry->path);
    finish(form, entry->fired ? "fired" : "done");
}

static void take_process(struct form *form, const void *row)
{
    const struct process *process = row;
    struct buffer arguments = {0};

    if (text_is(process->cause, "fork"))
        return;
    for (size_t i = 1; i < list_count(process->program.argv); i++)
        buffer_printf(&arguments, " %s", list_text(process->program.argv, i));
    add_masked(form, process->program.exe);
    add_masked(form, buffer_text(&arguments));
    finish(form, "done");
    buffer_free(&arguments);
}

/* A value may be a time or a count, so only its place is told. */
static void take_registry(struct form *form, const void *row)
{
    const struct registry_change *change = row;

    buffer_printf(&form->what, "%s ", change->op);
    add_masked(form, change->key);
    buffer_add_text(&form->what, change->name && *change->name ? "\\" : "");
    add_masked(form, change->name ?: "");
    finish(form, change->error ? "failed" : "done");
}

static void take_mutex(struct form *form, const void *row)
{
    const struct desktop_object *mutex = row;

    add_masked(form, mutex->name);
    finish(form, mutex->created ? "done" : "failed");
}

static void take_connection(struct form *form, const void *row)
{
    const struct connection *connection = row;

    if (connection->scan || (text_is(connection->service, "dns") && connection->at.dport == 53))
        return;
    buffer_printf(&form->what, "%s %s", connection->at.proto, connection->name ?: connection->at.dst);
    if (connection->at.dport && !text_is(connection->service, "ftp-data"))
        buffer_printf(&form->what, " port %ld", connection->at.dport);
    finish(form, connection_result_name(connection->result));
}

static void take_request(struct form *form, const void *row)
{
    const struct http_request *request = row;

    buffer_printf(&form->what, "%s ", request->method);
    add_masked(form, request->url);
    finish(form, request->status ? arena_printf(form->model->arena, "%ld", request->status) : "no_answer");
}

static void take_query(struct form *form, const void *row)
{
    const struct dns_query *query = row;

    buffer_add_text(&form->what, query->query);
    finish(form, query->result);
}

static void take_scan(struct form *form, const void *row)
{
    const struct scan *scan = row;

    if (scan->at.dst)
        buffer_printf(&form->what, "%s ports of %s", scan->at.proto, scan->at.dst);
    else
        buffer_printf(&form->what, "%s addresses on port %ld", scan->at.proto, scan->at.dport);
    finish(form, scan->answered ? "answered" : "no_answer");
}

/* The kernel picks the ports from this one up. */
static void take_listener(struct form *form, const void *row)
{
    const struct endpoint *at = row;

    buffer_printf(&form->what, at->dport < 32768 ? "%s port %ld" : "%s port *", at->proto, at->dport);
    finish(form, "done");
}

static void take_changes(struct form *form, const struct file *file, const struct operations *operations,
                         const char *outcome)
{
    for (size_t i = 0; file->changed && i < operations->count; i++) {
        if (operations->order[i] < OP_CREATE)
            continue;
        buffer_printf(&form->what, "%s ", operation_name(operations->order[i]));
        add_masked(form, file->path);
        finish(form, outcome);
    }
}

static void take_file(struct form *form, const void *row)
{
    const struct file *file = row;

    take_changes(form, file, &file->done, "done");
    take_changes(form, file, &file->failed, "failed");
}

static struct digest digest_content(struct form *form, const struct content *file)
{
    struct digest digest = digest_of_text(file->sha256);
    struct buffer masked = {0};
    struct cursor bytes;

    if ((size_t)file->size > MASKED_TEXT_BYTES || form->masked_bytes > MASKED_TEXTS_BYTES ||
        !form->model->evidence->fetch(RUN_DROPPED, file->sha256, &bytes))
        return digest;
    if (bytes.left && bytes.left <= MASKED_TEXT_BYTES && !memchr(bytes.data, '\0', bytes.left)) {
        form->masked_bytes += bytes.left;
        masks_apply_to_content(&form->masks, bytes, &masked);
        digest = digest_of_text(buffer_text(&masked));
    }
    form->model->evidence->release(bytes);
    buffer_free(&masked);
    return digest;
}

/* A stand-in's bytes only repeat its URL. A path with a random name is a different one in each run. */
static void take_content(struct form *form, const void *row)
{
    const struct content *file = row;
    struct digest digest = file->paths ? digest_content(form, file) : (struct digest){""};

    digest.hex[SHOWN_DIGITS] = '\0';
    FOR_EACH (const char, path, file->paths) {
        add_masked(form, path);
        if (text_is(buffer_text(&form->what), path))
            finish(form, file->simulated ? "stand-in" : digest.hex);
        buffer_clear(&form->what);
    }
}

/* The pids and the sizes in a detail say nothing. */
static void take_action(struct form *form, const void *row)
{
    const struct action *action = row;
    const char *detail = action->detail,
               *target = text_is(action->action, "signal") ? strstr(detail, " to ") : NULL;

    /* These are a script's inner workings, which the runs of earlier releases lack. */
    if (text_fits_any(action->action, "builtin inquiry"))
        return;
    buffer_printf(&form->what, "%s %.*s", action->action, target ? (int)(target - detail) : 0, detail);
    if (text_is(action->action, "code"))
        detail += strspn(detail, "0123456789 ");
    masks_apply(&form->masks, target ?: detail, !text_fits_any(action->action, "credentials socket bpf"),
                &form->what);
    finish(form, action->error ? "failed" : "done");
}

static void take_dependency(struct form *form, const void *row)
{
    buffer_add_text(&form->what, ((const struct dependency *)row)->name);
    finish(form, "done");
}

#define IN(list) offsetof(struct model, list)

static const struct item_kind {
    const char *name;
    size_t list;
    void (*take)(struct form *form, const void *row);
} kinds[] = {{"program", IN(tree.listed), take_process},
             {"dependency", IN(package.dependencies.rows), take_dependency},
             {"persistence", IN(persistence), take_persistence},
             {"connection", IN(network.connections), take_connection},
             {"request", IN(network.http.rows), take_request},
             {"lookup", IN(network.dns.rows), take_query},
             {"scan", IN(network.scans.rows), take_scan},
             {"listener", IN(network.listening.rows), take_listener},
             {"file", IN(files), take_file},
             {"content", IN(contents.dropped.rows), take_content},
             {"registry", IN(registry.rows), take_registry},
             {"mutex", IN(windows.mutexes.rows), take_mutex},
             {"action", IN(actions.rows), take_action}};

size_t normal_form_rank(const char *kind)
{
    size_t rank = 0;

    while (rank < COUNT_OF(kinds) && strcmp(kind, kinds[rank].name) != 0)
        rank++;
    return rank;
}

static int compare_texts(const void *left, const void *right)
{
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

/* Each version that a file had counts. Of several tries at anything else, one that worked is how it ended. */
static const char *outcome_of(struct arena *arena, const struct item_kind *kind, GPtrArray *outcomes)
{
    g_ptr_array_sort(outcomes, compare_texts);
    if (kind->take == take_content)
        return arena_take(arena, g_strjoinv("+", list_items(outcomes)));
    FOR_EACH (const char, outcome, outcomes)
        if (text_fits_any(outcome, "done connected answered"))
            return outcome;
    return list_text(outcomes, 0);
}

void normal_form_make(struct model *model)
{
    struct form form = {.model = model, .masks = masks_make(model)};

    for (const struct item_kind *kind = kinds; kind < kinds + COUNT_OF(kinds); kind++) {
        form.endings = (struct table){0};
        FOR_EACH (const void, row, *(GPtrArray **)((char *)model + kind->list))
            kind->take(&form, row);
        FOR_EACH (const struct endings, row, form.endings.rows)
            list_add(model->arena, &model->behaviour,
                     NEW(model->arena, struct normal_item, kind->name, row->what,
                         outcome_of(model->arena, kind, row->outcomes)));
    }
    masks_free(&form.masks);
    buffer_free(&form.what);
}
