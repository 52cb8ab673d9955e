#include "detonator/live/rest.h"

#include "common/clock.h"

static bool fail(struct live *live, const struct error *error)
{
    live->has_fault = true;
    live->fault = *error;
    return false;
}

static bool take_turn(struct live *live, int64_t deadline, struct error *error)
{
    struct guest *guest = &live->guest;

    if (guest->condition != GUEST_UP)
        return error_set(error, "%s", guest->reason);
    if (guest->status.halt == HALT_REBOOTING)
        return error_refuse(error, "the guest is rebooting; try again");
    return ((clock_steady() < deadline || error_set(error, "the guest did not come to rest in time")) &&
            guest_wait(guest, deadline, error)) ||
           fail(live, error);
}

bool rest_stop_dozing(struct live *live, struct error *error)
{
    if (live->is_paused)
        return true;
    pacing_catch_up(&live->guest.pacing);
    return !live->guest.is_held || guest_command(&live->guest, MACHINE_RESUME, -1, error) ||
           fail(live, error);
}

/* The simulated internet answers a question only once it has passed on its journal. */
static bool flush_network(struct live *live, int64_t deadline, struct error *error)
{
    struct guest *guest = &live->guest;
    struct role *internet = guest->network.internet;
    bool ok = true;

    while (ok && guest->pacing.awaits_internet)
        ok = take_turn(live, deadline, error);
    guest->flushes_due++;
    guest->pacing.awaits_internet = internet != NULL;
    ok = ok && role_send(guest->network.recorder, RECORDER_FLUSH, NULL, 0, error) &&
         (!internet || role_send(internet, INTERNET_IDLE, &(struct internet_idleness){.asks = true},
                                 sizeof(struct internet_idleness), error));
    while (ok && (guest->flushes_due || guest->pacing.awaits_internet))
        ok = take_turn(live, deadline, error);
    return ok;
}

bool rest_begin(struct live *live, struct error *error)
{
    struct guest *guest = &live->guest;
    int64_t deadline = clock_steady() + LIMIT_STOP_SECONDS * SECOND;
    unsigned rests = guest->rests;
    bool ok = true;

    if (live->is_paused)
        return true;
    frame_add(&guest->outbox, WIRE_REST, NULL, 0, NULL, 0);
    while (ok && guest->rests == rests)
        ok = take_turn(live, deadline, error);
    return ok && ((guest_command(guest, MACHINE_HOLD, -1, error) && flush_network(live, deadline, error)) ||
                  fail(live, error));
}

bool rest_end(struct live *live, struct error *error)
{
    if (live->is_paused)
        return true;
    live->guest.status.halt = HALT_NONE;
    live->guest.pacing.withheld = 0;
    frame_add(&live->guest.outbox, WIRE_WAKE, NULL, 0, NULL, 0);
    return guest_command(&live->guest, MACHINE_RESUME, -1, error) || fail(live, error);
}
