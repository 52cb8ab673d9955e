#include "introspection/agent/deadline.h"

#include <stdio.h>

#include "common/clock.h"
#include "introspection/agent/sleepers.h"

#define PULL_INTERVAL (30 * SECOND)
#define AFTER_FIRING (62 * SECOND)

void deadline_begin(struct deadline *deadline, const struct wire_sync *plan, struct cursor user)
{
    int64_t half = plan->guest_time / 2;

    persistence_clear(&deadline->persistence);
    deadline->triggers.wanted = plan->triggers;
    snprintf(deadline->triggers.user, sizeof deadline->triggers.user, "%.*s", (int)user.left, user.data);
    deadline->started = clock_steady();
    deadline->end = deadline->started + plan->guest_time;
    deadline->latest_end = deadline->started + plan->longest_guest_time;
    deadline->follows_sleepers = plan->longest_guest_time && !plan->real_time;
    deadline->next_pull = deadline->started + (half < PULL_INTERVAL ? half : PULL_INTERVAL);
}

static bool extend(struct deadline *deadline)
{
    int64_t firing = deadline->end < deadline->latest_end
                         ? schedule_last_first_firing(&deadline->schedule, &deadline->persistence,
                                                      deadline->triggers.folders.proc, deadline->latest_end)
                         : 0;

    if (firing && firing + AFTER_FIRING > deadline->end + 2 * SECOND)
        deadline->end = firing + AFTER_FIRING;

    int64_t waking = deadline->follows_sleepers && clock_steady() >= deadline->end
                         ? sleepers_next_waking(deadline->triggers.monitor, deadline->latest_end)
                         : 0;

    if (waking)
        deadline->end = waking + AFTER_FIRING;
    return clock_steady() < deadline->end;
}

static bool has_unpulled(const struct deadline *deadline)
{
    for (size_t i = 0; i < deadline->persistence.count; i++)
        if (!deadline->persistence.items[i].triggered &&
            (deadline->triggers.wanted || deadline->persistence.items[i].kind == PERSIST_TASK))
            return true;
    return false;
}

/* A file is pulled once it has been left alone for a second, so that it is not caught half written. */
static bool is_time_to_pull(struct deadline *deadline, int64_t now)
{
    for (size_t i = 0; i < deadline->persistence.count; i++)
        if (!deadline->persistence.items[i].triggered &&
            deadline->persistence.items[i].time + SECOND > deadline->next_pull)
            deadline->next_pull = deadline->persistence.items[i].time + SECOND;
    if (now < deadline->next_pull || !has_unpulled(deadline))
        return false;
    deadline->next_pull = now + PULL_INTERVAL;
    return true;
}

bool deadline_goes_on(struct deadline *deadline, bool at_rest)
{
    int64_t now = clock_steady();
    bool pulled = now < deadline->end && (is_time_to_pull(deadline, now) || at_rest) &&
                  triggers_pull(&deadline->triggers, &deadline->persistence);

    pulled |= triggers_fire_tasks(&deadline->triggers, &deadline->persistence, now);
    return (!at_rest || pulled || persistence_await_service(&deadline->persistence)) &&
           (now < deadline->end || extend(deadline));
}

int64_t deadline_next(const struct deadline *deadline)
{
    int64_t next =
        has_unpulled(deadline) && deadline->next_pull < deadline->end ? deadline->next_pull : deadline->end;

    for (size_t i = 0; i < deadline->persistence.count; i++)
        if (deadline->persistence.items[i].due && deadline->persistence.items[i].due < next)
            next = deadline->persistence.items[i].due;
    return next;
}
