/* The computers that share a queue. queue.h has the conventions. All but queue_lead need PostgreSQL. */
#pragma once

#include "detonator/service/queue/database/database.h"
#include "detonator/service/queue/queue.h"

/* Says that the worker {name, slots, offers, version} is up, for the length of a lease. */
bool queue_heartbeat(struct queue *queue, json_object *worker, struct error *error);
bool queue_remove_worker(struct queue *queue, const char *name, struct error *error);
/* Each with its `running`, `seen` and `up`. */
json_object *queue_workers(struct queue *queue, struct error *error);

/* Whether this connection is the one that acts for this purpose. It stays so until it closes, or is silent
 * for a lease.
 */
bool queue_lead(struct queue *queue, const char *purpose, const char *subject);

/* Waits for up to this long, and returns the bits of enum news. The connection serves nothing else. */
unsigned queue_await(struct queue *queue, int64_t duration);

/* Folds the sums, and forgets the workers that have been down for an hour. */
bool queue_tidy(struct queue *queue, struct error *error);
