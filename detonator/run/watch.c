#include "detonator/run/watch.h"

#include <string.h>
#include <sys/param.h>

#include "common/clock.h"
#include "common/limits.h"
#include "common/run_folder.h"
#include "detonator/run/reboot.h"
#include "introspection/frames.h"

struct watch watch_set_up(struct guest *guest, const struct run_request *request,
                          const struct progress *progress, json_object *record)
{
    if (!json_object_is_type(json_member(record, "clock_pairs"), json_type_array))
        json_set_array(record, "clock_pairs");
    return (struct watch){guest, request, progress, record,
                          .give_up = clock_steady() + LIMIT_START_SECONDS * SECOND};
}

/*
 * No time is skipped between a frame and the status after it, so the two clocks are paired there. The next
 * status takes its place if it comes before any skip, since a frame may be stamped a moment after the first.
 */
static void pair_clocks(struct watch *watch)
{
    const struct wire_status *status = &watch->guest->status;
    json_object *pairs = json_member(watch->record, "clock_pairs"),
                *pair = json_at(pairs, json_count(pairs) - 1);

    if (status->time == watch->paired_time ||
        (!status->first_frame && (!watch->may_pair_again || status->skips != watch->paired_skips)))
        return;
    if (status->first_frame && json_count(pairs) < LIMIT_CLOCK_PAIRS) {
        pair = json_append_object(pairs);
        json_set_int(pair, "since", (int64_t)status->first_frame);
    }
    json_set_int(pair, "guest", (int64_t)status->last_frame);
    json_set_int(pair, "host", clock_read(CLOCK_REALTIME));
    watch->may_pair_again = status->first_frame;
    watch->paired_time = status->time;
    watch->paired_skips = status->skips;
}

static void tell_to_stop(struct watch *watch)
{
    frame_add(&watch->guest->outbox, WIRE_STOP, NULL, 0, NULL, 0);
    watch->is_stopping = true;
    watch->give_up = clock_steady() + LIMIT_STOP_SECONDS * SECOND;
}

/* A live guest outlasts --timeout, which only ends its skipping of time. */
static void enforce_limits(struct watch *watch)
{
    const struct wire_status *status = &watch->guest->status;

    if (watch->was_settled && !status->settled && !watch->is_stopping)
        watch->limit = NULL;
    watch->was_settled = status->settled;
    if (watch->is_stopping || status->last || status->time <= watch->guest->plan.before.time)
        return;
    if (!watch->started || (watch->request->is_live && (status->attended || watch->guest->is_held))) {
        watch->started = clock_steady();
        watch->give_up = INT64_MAX;
    }
    if (watch->limit || clock_steady() - watch->started < watch->request->timeout)
        return;
    watch->limit = "timeout";
    if (watch->request->is_live)
        frame_add(&watch->guest->outbox, WIRE_GO, &(int64_t){0}, sizeof(int64_t), NULL, 0);
    else
        tell_to_stop(watch);
}

void watch_stop(struct watch *watch, const char *ender)
{
    if (!watch->guest->status.settled && !watch->limit) {
        watch->limit = "timeout";
        watch->ender = ender;
    }
    tell_to_stop(watch);
}

bool watch_is_over(const struct watch *watch)
{
    return watch->guest->condition != GUEST_UP || watch->guest->status.last || watch->is_lost;
}

/* Each boot has the whole of --timeout. */
static bool reboot(struct watch *watch, struct error *error)
{
    if (watch->is_stopping) {
        guest_set_down(watch->guest, "the guest rebooted as its time ran out");
        return true;
    }

    bool ok = reboot_guest(watch->guest, watch->request, watch->progress, watch->record, error);

    watch->started = 0;
    watch->give_up = clock_steady() + LIMIT_START_SECONDS * SECOND;
    return ok;
}

bool watch_step(struct watch *watch, int64_t deadline, struct error *error)
{
    struct guest *guest = watch->guest;
    /* Starting is the costliest part of a run, and a busy host may start many at once. */
    int64_t patience = (watch->started ? LIMIT_SILENCE_SECONDS : LIMIT_ROLE_SECONDS) * SECOND;
    int64_t lost = MIN(guest->last_sign + patience, watch->give_up);

    if (clock_steady() >= lost && !guest->is_held) {
        watch->silent = clock_steady() - guest->last_sign >= LIMIT_SILENCE_SECONDS * SECOND / 2;
        watch->is_lost = true;
        return true;
    }
    if (watch->started && !watch->limit)
        lost = MIN(lost, watch->started + watch->request->timeout);
    if (!guest_wait(guest, MIN(lost, deadline), error))
        return false;
    pair_clocks(watch);
    if (guest->status.halt == HALT_REBOOTING && guest->condition == GUEST_UP)
        return reboot(watch, error);
    enforce_limits(watch);
    return true;
}

static const char *judge_limits(const struct watch *watch, struct buffer *reason, const char **limit)
{
    const struct wire_status *status = &watch->guest->status;
    bool in_time = !watch->limit || (status->time >= status->end && !watch->request->is_live);

    if (in_time && (!status->processes || status->time < status->end))
        return OUTCOME_COMPLETED;
    *limit = in_time ? "guest-time" : "timeout";
    buffer_add_text(reason,
                    status->processes ? "it was still running" : "what it left was still being watched");
    if (watch->ender)
        buffer_printf(reason, " when %s", watch->ender);
    else
        buffer_printf(reason, " after %g s of %s time (--%s)",
                      (double)(in_time ? (int64_t)(status->end - status->started) : watch->request->timeout) /
                          (double)SECOND,
                      in_time ? "guest" : "real", *limit);
    return OUTCOME_TIMEOUT;
}

static const char *judge(const struct watch *watch, struct buffer *reason, const char **limit)
{
    const struct guest *guest = watch->guest;

    if (guest->condition != GUEST_UP) {
        buffer_add_text(reason, guest->reason);
        return guest->condition == GUEST_DOWN ? OUTCOME_GUEST_DOWN : OUTCOME_MONITOR_LOST;
    }
    if (!guest->status.last) {
        buffer_add_text(reason, watch->silent    ? "the agent fell silent"
                                : watch->started ? "the agent would not stop"
                                                 : "the agent would not start");
        if (watch->silent && guest->receiver_totals.bytes_left_over)
            buffer_add_text(reason, " in the middle of a frame");
        return OUTCOME_MONITOR_LOST;
    }
    if (guest->status.start_error) {
        buffer_printf(reason, "the guest could not start it: %s", strerror(guest->status.start_error));
        return OUTCOME_NOT_EXECUTED;
    }
    return judge_limits(watch, reason, limit);
}

static void add_count(json_object *record, const char *key, uint64_t count)
{
    json_set_int(record, key, (int64_t)((uint64_t)json_int(record, key) + count));
}

/* The agent's counts are in a checkpoint's RAM, and so go on by themselves. Those of the roles start again.
 */
static void record_totals(const struct guest *guest, json_object *record)
{
    json_set_int(record, "start_error", guest->status.start_error);
    json_set_int(record, "wait_status", guest->status.wait_status);
    json_set_int(record, "guest_started", (int64_t)guest->status.started);
    json_set_int(record, "guest_ended", (int64_t)guest->status.time);
    json_set_flag(record, "ended_idle", guest->status.idle);
    json_set_int(record, "skips", (int64_t)guest->status.skips);
    json_set_int(record, "skipped", (int64_t)guest->status.skipped);
    json_set_int(record, "events_lost", (int64_t)guest->status.events_lost);
    add_count(record, "events_dropped",
              guest->events_dropped +
                  MAX(guest->receiver_totals.events_dropped, guest->status.events_dropped));
    json_set_int(record, "files_omitted", guest->status.files_omitted);
    json_set_int(record, "dumps_omitted", guest->status.dumps_omitted);
    add_count(record, "packets_dropped", guest->recorder_totals.packets_dropped);
    add_count(record, "packets_over_limit", guest->recorder_totals.packets_over_limit);
    add_count(record, "simulated_records_omitted", guest->internet_totals.records_omitted);
    add_count(record, "console_bytes_dropped", guest->console_dropped);
}

static void record_outcome(const struct watch *watch, json_object *record, const char *outcome,
                           struct buffer *reason, const char *limit)
{
    json_set_text(record, "outcome", outcome);
    json_set_bytes(record, "reason", buffer_text(reason));
    json_set_text(record, "limit", limit);
    record_totals(watch->guest, record);
    buffer_free(reason);
}

json_object *watch_describe(const struct watch *watch)
{
    struct watch now = *watch;
    struct buffer reason = {0};
    json_object *record = NULL;
    const char *limit = NULL;

    if (!watch->guest->status.settled && !watch->limit) {
        now.limit = "timeout";
        now.ender = "this report was made";
    }
    json_object_deep_copy(watch->record, &record, NULL);

    const char *outcome = judge_limits(&now, &reason, &limit);

    record_outcome(watch, record, outcome, &reason, limit);
    return record;
}

bool watch_end(struct watch *watch, bool followed, struct error *error)
{
    struct guest *guest = watch->guest;
    struct buffer reason = {0};
    struct error later;
    const char *limit = NULL;
    bool ok = guest_stop(guest, followed ? error : &later) && followed &&
              (guest->status.time || error_set(error, "the restored guest did not take the sample%s%s",
                                               *guest->reason ? ": " : "", guest->reason));
    const char *outcome = ok ? judge(watch, &reason, &limit) : OUTCOME_MONITOR_LOST;

    if (!ok)
        buffer_add_text(&reason, error->message);
    record_outcome(watch, watch->record, outcome, &reason, limit);
    return ok;
}
