/*
 * Hooks that make system calls agree with the profile. The kernel has one processor online, so each thread's
 * affinity is kept here, and every mask that is set also gets the real one.
 */
#pragma once

#include "introspection/agent/hooks/record.h"

struct {
    __uint(type, BPF_MAP_TYPE_LRU_HASH);
    __uint(max_entries, 2048);
    __type(key, __u32);
    __type(value, __u64);
} affinities SEC(".maps");

static bool has_affinities;

static __always_inline void inherit_affinity(__u32 parent, __u32 child)
{
    if (!has_affinities)
        return;

    __u64 *mask = bpf_map_lookup_elem(&affinities, &parent);

    if (mask)
        bpf_map_update_elem(&affinities, &child, mask, BPF_ANY);
    else
        bpf_map_delete_elem(&affinities, &child);
}

static __always_inline struct pt_regs *user_registers(void)
{
    return (void *)bpf_task_pt_regs(bpf_get_current_task_btf());
}

/* The thread is each call's first argument, and the mask its third. */
static __always_inline __u32 thread_meant(bool is_32)
{
    struct pt_regs *registers = user_registers();
    __u32 thread = is_32 ? BPF_CORE_READ(registers, bx) : BPF_CORE_READ(registers, di);

    return thread ?: (__u32)bpf_get_current_pid_tgid();
}

static __always_inline void *mask_meant(bool is_32)
{
    struct pt_regs *registers = user_registers();
    __u64 address = BPF_CORE_READ(registers, dx);

    return (void *)(is_32 ? (__u32)address : address);
}

static __noinline void show_affinity(int length, bool is_32)
{
    struct hooks_shared *state = get_shared();
    __u64 *chosen = bpf_map_lookup_elem(&affinities, &(__u32){thread_meant(is_32)});

    if (length <= 0 || !state || !state->all_processors)
        return;

    __u64 mask = chosen ? *chosen : state->all_processors;

    bpf_probe_write_user(mask_meant(is_32), &mask, length < 8 ? 4 : 8);
}

static __noinline void widen_affinity(bool is_32)
{
    struct hooks_shared *state = get_shared();
    __u32 thread = thread_meant(is_32);
    __u64 mask = 0;

    bpf_probe_read_user(&mask, sizeof mask, mask_meant(is_32));
    if (!state || !(mask & state->all_processors))
        return;
    bpf_map_update_elem(&affinities, &thread, &(__u64){mask & state->all_processors}, BPF_ANY);
    has_affinities = true;
    if (!(mask & 1))
        bpf_probe_write_user(mask_meant(is_32), &(__u8){(__u8)mask | 1}, 1);
}

/* Gives the caller its own mask back. */
static __noinline void narrow_affinity(bool is_32)
{
    __u64 *chosen = bpf_map_lookup_elem(&affinities, &(__u32){thread_meant(is_32)});
    __u8 first = 0;

    bpf_probe_read_user(&first, 1, mask_meant(is_32));
    if (chosen && !(*chosen & 1) && first & 1)
        bpf_probe_write_user(mask_meant(is_32), &(__u8){first & ~1}, 1);
}

HOOK("fexit/__x64_sys_sched_getaffinity", after_get_affinity, show_affinity((int)returned(context), false))
HOOK("fexit/__ia32_compat_sys_sched_getaffinity", after_get_affinity_32,
     show_affinity((int)returned(context), true))
HOOK("fentry/__x64_sys_sched_setaffinity", before_set_affinity, widen_affinity(false))
HOOK("fentry/__ia32_compat_sys_sched_setaffinity", before_set_affinity_32, widen_affinity(true))
HOOK("fexit/__x64_sys_sched_setaffinity", after_set_affinity, narrow_affinity(false))
HOOK("fexit/__ia32_compat_sys_sched_setaffinity", after_set_affinity_32, narrow_affinity(true))

/* About two thirds of the room that is added is free. */
static __noinline void enlarge_root(int result)
{
    struct hooks_shared *state = get_shared();
    struct pt_regs *registers = user_registers();
    void *answer = (void *)BPF_CORE_READ(registers, si);
    struct {
        __u64 type, block_bytes, blocks, free, available;
    } start;

    if (result || !state || bpf_probe_read_user(&start, sizeof start, answer) ||
        start.type != OVERLAYFS_SUPER_MAGIC || start.blocks != LIMIT_SCRATCH_BYTES / 4096)
        return;
    start.blocks += state->more_blocks;
    start.free += state->more_blocks / 16 * 11;
    start.available += state->more_blocks / 16 * 10;
    bpf_probe_write_user(answer, &start, sizeof start);
}

HOOK("fexit/__x64_sys_statfs", after_statfs, enlarge_root((int)returned(context)))
HOOK("fexit/__x64_sys_fstatfs", after_fstatfs, enlarge_root((int)returned(context)))
