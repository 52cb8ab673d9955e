/* What every process of the service shares: its settings, a bell, and how far it is from stopping. */
#pragma once

#include <stdatomic.h>

#include "detonator/service/queue/queue.h"
#include "detonator/settings/values.h"

enum phase {
    PHASE_SERVING,
    PHASE_DRAINING, /* nothing new is accepted or started */
    PHASE_ENDING    /* the workers have gone */
};

struct service {
    const char *home;
    struct site site;
    bool only_works;               /* it is `detonator worker` */
    const struct options *options; /* also the defaults of every run */
    struct rule_choice rules;
    unsigned workers, retries;
    char *watch, *outbox; /* absolute, or NULL */
    int64_t settle, keep_time, history_time;
    int64_t reuse_time; /* 0 if no task is answered from another */
    int64_t keep_bytes, min_free, max_upload;
    bool no_auth, keeps_warm;
    struct buffer certificate, key; /* empty without TLS */
    int listener;
    char *url;
    struct {
        _Atomic uint32_t rings, recalls;
        _Atomic enum phase phase;
    } * shared;
};

/* From the options queue, store, s3-endpoint and lease. */
bool site_configure(struct site *site, const char *home, const struct options *options, struct error *error);

/* If root starts it on a state folder that is another account's, the process becomes that account. */
bool service_leave_root(const char *home, struct error *error);
/* Checks every setting. Call service_free whether or not it fails. */
bool service_configure(struct service *service, const char *home, const struct options *options,
                       bool only_works, struct error *error);
void service_free(struct service *service);
/* Whether nobody on the way can read or change what is sent there: it has TLS, or is on this computer. */
bool service_trusts_url(const char *url);

/* Tells every process that the queue has changed. */
void service_ring(const struct service *service);
/* The same, if a running task may have been cancelled. */
void service_recall(const struct service *service);
/* Waits until the bell has rung since `heard`, or for this long. Updates `heard`. */
void service_wait(const struct service *service, uint32_t *heard, int64_t duration);

/* This computer's workers, as {name, slots, offers, version}. */
json_object *service_describe_worker(const struct service *service);

int64_t service_free_bytes(const struct service *service);
/* Whether this many more bytes may be submitted now. */
bool service_check_accepting(const struct service *service, int64_t bytes, struct error *error);
/* Runs go on for half of the reserve after submissions have stopped. */
bool service_has_room_to_run(const struct service *service);

/* Replaces a task's `ahead`, `retry_at` and `unmet` with the sentence `waiting_for`, which is null unless it
 * is pending. */
json_object *service_explain(const struct service *service, json_object *task);

/* The service's processes. The supervisor restarts any that dies. `number` tells those of one kind apart. */
typedef void process_main(const struct service *service, struct queue *queue, unsigned number);

process_main http_server_main, worker_main, hunter_main, watcher_main, webhook_sender_main, retention_main,
    listener_main, heartbeat_main;

/* Fails if a service is running on the state folder, and keeps one from starting until this process ends. */
bool service_lock_home(const char *home, struct error *error);

#define SERVICE_URL_FILE "service.url" /* in the state folder, for the commands that call the API */

/* Returns once a signal has drained it. */
bool service_run(struct service *service, struct error *error);
