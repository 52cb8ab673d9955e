/* How a task ends, changes its verdict, expires or goes. */
#include <string.h>
#include <unistd.h>

#include "common/limits.h"
#include "common/stored/digest.h"
#include "detonator/service/queue/inside.h"
#include "detonator/service/storage/storage.h"

#define RESULT_FORMAT 1

/* The members of an archive that a rule matched, each once. */
static json_object *list_members(json_object *rules)
{
    json_object *members = json_object_new_array();

    FOR_EACH_ROW (rule, rules) {
        json_object *matched = json_member(rule, "members");

        FOR_EACH_ROW (row, matched)
            if (!json_find(members, "folder", json_text(row, "folder")))
                json_append(members, json_object_get(row));
    }
    return members;
}

void task_announce(struct queue *queue, int64_t id, const char *event, json_object *previous,
                   json_object *comment)
{
    json_object *notice = json_object_new_object(), *task = ROW(queue->database, "task", NUMBER(id));
    struct digest name = digest_random();

    name.hex[32] = '\0';
    if (task)
        task_add_retries(queue, task);
    json_set_text(notice, "id", name.hex);
    json_set_text(notice, "event", event);
    json_set_text(notice, "time", date_text(database_now(queue->database)).text);
    json_set(notice, "task", json_object_get(task));
    json_set(notice, "members",
             list_members(json_member(ROW(queue->database, "task state", NUMBER(id)), "rules")));
    json_set(notice, "previous", json_object_get(previous));
    if (comment)
        json_set(notice, "comment", json_object_get(comment));
    ROWS(queue->database, "add deliveries", TEXT(json_compact(notice)),
         NUMBER(database_now(queue->database)));
    json_object_put(notice);
}

/* The outbox knows three endings, so a cancelled task has failed there. */
static void end_input(struct queue *queue, int64_t id)
{
    json_object *task = ROW(queue->database, "task", NUMBER(id)), *result = json_object_new_object();

    json_set_int(result, "format", RESULT_FORMAT);
    json_set_text(result, "status",
                  json_text_is(task, "status", "cancelled") ? "failed" : json_text(task, "status"));
    json_share(result, "reason", task);
    json_set_int(result, "task", id);
    json_share_each(result, task, "name", "sha256", "reference", "verdict", "score", "net");
    ROWS(queue->database, "end input", NUMBER(id), TEXT(json_compact(result)));
    json_object_put(result);
}

void task_end(struct queue *queue, int64_t id, const char *status, const char *reason, const char *by)
{
    json_object *detail =
        reason ? json_object_new_object() : verdict_of(ROW(queue->database, "task state", NUMBER(id)));

    if (reason)
        json_set_bytes(detail, "reason", reason);
    ROWS(queue->database, "end task", NUMBER(id), TEXT(status), member(detail, "reason"),
         NUMBER(database_now(queue->database)));
    task_note(queue, id, status, by, detail);
    task_announce(queue, id, "task.ended", NULL, NULL);
    end_input(queue, id);
}

void task_judge(struct queue *queue, int64_t id, json_object *index, int64_t bytes)
{
    ROWS(queue->database, "judge task", NUMBER(id), member(index, "verdict"),
         NUMBER(json_int(index, "score")), member(index, "outcome"), member(index, "type"),
         member(index, "summary"), member(index, "tlsh"), member(index, "behaviour"),
         TEXT(json_compact(json_member(index, "rules"))), NUMBER(bytes), member(index, "edition"));
    ROWS(queue->database, "drop terms", NUMBER(id), NUMBER(1));
    terms_add_reported(queue, id, index);
}

/* They must have the same levels. In an archive, they must also match the same members to the same effect.
 * Older tasks do not name those. */
static bool have_same_rules(json_object *one, json_object *other)
{
    FOR_EACH_ROW (rule, other) {
        json_object *known = json_find(one, "rule", json_text(rule, "rule")),
                    *members = json_member(known, "members");

        if (!known || !json_text_is(known, "level", json_text(rule, "level")) ||
            (members && !json_object_equal(members, json_member(rule, "members"))))
            return false;
    }
    return json_count(one) == json_count(other);
}

json_object *verdict_change(json_object *before, json_object *after)
{
    json_object *change = json_object_new_object();
    json_object *old = json_set(change, "before", verdict_of(before));
    bool same = json_object_equal(old, json_set(change, "after", verdict_of(after)));

    json_set_flag(change, "changed",
                  !same || !have_same_rules(json_member(before, "rules"), json_member(after, "rules")));
    return change;
}

static void list_absent(json_object *titles, json_object *rules, json_object *others)
{
    for (size_t i = 0; i < json_count(rules) && json_count(titles) < LIMIT_REPORT_EVIDENCE; i++) {
        json_object *rule = json_at(rules, i), *other = json_find(others, "rule", json_text(rule, "rule"));

        if (!other || !json_text_is(other, "level", json_text(rule, "level")))
            json_include_text(titles, json_text(rule, "title"));
    }
}

/* With the rules that came, went or changed their level, and the hunt that the index names. */
static json_object *describe_revision(json_object *change, json_object *state, json_object *index)
{
    json_object *detail = NULL;

    json_object_deep_copy(change, &detail, NULL);

    json_object *titles = json_set_array(detail, "rules");

    list_absent(titles, json_member(index, "rules"), json_member(state, "rules"));
    list_absent(titles, json_member(state, "rules"), json_member(index, "rules"));
    json_share(detail, "hunt", index);
    return detail;
}

json_object *queue_revise(struct queue *queue, int64_t id, json_object *index, bool keep, const char *by,
                          struct error *error)
{
    database_begin(queue->database, keep ? DATABASE_WRITE : DATABASE_READ);
    if (keep)
        ROWS(queue->database, "lock task", NUMBER(id));

    json_object *state = ROW(queue->database, "task state", NUMBER(id)),
                *ruling = json_member(state, "ruling");
    json_object *in_force = verdict_of(state);

    /* A ruling stands, so the change is that of the analysis's own verdict. */
    if (ruling) {
        json_object *analysed = task_analysed_verdict(queue, id);

        json_share_each(state, analysed, "verdict", "score");
        json_object_put(analysed);
    }

    json_object *change = verdict_change(state, index);

    if (!json_text_is(state, "status", "reported"))
        queue_refuse(queue, "task %ld has no report", id);
    if (keep)
        task_judge(queue, id, index, 0);
    if (keep && ruling)
        ROWS(queue->database, "set verdict", NUMBER(id), member(ruling, "verdict"),
             NUMBER(json_int(ruling, "score")));
    if (keep && json_flag(change, "changed")) {
        task_note(queue, id, "revised", by, describe_revision(change, state, index));
        task_announce(queue, id, "task.revised", in_force, NULL);
    }
    json_object_put(in_force);

    json_object *result = queue_hand_over(queue, change, error);

    json_object_put(change);
    return result;
}

/* A worker may have put the folder in place just before it would have said so. */
static void cancel(struct queue *queue, int64_t id, const char *verb, const char *by)
{
    char *reason = xasprintf("it was %s by %s", verb, by);

    task_end(queue, id, "cancelled", reason, by);
    ROWS(queue->database, "litter folder", NUMBER(id));
    free(reason);
}

bool queue_cancel(struct queue *queue, int64_t id, const char *by, struct error *error)
{
    database_begin(queue->database, DATABASE_WRITE);
    ROWS(queue->database, "lock task", NUMBER(id));

    json_object *state = ROW(queue->database, "task state", NUMBER(id));

    if (task_has_ended(state))
        queue_refuse(queue, "task %ld cannot be cancelled: it has ended as %s", id,
                     state ? json_text(state, "status") : "deleted");
    cancel(queue, id, "cancelled", by);
    return database_end(queue->database, error);
}

static void give_up_files(struct queue *queue, int64_t id)
{
    ROWS(queue->database, "litter samples", NUMBER(id));
    ROWS(queue->database, "litter folder", NUMBER(id));
    ROWS(queue->database, "drop uses", NUMBER(id));
}

bool queue_delete(struct queue *queue, int64_t id, const char *by, struct error *error)
{
    database_begin(queue->database, DATABASE_WRITE);
    ROWS(queue->database, "lock task", NUMBER(id));
    if (!task_has_ended(ROW(queue->database, "task state", NUMBER(id))))
        cancel(queue, id, "deleted", by);
    give_up_files(queue, id);
    ROWS(queue->database, "drop terms", NUMBER(id), NUMBER(0));
    ROWS(queue->database, "drop history", NUMBER(id));
    ROWS(queue->database, "drop hunted", NUMBER(id));

    int64_t batch = json_int(ROW(queue->database, "drop task", NUMBER(id)), "batch");

    ROWS(queue->database, "drop empty batch", NUMBER(batch));
    return database_end(queue->database, error);
}

bool queue_expire(struct queue *queue, int64_t date, int64_t bytes, int64_t *id, struct error *error)
{
    database_begin(queue->database, DATABASE_WRITE);
    *id = json_int(ROW(queue->database, "oldest kept", NUMBER(date), NUMBER(bytes)), "id");
    if (*id) {
        give_up_files(queue, *id);
        ROWS(queue->database, "expire", NUMBER(*id));
        task_note(queue, *id, "expired", NULL, NULL);
    }
    return database_end(queue->database, error);
}

static bool sweep_one(struct queue *queue, json_object *item, struct error *error)
{
    struct storage *storage = queue->storage;
    int64_t task = json_int(item, "task");

    database_begin(queue->database, DATABASE_WRITE);
    if (!task)
        queue_lock_sample(queue, json_text(item, "sha256"), true);

    bool is_needed = task ? ROW(queue->database, "keeps files", NUMBER(task))
                          : ROW(queue->database, "is used", member(item, "sha256"));

    if (!is_needed && database_is_sound(queue->database) &&
        !(task ? storage->remove_failures(storage, task, error)
               : storage->remove_sample(storage, json_text(item, "sha256"), error)))
        database_abandon(queue->database, error);
    ROWS(queue->database, "drop litter", NUMBER(json_int(item, "id")));
    return database_end(queue->database, error);
}

/* Runs go first and outside any transaction: they are slow, and make room for its writing. */
static bool sweep_some(struct queue *queue, json_object *litter, struct error *error)
{
    bool ok = true;

    for (size_t i = 0; ok && i < json_count(litter); i++)
        ok = !json_member(json_at(litter, i), "task") ||
             queue->storage->remove_run(queue->storage, json_int(json_at(litter, i), "task"), error);
    for (size_t i = 0; ok && i < json_count(litter); i++)
        ok = sweep_one(queue, json_at(litter, i), error);
    return ok;
}

bool queue_sweep(struct queue *queue, struct error *error)
{
    for (;;) {
        database_begin(queue->database, DATABASE_READ);

        json_object *litter = queue_hand_over(queue, ROWS(queue->database, "litter", TEXT(NULL)), error);
        bool more = json_count(litter), ok = litter && (!more || sweep_some(queue, litter, error));

        json_object_put(litter);
        if (!ok || !more)
            return ok;
    }
}
