/* What the queue's own files share. The functions work inside a transaction. */
#pragma once

#include "detonator/service/queue/database/database.h"
#include "detonator/service/queue/database/date.h"
#include "detonator/service/queue/queue.h"

struct queue {
    struct site site;
    struct storage *storage;
    struct database *database;
};

/* Ends the transaction, and gives a reference to `result` as queue.h describes. */
json_object *queue_hand_over(struct queue *queue, json_object *result, struct error *error);
void queue_refuse(struct queue *queue, const char *format, ...) PRINTF_LIKE(2);

/* The member's text, or SQL's null. */
static inline struct value member(json_object *object, const char *key)
{
    return TEXT(json_member(object, key) ? json_text(object, key) : NULL);
}

/* So that the sample is not swept while a task takes it up, nor the other way round. */
void queue_lock_sample(struct queue *queue, const char *sha256, bool to_remove);
/* New rows of the table then get higher numbers than this. */
void queue_raise_numbers(struct queue *queue, const char *table, int64_t number);

/* Locks the task that a worker with these offers, which may be NULL, is to run next. Returns it, or 0. */
int64_t shares_choose_task(struct queue *queue, const char *offers);

/* Within a transaction. Returns the new task's number. */
int64_t task_add(struct queue *queue, json_object *order, const char *submitter, const char *key,
                 int64_t batch);
/* Queues it again with the report's suggestion, unless that is NULL or it has had `most` retries. */
void task_retry(struct queue *queue, int64_t id, json_object *suggestion, unsigned most);

/* The events that link a task and its retry. */
#define NOTE_RETRIED "retried"
#define NOTE_RETRY "retry"

/* Gives a task its `retry` and `retry_of`. */
void task_add_retries(struct queue *queue, json_object *task);

/* Takes over `detail`, which may be NULL. */
void task_note(struct queue *queue, int64_t id, const char *event, const char *by, json_object *detail);
/* That event's detail, or NULL. */
json_object *history_find(json_object *history, const char *event);
/* Also tells the webhooks and the outbox. `reason` is bytes, or NULL. */
void task_end(struct queue *queue, int64_t id, const char *status, const char *reason, const char *by);
/* Stores the verdict, and replaces the terms that came from the report. */
void task_judge(struct queue *queue, int64_t id, json_object *index, int64_t bytes);
/* `previous` is the verdict before a change, or NULL; `comment` may be NULL too. */
void task_announce(struct queue *queue, int64_t id, const char *event, json_object *previous,
                   json_object *comment);

/* These give a new {verdict, score}: the source's, and the analysis's own, whoever has overruled it. */
json_object *verdict_of(json_object *source);
json_object *task_analysed_verdict(struct queue *queue, int64_t id);

/* What a task is found by: from its order, and from the index of its report. */
void terms_add_submitted(struct queue *queue, int64_t id, json_object *order);
void terms_add_reported(struct queue *queue, int64_t id, json_object *index);
/* The form in which a text is stored and looked up, as a new string. */
char *terms_normal(const char *text);
/* The tasks most like the one that `subject` names by its number or a hash, or like that TLSH. */
json_object *terms_find_similar(struct queue *queue, const char *subject, int64_t limit);
/* The words of a name or a title, each of which is a term too. */
void terms_split(const char *text, struct strings *words);
