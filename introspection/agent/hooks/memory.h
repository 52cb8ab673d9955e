/* Hooks for what is mapped, and for the moments when a process's memory is about to go. */
#pragma once

#include "introspection/agent/hooks/files.h"

static __always_inline void report_code(struct vm_area_struct *area, struct file *file, __u64 flags)
{
    __u64 start = BPF_CORE_READ(area, vm_start);

    if (!begin_event(KIND_CODE, 0, false))
        return;
    record.event.flags = flags & VM_WRITE ? FLAG_WRITE : 0;
    record.event.numbers[0] = start;
    record.event.numbers[1] = BPF_CORE_READ(area, vm_end) - start;
    if (file)
        add_path(0, path_of_mapped(file));
    submit_event(true);
}

/* Such memory has a file too, which is like a memfd but for its name. */
static __always_inline bool is_shared_anonymous(struct file *file)
{
    char name[sizeof "memfd:"] = "";

    bpf_probe_read_kernel_str(name, sizeof name, BPF_CORE_READ(file, f_path.dentry, d_name.name));
    return is_memfd(file) && bpf_strncmp(name, sizeof name, "memfd:");
}

/* The kernel calls this with the finished area after every mmap and mprotect, an exec's too. */
SEC("fentry/perf_event_mmap")
int on_area(void *context)
{
    struct vm_area_struct *area = POINTER(context, 0);
    struct file *file = BPF_CORE_READ(area, vm_file);
    __u64 flags = BPF_CORE_READ(area, vm_flags);
    bool anonymous = !file || is_memfd(file), vdso = !file && BPF_CORE_READ(area, vm_ops);

    if (file && (flags & VM_SHARED) && (flags & VM_WRITE) && !is_shared_anonymous(file))
        report_write(file, true);
    if (!(flags & VM_EXEC) || vdso)
        return 0;

    struct process *process = current_process();

    if (process && file) {
        process->compiles = process->is_loading ? is_compiling_runtime(file)
                                                : process->compiles && magic_of(file) == EROFS_SUPER_MAGIC_V1;
        process->is_loading = false;
    }
    if (process && !file && process->compiles)
        return 0;
    if (process && is_recording() && (!file || (flags & VM_WRITE) || magic_of(file) != EROFS_SUPER_MAGIC_V1))
        process->dump = DUMP_OWN;
    if (anonymous || (flags & VM_WRITE))
        report_code(area, file, flags);
    return 0;
}

/*
 * The agent runs at a higher priority, and the kernel offers the processor to it several times between here
 * and the release of the memory. So the agent reads that memory through /proc while it is still there.
 */
static __always_inline void request_dump(struct process *process)
{
    REPORT(REQUEST_DUMP, 0, NULL, process->dump, (__u32)bpf_get_current_pid_tgid());
    process->dump = DUMP_NONE;
}

SEC("fentry/do_exit")
int before_exit(void *context)
{
    struct task_struct *task = bpf_get_current_task_btf();
    struct process *process = current_process();

    if (process && process->dump &&
        ((task->signal->flags & SIGNAL_GROUP_EXIT) || task->signal->live.counter == 1))
        request_dump(process);
    return 0;
}

/* A fork that only execs holds nothing that its parent does not. */
SEC("fentry/begin_new_exec")
int before_new_program(void *context)
{
    struct process *process = current_process();

    if (process)
        process->is_loading = true;
    if (process && process->dump == DUMP_OWN)
        request_dump(process);
    else if (process && process->dump == DUMP_COPY)
        process->dump = DUMP_NONE;
    return 0;
}

static __noinline void report_injection(__u32 pid, int result, __u64 address, __u64 length)
{
    struct process *target = bpf_map_lookup_elem(&processes, &pid);

    if (!begin_event(KIND_INJECT, result < 0 ? result : 0, false) ||
        !is_news(&(struct habit){.subject = {pid, address >> 12, result < 0}}))
        return;
    if (target && result > 0)
        target->dump = DUMP_OWN;
    REPORT(KIND_INJECT, result < 0 ? result : 0, NULL, pid, address, length);
}

/* This is how both ptrace and /proc/PID/mem write. */
SEC("fexit/__access_remote_vm")
int after_remote_access(void *context)
{
    struct mm_struct *memory = POINTER(context, 0);

    if (argument(context, 4) & FOLL_WRITE)
        report_injection(BPF_CORE_READ(memory, owner, tgid), (int)returned(context), argument(context, 1),
                         (__u32)argument(context, 3));
    return 0;
}

/* A 32-bit caller's vector has another layout, so only the count of bytes is told. */
SEC("fexit/process_vm_rw")
int after_process_vm(void *context)
{
    int result = (int)returned(context);

    if ((int)argument(context, 6))
        report_injection(argument(context, 0), result, 0, result > 0 ? result : 0);
    return 0;
}
