#include "detonator/run/watch.h"

#include <string.h>

#include "common/clock.h"
#include "common/limits.h"
#include "common/run_folder.h"
#include "introspection/frames.h"

struct watch {
    struct guest *guest;
    const struct run_request *request;
    int64_t started;   /* by clock_steady; 0 until the agent starts the sample */
    int64_t give_up;   /* when an agent that has been told to start or to stop must have done so */
    const char *limit; /* the option whose limit was reached */
    bool silent;
    json_object *clock_pairs;
    uint64_t paired_time, paired_skips;
    bool may_pair_again;
};

/*
 * No time is skipped between a frame and the status after it, so the two clocks are paired there. The next
 * status takes its place if it comes before any skip, since a frame may be stamped a moment after the first.
 */
static void pair_clocks(struct watch *watch)
{
    const struct wire_status *status = &watch->guest->status;
    json_object *pair = json_at(watch->clock_pairs, json_count(watch->clock_pairs) - 1);

    if (status->time == watch->paired_time ||
        (!status->first_frame && (!watch->may_pair_again || status->skips != watch->paired_skips)))
        return;
    if (status->first_frame && json_count(watch->clock_pairs) < LIMIT_CLOCK_PAIRS) {
        pair = json_append_object(watch->clock_pairs);
        json_set_int(pair, "since", (int64_t)status->first_frame);
    }
    json_set_int(pair, "guest", (int64_t)status->last_frame);
    json_set_int(pair, "host", clock_read(CLOCK_REALTIME));
    watch->may_pair_again = status->first_frame;
    watch->paired_time = status->time;
    watch->paired_skips = status->skips;
}

static void enforce_limits(struct watch *watch)
{
    const struct wire_status *status = &watch->guest->status;

    if (watch->limit || status->last || !status->time)
        return;
    if (!watch->started) {
        watch->started = clock_steady();
        watch->give_up = INT64_MAX;
    }
    if (clock_steady() - watch->started < watch->request->timeout)
        return;
    watch->limit = "timeout";
    frame_add(&watch->guest->outbox, WIRE_STOP, NULL, 0, NULL, 0);
    watch->give_up = clock_steady() + LIMIT_STOP_SECONDS * SECOND;
}

static int64_t earlier(int64_t one, int64_t other)
{
    return one < other ? one : other;
}

/* Returns when the job is over, the guest is down, or the agent is lost. */
static bool follow(struct watch *watch, struct error *error)
{
    struct guest *guest = watch->guest;

    while (guest->condition == GUEST_UP && !guest->status.last) {
        /* Starting is the costliest part of a run, and a busy host may start many at once. */
        int64_t patience = (watch->started ? LIMIT_SILENCE_SECONDS : LIMIT_ROLE_SECONDS) * SECOND;
        int64_t lost = earlier(guest->last_sign + patience, watch->give_up);
        bool timing = watch->started && !watch->limit;

        if (clock_steady() >= lost) {
            watch->silent = clock_steady() - guest->last_sign >= LIMIT_SILENCE_SECONDS * SECOND / 2;
            break;
        }
        if (!guest_wait(guest, timing ? earlier(lost, watch->started + watch->request->timeout) : lost,
                        error))
            return false;
        pair_clocks(watch);
        enforce_limits(watch);
    }
    return true;
}

static const char *judge(struct watch *watch, struct buffer *reason)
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

    bool in_time = guest->status.time >= guest->status.end || !watch->limit;

    if (in_time && (!guest->status.processes || guest->status.time < guest->status.end))
        return OUTCOME_COMPLETED;
    watch->limit = in_time ? "guest-time" : "timeout";
    buffer_printf(
        reason, "%s after %g s of %s time (--%s)",
        guest->status.processes ? "it was still running" : "what it left was still being watched",
        (double)(in_time ? (int64_t)(guest->status.end - guest->status.started) : watch->request->timeout) /
            (double)SECOND,
        in_time ? "guest" : "real", watch->limit);
    return OUTCOME_TIMEOUT;
}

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
    json_set_int(record, "events_dropped", (int64_t)guest->receiver_totals.events_dropped);
    json_set_int(record, "files_omitted", guest->status.files_omitted);
    json_set_int(record, "dumps_omitted", guest->status.dumps_omitted);
    json_set_int(record, "packets_dropped", (int64_t)guest->recorder_totals.packets_dropped);
    json_set_int(record, "packets_over_limit", (int64_t)guest->recorder_totals.packets_over_limit);
    json_set_int(record, "simulated_records_omitted", (int64_t)guest->internet_totals.records_omitted);
    json_set_int(record, "console_bytes_dropped", (int64_t)guest->console_dropped);
}

bool watch_guest(struct guest *guest, const struct run_request *request, json_object *record,
                 struct error *error)
{
    struct watch watch = {.guest = guest,
                          .request = request,
                          .give_up = clock_steady() + LIMIT_START_SECONDS * SECOND,
                          .clock_pairs = json_object_new_array()};
    struct buffer reason = {0};
    struct error later;
    bool followed = follow(&watch, error);
    bool ok = guest_stop(guest, followed ? error : &later) && followed &&
              (guest->status.time || error_set(error, "the restored guest did not take the sample%s%s",
                                               *guest->reason ? ": " : "", guest->reason));
    const char *outcome = ok ? judge(&watch, &reason) : OUTCOME_MONITOR_LOST;

    if (!ok)
        buffer_add_text(&reason, error->message);
    json_set_text(record, "outcome", outcome);
    json_set_bytes(record, "reason", buffer_text(&reason));
    json_set_text(record, "limit", strcmp(outcome, OUTCOME_TIMEOUT) == 0 ? watch.limit : NULL);
    record_totals(guest, record);
    json_set(record, "clock_pairs", watch.clock_pairs);
    buffer_free(&reason);
    return ok;
}
