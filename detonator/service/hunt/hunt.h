/* Trying rules on stored runs, with no guest. */
#pragma once

#include "detonator/results/rule_plan.h"
#include "detonator/service/queue/queue.h"

struct hunt {
    struct queue *queue;
    const struct rule_choice *rules; /* today's */
    const struct buffer
        *tried; /* a plan with the new files; with none, a run matches if today's rules change it */
    json_object
        *request; /* {since, tag, apply}, and perhaps the rules to `withdraw`; from hunt_read_request */
    const char *by;
    bool loose_runs_too; /* those in runs/, which are no tasks */
    /* {total, searched, expired, unreadable, matched, changed, rules, warnings[], before}, and the rules
     * `tried`, `added` and `removed`. A hunt goes on from it. */
    json_object *progress;
    /* Is told now and then, and after a run with {task, folder, name, sha256, net, rules, before, after,
     * changed} if it matched. */
    bool (*step)(const struct hunt *hunt, json_object *match, struct error *error);
    void *context;
    int64_t id; /* in the queue, by the end of the first step; or 0 */
};

/* From the fields since, tag, apply and withdraw. Returns NULL with the reason. */
json_object *hunt_read_request(json_object *fields, struct error *error);
json_object *hunt_begin_progress(void);
/* Puts what a user is told of both into `result`. */
void hunt_describe(json_object *result, json_object *request, json_object *progress);

bool hunt_run(const struct hunt *hunt, struct error *error);
