/* Hooks that keep the timers which the job's processes wait for. They may run in an interrupt. */
#pragma once

#include "introspection/agent/hooks/record.h"

#define JIFFY_NANOSECONDS 4500000 /* 4 ms, and the eighth by which a coarse timer may be late */

struct {
    __uint(type, BPF_MAP_TYPE_HASH);
    __uint(max_entries, 4 * LIMIT_JOB_THREADS);
    __type(key, __u64);
    __type(value, struct job_timer);
} timers SEC(".maps");

/* What a timer calls tells a program's sleep, time-out or alarm from the kernel's own timers. */
extern const void hrtimer_wakeup __ksym __weak, it_real_fn __ksym __weak, posix_timer_fn __ksym __weak,
    timerfd_tmrproc __ksym __weak, alarmtimer_fired __ksym __weak, process_timeout __ksym __weak;

static __noinline void keep_timer(__u64 address, __s64 due)
{
    __u32 pid = bpf_get_current_pid_tgid() >> 32;
    struct process *process = bpf_map_lookup_elem(&processes, &pid);
    __s64 length = due - (__s64)bpf_ktime_get_ns();

    if (process && process->of_job && length > 0 && is_recording())
        bpf_map_update_elem(&timers, &address, &(struct job_timer){due, length, pid}, BPF_ANY);
}

static __noinline void forget_timer(__u64 address)
{
    struct job_timer *timer = bpf_map_lookup_elem(&timers, &address);
    struct hooks_shared *state = timer ? get_shared() : NULL;

    if (!timer || !state)
        return;
    if (timer->due - (__s64)bpf_ktime_get_ns() < timer->length >> 2)
        state->sleeps[order_of(timer->length) % SLEEP_ORDERS]++;
    bpf_map_delete_elem(&timers, &address);
}

SEC("tp_btf/hrtimer_start")
int on_precise_timer(__u64 *context)
{
    struct hrtimer *timer = (void *)context[0];
    const void *function = timer->function;

    if (function == &hrtimer_wakeup || function == &it_real_fn || function == &posix_timer_fn ||
        function == &timerfd_tmrproc || function == &alarmtimer_fired)
        keep_timer(*(__u64 *)context, timer->node.expires - timer->base->offset);
    return 0;
}

SEC("tp_btf/timer_start")
int on_coarse_timer(__u64 *context)
{
    struct timer_list *timer = (void *)context[0];

    if (timer->function == &process_timeout)
        keep_timer(*(__u64 *)context,
                   (__s64)(bpf_ktime_get_ns() + (timer->expires - bpf_jiffies64()) * JIFFY_NANOSECONDS));
    return 0;
}

HOOK("tp_btf/hrtimer_expire_entry", on_precise_expiry, forget_timer(*(__u64 *)context))
HOOK("tp_btf/timer_expire_entry", on_coarse_expiry, forget_timer(*(__u64 *)context))
HOOK("tp_btf/hrtimer_cancel", on_precise_cancel, forget_timer(*(__u64 *)context))
HOOK("tp_btf/timer_cancel", on_coarse_cancel, forget_timer(*(__u64 *)context))
