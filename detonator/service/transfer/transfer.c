#include "detonator/service/transfer/transfer.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/limits.h"
#include "common/memory.h"
#include "detonator/service/queue/inside.h"
#include "detonator/service/storage/trees.h"

#define TASK_TABLES "tasks", "history", "terms", "uses", "hunted"
#define SAY_EVERY 1000

static json_object *read_table(struct queue *queue, const char *table, int64_t task)
{
    char statement[32];

    snprintf(statement, sizeof statement, "whole %s", table);
    return ROWS(queue->database, statement, NUMBER(task));
}

/* The rows of each table, under its name, as one transaction saw them. */
static json_object *read_tables(struct queue *queue, const char *const *tables, int64_t task,
                                struct error *error)
{
    json_object *rows = json_object_new_object();

    database_begin(queue->database, DATABASE_READ);
    for (; *tables; tables++)
        json_set(rows, *tables, json_object_get(read_table(queue, *tables, task)));

    json_object *result = queue_hand_over(queue, rows, error);

    json_object_put(rows);
    return result;
}

static void insert_tables(struct queue *queue, json_object *tables)
{
    json_object_object_foreach (tables, table, rows)
        FOR_EACH_ROW (row, rows)
            database_insert(queue->database, table, row);
}

/* Puts each row's date under its number, and returns `dates`. */
static json_object *add_dates(json_object *dates, json_object *rows)
{
    FOR_EACH_ROW (row, rows)
        json_set_int(dates, json_compact(json_member(row, "id")), json_int(row, "created"));
    return dates;
}

static json_object *read_task_dates(struct queue *queue, struct error *error)
{
    json_object *dates = json_object_new_object();
    int64_t after = 0;

    do {
        database_begin(queue->database, DATABASE_READ);

        json_object *page = ROWS(queue->database, "task numbers", NUMBER(after));

        add_dates(dates, page);
        after = json_int(json_at(page, json_count(page) - 1), "id");
        if (!database_end(queue->database, error)) {
            json_object_put(dates);
            return NULL;
        }
    } while (after);
    return dates;
}

/* Refuses a clash, and sees that nothing submitted from now on can take a number that is to come. */
static void reserve_numbers(struct queue *queue, const char *table, json_object *coming, json_object *there)
{
    json_object_object_foreach (coming, number, date)
        if (json_member(there, number) && !json_object_equal(json_member(there, number), date))
            queue_refuse(queue, "the queue has other %s under the same numbers, such as %s; use a new queue",
                         table, number);
    queue_raise_numbers(queue, table, json_highest_key(coming));
}

/* What is owed to others is copied only into a queue with no task, since any other may have paid it. */
static bool copy_shared_rows(const struct transfer *transfer, json_object *coming, json_object *there,
                             struct error *error)
{
    struct queue *to = transfer->to;
    json_object *tables =
        read_tables(transfer->from,
                    (const char *[]){"batches", "hunts", "tokens", "inputs", "deliveries", NULL}, 0, error);

    if (!tables)
        return false;
    database_begin(to->database, DATABASE_WRITE);
    reserve_numbers(to, "tasks", coming, there);
    FOR_EACH_WORD (table, "batches", "hunts") {
        json_object *theirs = add_dates(json_object_new_object(), json_member(tables, table));
        json_object *ours = add_dates(json_object_new_object(), read_table(to, table, 0));

        reserve_numbers(to, table, theirs, ours);
        json_object_put(ours);
        json_object_put(theirs);
    }
    if (json_object_object_length(there) || ROW(to->database, "whole deliveries", TEXT(NULL))) {
        json_object_object_del(tables, "deliveries");
        json_object_object_del(tables, "inputs");
    }
    insert_tables(to, tables);
    json_object_put(tables);
    return database_end(to->database, error);
}

/* Takes over the path, and returns that of a copy which the storage may move. What is absent is `refused`. */
static char *link_aside(const struct transfer *transfer, char *path, struct error *error)
{
    char *copy = storage_scratch_name(transfer->to->site.home, "copy");
    struct error ignored;
    bool ok = path && tree_link(path, copy, error);

    if (path && !ok && access(path, F_OK) < 0)
        error_refuse(error, "%s is missing", path);
    free(path);
    if (ok)
        return copy;
    remove_tree(copy, &ignored);
    free(copy);
    return NULL;
}

/* Takes over the path, and returns `ok`. */
static bool clear_away(char *copy, bool ok)
{
    struct error ignored;

    if (copy)
        remove_tree(copy, &ignored);
    free(copy);
    return ok;
}

static bool copy_sample(const struct transfer *transfer, const char *sha256, struct error *error)
{
    struct storage *from = transfer->from->storage, *to = transfer->to->storage;

    if (strlen(sha256) != sizeof(struct digest) - 1 || sha256[strspn(sha256, "0123456789abcdef")])
        return error_refuse(error, "a sample's hash is damaged");
    if (to->keep_sample(to, sha256, "", error))
        return true;

    char *copy = error->code == ERROR_REFUSED
                     ? link_aside(transfer, from->fetch_sample(from, sha256, error), error)
                     : NULL;

    return clear_away(copy, copy && to->keep_sample(to, sha256, copy, error));
}

/* Gives the row its new edition. */
static bool copy_run(const struct transfer *transfer, json_object *task, struct error *error)
{
    struct storage *from = transfer->from->storage, *to = transfer->to->storage;
    int64_t id = json_int(task, "id");
    char *copy =
        link_aside(transfer, from->fetch_run(from, id, json_text(task, "edition"), NULL, error), error);

    json_set(task, "edition", NULL);
    return clear_away(copy, copy && to->remove_run(to, id, error) &&
                                to->keep_run(to, id, copy, false, task, error));
}

static bool copy_failures(const struct transfer *transfer, json_object *task, struct error *error)
{
    struct storage *from = transfer->from->storage, *to = transfer->to->storage;
    char *folder = from->fetch_failures(from, json_int(task, "id"), error);
    bool ok = folder != NULL;

    for (int64_t attempt = 1;
         ok && attempt <= json_int(task, "attempts") && attempt <= LIMIT_INTERRUPTIONS + LIMIT_FAILURES;
         attempt++) {
        char *path = xasprintf("%s/%ld", folder, attempt);

        if (access(path, F_OK) == 0) {
            char *copy = link_aside(transfer, xstrdup(path), error);

            ok = clear_away(copy,
                            copy && to->keep_failure(to, json_int(task, "id"), basename(path), copy, error));
        }
        free(path);
    }
    free(folder);
    return ok;
}

/* A file that is absent or damaged is told in `lack`, and stops nothing. */
static bool goes_on(bool copied, const struct error *error, struct error *lack)
{
    if (!copied && error->code == ERROR_REFUSED)
        *lack = *error;
    return copied || error->code == ERROR_REFUSED;
}

static bool copy_files(const struct transfer *transfer, json_object *tables, struct error *lack,
                       struct error *error)
{
    json_object *task = json_at(json_member(tables, "tasks"), 0), *uses = json_member(tables, "uses");
    bool has_run = json_text_is(task, "status", "reported"),
         has_failed = json_int(task, "attempts") > has_run;

    if (json_int(task, "expired"))
        return true;
    FOR_EACH_ROW (use, uses)
        if (!goes_on(copy_sample(transfer, json_text(use, "sha256"), error), error, lack))
            return false;
    return (!has_run || goes_on(copy_run(transfer, task, error), error, lack)) &&
           (!has_failed || goes_on(copy_failures(transfer, task, error), error, lack));
}

/* A renewed lease is no change. */
static bool is_unchanged(json_object *before, json_object *after)
{
    return json_object_equal(json_member(before, "history"), json_member(after, "history")) &&
           json_count(json_member(before, "tasks")) == json_count(json_member(after, "tasks"));
}

/* A sweep may have taken a sample since it was copied. A task that was running starts again. */
static bool add_task(const struct transfer *transfer, json_object *tables, struct error *error)
{
    struct queue *to = transfer->to;
    json_object *task = json_at(json_member(tables, "tasks"), 0), *uses = json_member(tables, "uses");

    if (json_text_is(task, "status", "running")) {
        json_set_text(task, "status", "pending");
        json_set_int(task, "due", 0);
        json_set(task, "stage", NULL);
        json_set(task, "started", NULL);
    }
    database_begin(to->database, DATABASE_WRITE);
    ROWS(to->database, "lock", TEXT("transfer"));
    FOR_EACH_ROW (use, uses) {
        queue_lock_sample(to, json_text(use, "sha256"), false);
        if (!copy_sample(transfer, json_text(use, "sha256"), error) && error->code != ERROR_REFUSED)
            database_abandon(to->database, error);
    }
    if (!ROW(to->database, "task state", NUMBER(json_int(task, "id"))))
        insert_tables(to, tables);
    return database_end(to->database, error);
}

/* Sets `settled` unless the task changed while its files were copied. */
static bool try_task(struct transfer *transfer, int64_t id, bool *settled, struct error *error)
{
    static const char *const names[] = {TASK_TABLES, NULL};
    json_object *before = read_tables(transfer->from, names, id, error), *after = NULL;
    bool exists = json_count(json_member(before, "tasks"));
    struct error lack = {0}, cause;
    bool copied = !exists || copy_files(transfer, before, &lack, &cause);
    bool ok = before && (after = read_tables(transfer->from, names, id, error));

    *settled = ok && is_unchanged(before, after);
    if (*settled && !copied)
        ok = error_set(error, "task %ld: %.480s", id, cause.message);
    else if (*settled && exists)
        ok = add_task(transfer, before, error);
    else if (ok && exists)
        ok = transfer->to->storage->remove_run(transfer->to->storage, id, error);
    if (ok && *settled && *lack.message)
        progress_say(transfer->progress, "task %ld lacks a file: %s", id, lack.message);
    transfer->copied += ok && *settled && exists;
    transfer->damaged += ok && *settled && *lack.message;
    json_object_put(after);
    json_object_put(before);
    return ok;
}

static bool copy_rules(const struct transfer *transfer, struct error *error)
{
    struct storage *from = transfer->from->storage, *to = transfer->to->storage;
    struct strings paths = {0};
    bool ok = from->fetch_rules(from, error) && to->fetch_rules(to, error) &&
              (access(from->rules, F_OK) < 0 || list_files(from->rules, &paths, error));

    for (size_t i = 0; ok && i < paths.count; i++) {
        const char *below = paths.items[i] + strlen(from->rules);
        char *kept = xasprintf("%s%s", to->rules, below);

        ok = strstr(below, "/.") || access(kept, F_OK) == 0 ||
             to->keep_rule(to, below + 1, paths.items[i], error);
        free(kept);
    }
    strings_free(&paths);
    return ok;
}

static bool copy_tasks(struct transfer *transfer, json_object *coming, json_object *there,
                       struct error *error)
{
    int64_t done = 0;

    json_object_object_foreach (coming, number, date) {
        (void)date;
        transfer->present += json_member(there, number) != NULL;
        for (bool settled = json_member(there, number); !settled;)
            if (!try_task(transfer, strtoll(number, NULL, 10), &settled, error))
                return false;
        if (++done % SAY_EVERY == 0)
            progress_say(transfer->progress, "%ld of %d tasks", done, json_object_object_length(coming));
    }
    return true;
}

/* What is still to be swept might be a run that is about to come back. */
bool transfer_run(struct transfer *transfer, struct error *error)
{
    json_object *coming = read_task_dates(transfer->from, error),
                *there = coming ? read_task_dates(transfer->to, error) : NULL;
    bool ok = there && copy_shared_rows(transfer, coming, there, error) && queue_sweep(transfer->to, error) &&
              copy_rules(transfer, error) && copy_tasks(transfer, coming, there, error);

    json_object_put(there);
    json_object_put(coming);
    return ok;
}
