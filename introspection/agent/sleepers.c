#include "introspection/agent/sleepers.h"

#include <bpf/bpf.h>

#include "common/clock.h"
#include "common/limits.h"

struct sleeper {
    uint64_t address;
    struct job_timer timer;
    struct process process;
};

/* Starts from a zeroed one. */
static bool next_sleeper(const struct monitor *monitor, struct sleeper *sleeper)
{
    while (bpf_map_get_next_key(monitor->timers, sleeper->address ? &sleeper->address : NULL,
                                &sleeper->address) == 0)
        if (bpf_map_lookup_elem(monitor->timers, &sleeper->address, &sleeper->timer) == 0 &&
            bpf_map_lookup_elem(monitor->processes, &sleeper->timer.pid, &sleeper->process) == 0)
            return true;
    return false;
}

/* How often the job has slept about as long, or longer. */
static uint64_t count_alike(const struct monitor *monitor, int64_t length)
{
    uint64_t count = 0;

    for (unsigned order = order_of(length / 2); order < SLEEP_ORDERS; order++)
        count += monitor->shared->sleeps[order];
    return count;
}

int64_t sleepers_next_waking(const struct monitor *monitor, int64_t latest)
{
    int64_t first = 0, now = clock_steady();

    for (struct sleeper each = {0}; next_sleeper(monitor, &each);)
        if (each.timer.due > now - SECOND && each.timer.due <= latest && (!first || each.timer.due < first) &&
            count_alike(monitor, each.timer.length) < LIMIT_SLEEPS_FOLLOWED)
            first = each.timer.due;
    return first;
}

void sleepers_report(const struct monitor *monitor, struct outbox *outbox)
{
    int64_t now = clock_steady();

    for (struct sleeper each = {0}; next_sleeper(monitor, &each);)
        outbox_report(outbox,
                      (struct wire_event){
                          .kind = KIND_ASLEEP,
                          .instance = each.process.instance,
                          .pid = each.timer.pid,
                          .numbers = {each.timer.due > now ? (uint64_t)(each.timer.due - now) : 0,
                                      (uint64_t)each.timer.length, count_alike(monitor, each.timer.length)}},
                      "", 0);
}
