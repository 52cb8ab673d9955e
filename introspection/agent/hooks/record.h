/*
 * Building an event and handing it to the agent. The machine has one vCPU and no hook runs in an interrupt
 * or sleeps, so one event is built at a time, in global memory.
 */
#pragma once

#include "common/limits.h"
#include "introspection/agent/hooks/kernel.h"
#include "introspection/agent/hooks/shared.h"
#include "introspection/wire.h"

/* The verifier learns that an offset is in range only from a mask or a comparison. */
#define PARTS_MASK 0x7fff
_Static_assert(3 * LIMIT_PATH_BYTES + LIMIT_ARGV_BYTES <= PARTS_MASK, "the largest event fits");

struct {
    __uint(type, BPF_MAP_TYPE_ARRAY);
    __uint(map_flags, BPF_F_MMAPABLE);
    __uint(max_entries, 1);
    __type(key, __u32);
    __type(value, struct hooks_shared);
} shared SEC(".maps");

struct {
    __uint(type, BPF_MAP_TYPE_RINGBUF);
    __uint(max_entries, LIMIT_RING_BYTES);
} events SEC(".maps");

struct {
    __uint(type, BPF_MAP_TYPE_HASH);
    __uint(max_entries, 32768); /* the kernel's default pid_max */
    __type(key, __u32);
    __type(value, struct process);
} processes SEC(".maps");

/* What an instance has been reported to do already. Forgetting one only repeats an event. */
struct habit {
    __u32 instance, kind;
    __u64 subject[3];
};

struct {
    __uint(type, BPF_MAP_TYPE_LRU_HASH);
    __uint(max_entries, 4096);
    __type(key, struct habit);
    __type(value, bool);
} habits SEC(".maps");

static struct {
    struct wire_event event;
    char parts[PARTS_MASK + 1 + LIMIT_ARGV_BYTES];
    __u32 used;
} record;

static __always_inline struct hooks_shared *get_shared(void)
{
    return bpf_map_lookup_elem(&shared, &(__u32){0});
}

/* NULL for the agent. A process older than the hooks, such as a kernel thread, gets its instance here. */
static __noinline struct process *get_process(__u32 pid)
{
    struct process *process = bpf_map_lookup_elem(&processes, &pid);
    struct hooks_shared *state = get_shared();

    if (!state || pid == state->agent_pid)
        return NULL;
    if (process)
        return process;
    bpf_map_update_elem(&processes, &pid, &(struct process){.instance = ++state->last_instance}, BPF_ANY);
    return bpf_map_lookup_elem(&processes, &pid);
}

static __noinline bool begin_event_of(struct task_struct *task, __u32 instance, enum wire_kind kind,
                                      int result)
{
    struct hooks_shared *state = get_shared();

    if (!state || (!state->recording && kind != REQUEST_WINE && !(kind == KIND_EXEC && state->learning)))
        return false;
    record.used = 0;
    record.event = (struct wire_event){
        .time = bpf_ktime_get_ns(),
        .repeat = 1,
        .instance = instance,
        .pid = task->tgid,
        .ppid = task->real_parent->tgid,
        .uid = task->cred->euid.val,
        .result = result,
        .kind = kind,
    };
    if (state->wine_client_instance && record.event.pid == state->wine_server) {
        record.event.instance = state->wine_client_instance;
        record.event.pid = state->wine_client_pid;
        record.event.flags = FLAG_SERVED;
    }
    return true;
}

/* Returns false if what the current process does is not to be recorded. */
static __noinline bool begin_event(enum wire_kind kind, int result, bool part_of_exec)
{
    struct task_struct *task = bpf_get_current_task_btf();
    struct process *process = get_process(task->tgid);

    return process && (part_of_exec || !process->launching) &&
           begin_event_of(task, process->instance, kind, result);
}

/* Whether the event's instance has not been seen to do this before. */
static __noinline bool is_news(struct habit *habit)
{
    habit->instance = record.event.instance;
    habit->kind = record.event.kind;
    return !bpf_map_lookup_elem(&habits, habit) &&
           (bpf_map_update_elem(&habits, habit, &(bool){true}, BPF_ANY), true);
}

static __always_inline char *next_part(void)
{
    return record.parts + (record.used & PARTS_MASK);
}

/* Parts must be added in their order. */
static __always_inline void end_part(unsigned index, __u32 length)
{
    record.event.lengths[index % WIRE_PARTS] = length;
    record.used += length;
}

static __noinline void add_text(unsigned index, const char *text)
{
    long size = bpf_probe_read_kernel_str(next_part(), LIMIT_PATH_BYTES + 1, text);

    if (size > LIMIT_PATH_BYTES)
        record.event.flags |= FLAG_CUT;
    end_part(index, size > 0 ? size - 1 : 0);
}

/* Faster, since the kernel copies a text of unknown length a byte at a time. */
static __noinline void add_measured_text(unsigned index, const char *text, __u64 length)
{
    if (length > LIMIT_PATH_BYTES) {
        record.event.flags |= FLAG_CUT;
        length = LIMIT_PATH_BYTES;
    }
    end_part(index, bpf_probe_read_kernel(next_part(), length, text) ? 0 : length);
}

/* An event that is not urgent waits for the next one that is, unless the ring is filling up. */
static __noinline void submit_event(bool urgent)
{
    struct hooks_shared *state = get_shared();
    bool wake = urgent || bpf_ringbuf_query(&events, BPF_RB_AVAIL_DATA) > LIMIT_RING_BYTES / 64;
    __u64 size = sizeof record.event + (record.used & PARTS_MASK);

    if (!state)
        return;
    state->is_urgent |= wake;
    if (bpf_ringbuf_output(&events, &record, size, wake ? BPF_RB_FORCE_WAKEUP : BPF_RB_NO_WAKEUP))
        state->events_lost++;
}

/* Reports an act that has at most one text and three numbers. */
#define REPORT(kind, result, text, ...) report_act(kind, result, text, (__u64[WIRE_NUMBERS]){__VA_ARGS__})

static __noinline void report_act(enum wire_kind kind, int result, const char *text, const __u64 *numbers)
{
    if (!begin_event(kind, result, false))
        return;
    for (int i = 0; i < WIRE_NUMBERS; i++)
        record.event.numbers[i] = numbers[i];
    if (text)
        add_text(0, text);
    submit_event(true);
}

static __always_inline struct process *current_process(void)
{
    return get_process(bpf_get_current_pid_tgid() >> 32);
}

static __always_inline bool is_recording(void)
{
    struct hooks_shared *state = get_shared();

    return state && state->recording;
}
