/*
 * The durable queue. Each function is one transaction. Tasks are JSON objects, as openapi.yaml describes
 * them.
 *
 * A function that returns JSON gives the caller a reference, or NULL with the reason. Where NULL can also
 * mean that there is no such thing, the error's message is then empty.
 */
#pragma once

#include "common/stored/json.h"
#include "detonator/service/storage/storage.h"

#define TASK_STATUSES "pending", "running", "reported", "failed", "refused", "cancelled"

struct queue;

struct site site_local(const char *home);

/* Refuses a site whose store is not the one that the queue has used so far. */
struct queue *queue_open(const struct site *site, struct error *error);
void queue_close(struct queue *queue);
/* Makes the indexes that a queue of an earlier version lacks. Without them it is only slower. */
bool queue_add_indexes(struct queue *queue, struct error *error);
struct storage *queue_storage(const struct queue *queue);
/* Whether the last call failed for want of the database's server. */
bool queue_is_out_of_reach(const struct queue *queue);

static inline bool task_has_ended(json_object *task)
{
    return !json_text_is(task, "status", "pending") && !json_text_is(task, "status", "running");
}

/* Submitting; see order.h for what an order holds */

struct submitting {
    json_object *orders; /* each is given its task's `id` */
    const char *submitter;
    const char *batch; /* a name, if the tasks are to be a batch */
    const char *key;   /* if set, a second request with this key gives the first one's answer */
    int64_t quota;     /* if set, the most tasks that the submitter may have waiting */
};

/* The number of the first setting, "PATTERN=NUMBER" or "NUMBER", that fits the submitter. */
int64_t queue_allowance(const struct strings *settings, const char *submitter, int64_t fallback);

/* Gives {task, batch, repeated}, with the first task's number, once the tasks and their files are on disk. If
 * they would exceed the quota, it gives {over_quota} and takes none. */
json_object *queue_submit(struct queue *queue, const struct submitting *submitting, struct error *error);

/* Reading */

/* With its `history` and the `rules` that matched. */
json_object *queue_task(struct queue *queue, int64_t id, struct error *error);

/* For a task that has a report: the storage's fetch_run and list_run. */
char *queue_fetch_run(struct queue *queue, int64_t id, const char *name, struct error *error);
json_object *queue_list_run(struct queue *queue, int64_t id, struct error *error);

/* A member that is zero selects everything. */
#define STAGE_ANALYSING "analysing" /* a running task has that stage from before it reads its last rules */

struct selection {
    int64_t before, offset, limit;
    const char *status, *verdict, *tag;
    int64_t batch, since;
    const char *search; /* as docs/service.md describes it */
};

/* Newest first, but by likeness for a search that starts with "similar:". */
json_object *queue_list(struct queue *queue, const struct selection *selection, struct error *error);

typedef bool task_visitor(json_object *task, void *context, struct error *error);

/* Visits every such task, newest first, until one visit fails. It reads `limit` at a time, and visits outside
 * a transaction. */
bool queue_each(struct queue *queue, struct selection selection, task_visitor *visit, void *context,
                struct error *error);
/* Needs a status. Its time grows with the number of tasks. Returns -1 with the reason. */
int64_t queue_count(struct queue *queue, const struct selection *selection, struct error *error);
/* How many tasks a rule matches. Returns -1 with the reason. */
int64_t queue_count_matches(struct queue *queue, const char *rule, struct error *error);
json_object *queue_batches(struct queue *queue, int64_t before, int64_t limit, struct error *error);
/* {status{}, verdict{}, ended{}, total{bytes, milliseconds, deliveries, oldest_pending}, and the active tasks
 * by image{}} */
json_object *queue_tallies(struct queue *queue, struct error *error);

/* Working. A lease is a task's `id` and `attempts`, as queue_claim gave them. */

/* Adds "KIND:NAME" to a task's needs or a worker's offers, in the one spelling by which they are compared. */
void queue_add_ability(json_object *list, const char *kind, const char *name);
/*
 * Also puts back the tasks whose leases have run out. `worker` is {name, offers}, or NULL to take any task. A
 * task needs "net:MODE", "image:NAME", "engine:NAME" if it names one, and "feature:responses" if it has
 * such a file, which older workers would put in the guest.
 */
json_object *queue_claim(struct queue *queue, json_object *worker, struct error *error);
/* Ends the leases of the worker with this name, or with NULL all, for a service that knows that their jobs
 * are gone. */
bool queue_recover(struct queue *queue, const char *worker, struct error *error);
/* Leaves the task to a worker that also has this image. */
bool queue_hand_back(struct queue *queue, json_object *lease, const char *image, bool *held,
                     struct error *error);
/* These three set `held` to false, and change nothing, if the task has been taken from this lease. */
bool queue_renew(struct queue *queue, json_object *lease, const char *stage, bool *held, struct error *error);
/* `index` is the presenter's, and `bytes` the size of the task's folder. It may have up to `retries`. */
bool queue_report(struct queue *queue, json_object *lease, json_object *index, int64_t bytes,
                  unsigned retries, bool *held, struct error *error);
/*
 * The newest task, as {id, edition}, whose index was `reusable` by this key, that ended within that time with
 * a verdict that is not inconclusive, and that still has its files. An index that names one as `reused` says
 * so in the history.
 */
json_object *queue_find_reusable(struct queue *queue, const char *key, int64_t age, struct error *error);
/* A refusal ends the task. Anything else is tried again, and less often if it is the task's `own_fault`. */
bool queue_fail(struct queue *queue, json_object *lease, const struct error *cause, bool own_fault,
                bool *held, struct error *error);
/* Stores the folder of an attempt that failed. It stays until the task's files go. */
bool queue_keep_failure(struct queue *queue, json_object *lease, const char *folder, struct error *error);

/* Changing */

/* {before, after, changed}, from two indexes. Other rules are a change too. */
json_object *verdict_change(json_object *before, json_object *after);
/* Gives that change. Unless it is to `keep` the index, it only compares. */
json_object *queue_revise(struct queue *queue, int64_t id, json_object *index, bool keep, const char *by,
                          struct error *error);
/* Refuses a task that has ended. */
bool queue_cancel(struct queue *queue, int64_t id, const char *by, struct error *error);
bool queue_delete(struct queue *queue, int64_t id, const char *by, struct error *error);
/* Gives up the files of the oldest task, if it ended before `date` or all together exceed `bytes`. Sets `id`
 * to it, or 0. */
bool queue_expire(struct queue *queue, int64_t date, int64_t bytes, int64_t *id, struct error *error);
/* Removes one expired task or one hunt from before `date`, if it has `found` any; also old tokens and
 * sessions. */
bool queue_prune(struct queue *queue, int64_t date, bool *found, struct error *error);
/* Removes from the disk what those two have given up. */
bool queue_sweep(struct queue *queue, struct error *error);
