/* What the queue still owes to others: results for the outbox, and webhooks. queue.h has the conventions. */
#pragma once

#include "detonator/service/queue/queue.h"

/* An input is known by the `input` key of its order. */
bool queue_has_input(struct queue *queue, const char *key, bool *has, struct error *error);
/* Some inputs whose tasks have ended, as {key, result, staged}, in the order of those tasks and after this
 * one. Of a shared queue, only those of this watched folder. */
json_object *queue_ended_inputs(struct queue *queue, const char *folder, int64_t after, struct error *error);
/* Notes that the result's folder is whole under its temporary name. */
bool queue_stage_input(struct queue *queue, const char *key, struct error *error);
bool queue_forget_input(struct queue *queue, const char *key, struct error *error);

#define DELIVERY_DAYS 3

/* From now on, each ending is owed to these. What is owed to another URL waits in case it comes back. */
bool queue_set_webhooks(struct queue *queue, const struct strings *urls, struct error *error);
/* One that is due, as {id, body, created, attempts}. */
json_object *queue_next_delivery(struct queue *queue, const char *url, struct error *error);
/* Forgets it, or with a date, puts it off until then. */
bool queue_settle_delivery(struct queue *queue, int64_t id, int64_t again, struct error *error);
