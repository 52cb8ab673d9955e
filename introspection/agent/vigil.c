#include "introspection/agent/vigil.h"

#include <stdio.h>

#include "common/clock.h"
#include "introspection/agent/sleepers.h"

#define PULL_INTERVAL (30 * SECOND)
#define AFTER_FIRING (62 * SECOND)

void vigil_begin(struct vigil *vigil, const struct wire_sync *plan, struct cursor user)
{
    int64_t half = plan->guest_time / 2;

    leavings_clear(&vigil->leavings);
    vigil->triggers.wanted = plan->triggers;
    snprintf(vigil->triggers.user, sizeof vigil->triggers.user, "%.*s", (int)user.left, user.data);
    vigil->started = clock_steady();
    vigil->end = vigil->started + plan->guest_time;
    vigil->latest_end = vigil->started + plan->longest_guest_time;
    vigil->follows_sleepers = plan->longest_guest_time && !plan->real_time;
    vigil->next_pull = vigil->started + (half < PULL_INTERVAL ? half : PULL_INTERVAL);
}

static bool extend(struct vigil *vigil)
{
    int64_t firing = vigil->end < vigil->latest_end
                         ? schedule_last_first_firing(&vigil->schedule, &vigil->leavings,
                                                      vigil->triggers.folders.proc, vigil->latest_end)
                         : 0;

    if (firing && firing + AFTER_FIRING > vigil->end + 2 * SECOND)
        vigil->end = firing + AFTER_FIRING;

    int64_t waking = vigil->follows_sleepers && clock_steady() >= vigil->end
                         ? sleepers_next_waking(vigil->triggers.monitor, vigil->latest_end)
                         : 0;

    if (waking)
        vigil->end = waking + AFTER_FIRING;
    return clock_steady() < vigil->end;
}

static bool has_unpulled(const struct vigil *vigil)
{
    for (size_t i = 0; vigil->triggers.wanted && i < vigil->leavings.count; i++)
        if (!vigil->leavings.items[i].triggered)
            return true;
    return false;
}

/* A file is pulled once it has been left alone for a second, so that it is not caught half written. */
static bool is_time_to_pull(struct vigil *vigil, int64_t now)
{
    for (size_t i = 0; i < vigil->leavings.count; i++)
        if (!vigil->leavings.items[i].triggered && vigil->leavings.items[i].time + SECOND > vigil->next_pull)
            vigil->next_pull = vigil->leavings.items[i].time + SECOND;
    if (now < vigil->next_pull || !has_unpulled(vigil))
        return false;
    vigil->next_pull = now + PULL_INTERVAL;
    return true;
}

bool vigil_goes_on(struct vigil *vigil, bool at_rest)
{
    int64_t now = clock_steady();
    bool pulled = now < vigil->end && (is_time_to_pull(vigil, now) || at_rest) &&
                  triggers_pull(&vigil->triggers, &vigil->leavings);

    return (!at_rest || pulled || leavings_await_service(&vigil->leavings)) &&
           (now < vigil->end || extend(vigil));
}

int64_t vigil_next(const struct vigil *vigil)
{
    return has_unpulled(vigil) && vigil->next_pull < vigil->end ? vigil->next_pull : vigil->end;
}
