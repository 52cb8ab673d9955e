/* The routes' handlers, and what they share. openapi.yaml describes those of our own API. */
#pragma once

#include "detonator/live/place.h"
#include "detonator/service/http/exchange.h"

handler api_submit, api_submit_batch, api_rerun, api_rerun_tag;
handler api_list, api_search, api_task, api_progress, api_cancel, api_cancel_tag, api_delete, api_delete_tag;
handler api_comment, api_overrule, api_restore_verdict;
handler api_report, api_page, api_member_report, api_member_page, api_export, api_diff, api_evidence,
    api_evidence_file, api_sample, api_archive;
handler api_batches, api_batch, api_matrix;
handler api_hunt_start, api_hunts, api_hunt, api_hunt_cancel, api_hunt_rules, api_hunt_apply,
    api_applied_rules;
handler api_guests, api_guest_start, api_guest, api_guest_delete, api_guest_steer, api_guest_checkpoint,
    api_guest_fork, api_guest_exec, api_guest_put, api_guest_get, api_guest_report, api_guest_page,
    api_guest_archive;
handler api_terminal_read, api_terminal_type, api_screen_read, api_screen_touch;
handler api_alive; /* it is given no queue */
handler api_health, api_status, api_metrics, api_description, api_static;

/* Answers 404 unless there is such a task. */
bool api_check_task(struct exchange *exchange, int64_t id, struct error *error);
/* These return NULL with the reason and its status. */
json_object *api_find_task(struct exchange *exchange, int64_t id, struct error *error);
/* As queue_fetch_run. */
char *api_find_run(struct exchange *exchange, int64_t id, const char *name, struct error *error);
/* Tasks, each with what it waits for. */
json_object *api_select(struct exchange *exchange, const struct selection *selection, struct error *error);
/* Visits each task with the request's one tag, or of its batch, that fits its other filters; as queue_each
 * does. */
bool api_each_tagged(struct exchange *exchange, task_visitor *visit, void *context, struct error *error);
/* Submits the request's file or URL with these fields, and gives the task. */
json_object *api_submit_one(struct exchange *exchange, json_object *fields, struct error *error);
/* The body of GET /status. */
json_object *api_describe_service(struct exchange *exchange, struct error *error);

bool api_remove(struct exchange *exchange, int64_t id, struct error *error);
/* Has the presenter do `task` with the report of the exchange's task, as any ruling has left it. */
bool api_present(struct exchange *exchange, const char *task, struct buffer *result, struct error *error);

/* Replies with that file of the run of the exchange's task. */
bool api_reply_from_run(struct exchange *exchange, const char *name, const char *type, struct error *error);

/* Opens the live guest that the path names, or answers 404. Call place_close in any case. */
bool api_open_guest(struct exchange *exchange, struct place *place, struct error *error);
/* Gives a page that holds a report an origin of its own. Returns true. */
bool api_confine_page(struct exchange *exchange);

/* Reads the fields `before` and `limit`. */
bool api_read_page(struct exchange *exchange, int64_t *before, int64_t *limit, struct error *error);
/* {KEY: rows, next}, where `next` is the next page's `before`: the last row's `number`. Takes over the rows.
 */
json_object *api_page_of(const char *key, json_object *rows, const char *number, int64_t limit);
