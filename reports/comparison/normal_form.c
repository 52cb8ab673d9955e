#include "reports/comparison/normal_form.h"

#include <string.h>

#include "common/limits.h"
#include "common/run_folder.h"
#include "common/text.h"
#include "reports/comparison/masks.h"
#include "reports/model/files.h"
#include "reports/model/programs.h"

#define MAX_WHAT_BYTES 1000
#define SHOWN_DIGITS 12
#define MASKED_TEXT_BYTES (64 * KIB) /* of one file */
#define MASKED_TEXTS_BYTES (4 * MIB)

struct form {
    const struct evidence *evidence;
    struct masks masks;
    size_t masked_bytes;
    json_object *outcomes; /* by what was attempted: a list of how it ended */
};

/* Empties `what`. A long one keeps a hash of the rest. */
static void add(struct form *form, struct buffer *what, const char *outcome)
{
    const char *text = buffer_text(what);
    size_t length = text_prefix_length(text, MAX_WHAT_BYTES);
    char *key = xasprintf("%.*s%s%.16s", (int)length, text, text[length] ? "... " : "",
                          text[length] ? digest_of_text(text).hex : "");

    if (!json_member(form->outcomes, key))
        json_set(form->outcomes, key, json_object_new_array());
    json_include_text(json_member(form->outcomes, key), outcome);
    free(key);
    buffer_clear(what);
}

static void take_persistence(struct form *form, json_object *row, struct buffer *what)
{
    buffer_printf(what, "%s ", json_text(row, "kind"));
    masks_apply(&form->masks, json_text(row, "path"), false, what);
    add(form, what, json_flag(row, "fired") ? "fired" : "done");
}

static void take_process(struct form *form, json_object *row, struct buffer *what)
{
    json_object *argv = json_member(row, "argv");
    struct buffer arguments = {0};

    if (json_text_is(row, "cause", "fork"))
        return;
    for (size_t i = 1; i < json_count(argv); i++)
        buffer_printf(&arguments, " %s", json_as_text(json_at(argv, i)));
    masks_apply(&form->masks, json_text(row, "exe"), false, what);
    masks_apply(&form->masks, buffer_text(&arguments), false, what);
    add(form, what, "done");
    buffer_free(&arguments);
}

/* A value may be a time or a count, so only its place is told. */
static void take_registry(struct form *form, json_object *row, struct buffer *what)
{
    buffer_printf(what, "%s ", json_text(row, "op"));
    masks_apply(&form->masks, json_text(row, "key"), false, what);
    buffer_add_text(what, *json_text(row, "name") ? "\\" : "");
    masks_apply(&form->masks, json_text(row, "name"), false, what);
    add(form, what, json_member(row, "error") ? "failed" : "done");
}

static void take_mutex(struct form *form, json_object *row, struct buffer *what)
{
    masks_apply(&form->masks, json_text(row, "name"), false, what);
    add(form, what, json_flag(row, "created") ? "done" : "failed");
}

static void take_connection(struct form *form, json_object *row, struct buffer *what)
{
    if (json_flag(row, "scan") || (json_text_is(row, "service", "dns") && json_int(row, "dport") == 53))
        return;
    buffer_printf(what, "%s %s", json_text(row, "proto"),
                  json_text(row, json_member(row, "name") ? "name" : "dst"));
    if (json_int(row, "dport") && !json_text_is(row, "service", "ftp-data"))
        buffer_printf(what, " port %ld", json_int(row, "dport"));
    add(form, what, json_text(row, "result"));
}

static void take_request(struct form *form, json_object *row, struct buffer *what)
{
    buffer_printf(what, "%s ", json_text(row, "method"));
    masks_apply(&form->masks, json_text(row, "url"), false, what);
    add(form, what, json_member(row, "status") ? json_compact(json_member(row, "status")) : "no_answer");
}

static void take_query(struct form *form, json_object *row, struct buffer *what)
{
    buffer_add_text(what, json_text(row, "query"));
    add(form, what, json_text(row, "result"));
}

static void take_scan(struct form *form, json_object *row, struct buffer *what)
{
    if (json_member(row, "dst"))
        buffer_printf(what, "%s ports of %s", json_text(row, "proto"), json_text(row, "dst"));
    else
        buffer_printf(what, "%s addresses on port %ld", json_text(row, "proto"), json_int(row, "dport"));
    add(form, what, json_int(row, "answered") ? "answered" : "no_answer");
}

/* The kernel picks the ports from this one up. */
static void take_listener(struct form *form, json_object *row, struct buffer *what)
{
    buffer_printf(what, "%s port %s", json_text(row, "proto"),
                  json_int(row, "port") < 32768 ? json_compact(json_member(row, "port")) : "*");
    add(form, what, "done");
}

static void take_file(struct form *form, json_object *row, struct buffer *what)
{
    for (const char *const *key = (const char *[]){"ops", "failed", NULL}; json_flag(row, "changed") && *key;
         key++) {
        for (size_t i = 0; i < json_count(json_member(row, *key)); i++) {
            const char *operation = json_as_text(json_at(json_member(row, *key), i));

            if (!files_is_change(operation))
                continue;
            buffer_printf(what, "%s ", operation);
            masks_apply(&form->masks, json_text(row, "path"), false, what);
            add(form, what, **key == 'o' ? "done" : "failed");
        }
    }
}

static struct digest digest_content(struct form *form, json_object *row)
{
    struct digest digest = digest_of_text(json_text(row, "sha256"));
    size_t size = (size_t)json_int(row, "size");
    struct buffer masked = {0};
    struct cursor bytes;

    if (size > MASKED_TEXT_BYTES || form->masked_bytes > MASKED_TEXTS_BYTES ||
        !form->evidence->fetch(RUN_DROPPED, json_text(row, "sha256"), &bytes))
        return digest;
    if (bytes.left && bytes.left <= MASKED_TEXT_BYTES && !memchr(bytes.data, '\0', bytes.left)) {
        form->masked_bytes += bytes.left;
        masks_apply_to_content(&form->masks, bytes, &masked);
        digest = digest_of_text(buffer_text(&masked));
    }
    form->evidence->release(bytes);
    buffer_free(&masked);
    return digest;
}

/* A stand-in's bytes only repeat its URL. A path with a random name is a different one in each run. */
static void take_content(struct form *form, json_object *row, struct buffer *what)
{
    json_object *paths = json_member(row, "paths");
    struct digest digest = json_count(paths) ? digest_content(form, row) : (struct digest){""};

    digest.hex[SHOWN_DIGITS] = '\0';
    for (size_t i = 0; i < json_count(paths); i++) {
        masks_apply(&form->masks, json_as_text(json_at(paths, i)), false, what);
        if (strcmp(buffer_text(what), json_as_text(json_at(paths, i))) == 0)
            add(form, what, json_flag(row, "simulated") ? "stand-in" : digest.hex);
        buffer_clear(what);
    }
}

/* The pids and the sizes in a detail say nothing. */
static void take_action(struct form *form, json_object *row, struct buffer *what)
{
    const char *action = json_text(row, "action"), *detail = json_text(row, "detail");

    buffer_printf(what, "%s ", action);
    if (text_fits(action, "code"))
        detail += strspn(detail, "0123456789 ");
    if (text_fits(action, "signal")) {
        size_t kept = strstr(detail, " to ") ? (size_t)(strstr(detail, " to ") - detail) : 0;

        buffer_add(what, detail, kept);
        detail += kept;
    }
    masks_apply(&form->masks, detail, !text_fits_any(action, "credentials socket bpf"), what);
    add(form, what, json_member(row, "error") ? "failed" : "done");
}

static const struct kind {
    const char *name, *list;
    void (*take)(struct form *form, json_object *row, struct buffer *what);
} kinds[] = {{"program", "/processes", take_process},
             {"persistence", "/persistence", take_persistence},
             {"connection", "/network/connections", take_connection},
             {"request", "/network/http", take_request},
             {"lookup", "/network/dns", take_query},
             {"scan", "/network/scans", take_scan},
             {"listener", "/network/listening", take_listener},
             {"file", "/files", take_file},
             {"content", "/dropped", take_content},
             {"registry", "/registry", take_registry},
             {"mutex", "/windows/mutexes", take_mutex},
             {"action", "/actions", take_action}};

size_t normal_form_rank(const char *kind)
{
    size_t rank = 0;

    while (rank < COUNT_OF(kinds) && strcmp(kind, kinds[rank].name) != 0)
        rank++;
    return rank;
}

static int compare_texts(const void *left, const void *right)
{
    return strcmp(json_as_text(*(json_object *const *)left), json_as_text(*(json_object *const *)right));
}

/* Of several tries, one that worked is how it ended. */
static const char *outcome_of(json_object *outcomes)
{
    json_object_array_sort(outcomes, compare_texts);
    for (size_t i = 0; i < json_count(outcomes); i++)
        if (text_fits_any(json_as_text(json_at(outcomes, i)), "done connected answered"))
            return json_as_text(json_at(outcomes, i));
    return json_as_text(json_at(outcomes, 0));
}

/* Each version that a file had counts. */
static void put_versions(json_object *item, json_object *versions)
{
    struct buffer text = {0};

    json_object_array_sort(versions, compare_texts);
    for (size_t i = 0; i < json_count(versions); i++)
        buffer_printf(&text, "%s%s", i ? "+" : "", json_as_text(json_at(versions, i)));
    json_set_text(item, "outcome", buffer_text(&text));
    buffer_free(&text);
}

json_object *normal_form_make(json_object *report, const struct evidence *evidence)
{
    struct form form = {.evidence = evidence, .masks = masks_make(report, evidence->entry)};
    json_object *items = json_object_new_array();
    struct buffer what = {0};

    for (const struct kind *kind = kinds; kind < kinds + COUNT_OF(kinds); kind++) {
        json_object *rows = NULL;

        form.outcomes = json_object_new_object();
        json_pointer_get(report, kind->list, &rows);
        for (size_t i = 0; i < json_count(rows); i++)
            kind->take(&form, json_at(rows, i), &what);
        json_object_object_foreach (form.outcomes, key, outcomes) {
            json_object *item = json_append(items, json_object_new_object());

            json_set_text(item, "kind", kind->name);
            json_set_text(item, "what", key);
            kind->take == take_content ? put_versions(item, outcomes)
                                       : json_set_text(item, "outcome", outcome_of(outcomes));
        }
        json_object_put(form.outcomes);
    }
    buffer_free(&what);
    masks_free(&form.masks);
    return items;
}

struct digest normal_form_digest(json_object *items)
{
    struct strings lines = {0};
    struct buffer text = {0};

    for (size_t i = 0; i < json_count(items); i++)
        strings_add(&lines, "%s", json_compact(json_at(items, i)));
    strings_sort(&lines);
    for (size_t i = 0; i < lines.count; i++)
        buffer_add_text(&text, lines.items[i]);

    struct digest digest = digest_of_text(buffer_text(&text));

    buffer_free(&text);
    strings_free(&lines);
    return digest;
}
