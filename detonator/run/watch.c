#include "detonator/run/watch.h"

#include <inttypes.h>
#include <string.h>

#include "common/clock.h"
#include "common/limits.h"
#include "common/run_folder.h"
#include "introspection/frames.h"

/* A status takes a varying time to arrive, so a smaller change is not the clocks' doing. */
#define CLOCK_TOLERANCE (100 * MILLISECOND)

struct watch {
    struct guest *guest;
    const struct run_request *request;
    int64_t started;   /* by clock_steady; 0 until the agent starts the sample */
    int64_t give_up;   /* when an agent that has been told to start or to stop must have done so */
    const char *limit; /* the option whose limit was reached */
    bool silent;
    json_object *clock_pairs;
    uint64_t paired_time;
    int64_t clock_offset;
};

static void pair_clocks(struct watch *watch)
{
    int64_t host = clock_read(CLOCK_REALTIME), guest = (int64_t)watch->guest->status.time;

    if (watch->guest->status.time == watch->paired_time)
        return;
    watch->paired_time = watch->guest->status.time;
    if (imaxabs(host - guest - watch->clock_offset) < CLOCK_TOLERANCE ||
        json_count(watch->clock_pairs) == LIMIT_CLOCK_PAIRS)
        return;

    json_object *pair = json_append(watch->clock_pairs, json_object_new_object());

    watch->clock_offset = host - guest;
    json_put_int(pair, "host", host);
    json_put_int(pair, "guest", guest);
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
    if (status->time - status->started >= (uint64_t)watch->request->guest_time)
        watch->limit = "guest-time";
    else if (clock_steady() - watch->started >= watch->request->timeout)
        watch->limit = "timeout";
    else
        return;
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
        int64_t lost = earlier(guest->last_sign + LIMIT_SILENCE_SECONDS * SECOND, watch->give_up);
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

static const char *judge(const struct watch *watch, struct buffer *reason)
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
    if (!guest->status.processes || !watch->limit)
        return OUTCOME_COMPLETED;

    bool real = strcmp(watch->limit, "timeout") == 0;

    buffer_printf(reason, "it was still running after %g s of %s time (--%s)",
                  (double)(real ? watch->request->timeout : watch->request->guest_time) / (double)SECOND,
                  real ? "real" : "guest", watch->limit);
    return OUTCOME_TIMEOUT;
}

static void record_totals(const struct guest *guest, json_object *record)
{
    json_put_int(record, "start_error", guest->status.start_error);
    json_put_int(record, "wait_status", guest->status.wait_status);
    json_put_int(record, "guest_started", (int64_t)guest->status.started);
    json_put_int(record, "guest_ended", (int64_t)guest->status.time);
    json_put_int(record, "events_lost", (int64_t)guest->status.events_lost);
    json_put_int(record, "events_dropped", (int64_t)guest->receiver_totals.events_dropped);
    json_put_int(record, "files_omitted", guest->status.files_omitted);
    json_put_int(record, "dumps_omitted", guest->status.dumps_omitted);
    json_put_int(record, "packets_dropped", (int64_t)guest->recorder_totals.packets_dropped);
    json_put_int(record, "packets_over_limit", (int64_t)guest->recorder_totals.packets_over_limit);
    json_put_int(record, "simulated_records_omitted", (int64_t)guest->internet_totals.records_omitted);
    json_put_int(record, "console_bytes_dropped", (int64_t)guest->console_dropped);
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
    json_put_text(record, "outcome", outcome);
    json_put_bytes(record, "reason", buffer_text(&reason));
    json_put_text(record, "limit", strcmp(outcome, OUTCOME_TIMEOUT) == 0 ? watch.limit : NULL);
    record_totals(guest, record);
    json_put(record, "clock_pairs", watch.clock_pairs);
    buffer_free(&reason);
    return ok;
}
