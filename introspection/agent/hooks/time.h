/* Hooks for the gate: what makes it look again, and how much time has been skipped. They may run in an
 * interrupt. */
#pragma once

#include "introspection/agent/hooks/record.h"

#define LOOPBACK_INDEX 1
#define IDLE_ENDS 0xffffffff

struct {
    __uint(type, BPF_MAP_TYPE_RINGBUF);
    __uint(max_entries, 4096);
} stirs SEC(".maps");

static __always_inline void stir(struct hooks_shared *state)
{
    if (state && state->gate_is_open) {
        state->gate_is_open = false;
        bpf_ringbuf_output(&stirs, &(__u64){0}, sizeof(__u64), BPF_RB_FORCE_WAKEUP);
    }
}

static __always_inline void count_frame(struct sk_buff *frame)
{
    struct hooks_shared *state = get_shared();

    if (!state || frame->dev->ifindex == LOOPBACK_INDEX)
        return;
    state->frames++;
    state->last_frame = bpf_ktime_get_ns();
    if (!state->first_frame)
        state->first_frame = state->last_frame;
    stir(state);
}

HOOK("tp_btf/net_dev_start_xmit", on_send_frame, count_frame(*(struct sk_buff **)context))
HOOK("tp_btf/netif_receive_skb", on_receive_frame, count_frame(*(struct sk_buff **)context))
HOOK("tp_btf/block_rq_issue", on_disk_request, stir(get_shared()))

static __u64 idle_since;

/* The processor halts only while the gate is open, and then the machine jumps to the next timer. */
SEC("tp_btf/cpu_idle")
int on_idle(__u64 *context)
{
    struct hooks_shared *state = get_shared();
    __u64 now = bpf_ktime_get_ns();

    if ((__u32)context[0] == IDLE_ENDS && state && state->skipping && idle_since) {
        state->skipped += now - idle_since;
        state->skips++;
    }
    idle_since = (__u32)context[0] == IDLE_ENDS ? 0 : now;
    return 0;
}
