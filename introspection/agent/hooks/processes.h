/* Hooks for the birth, change and death of processes. */
#pragma once

#include "introspection/agent/hooks/hindrances.h"
#include "introspection/agent/hooks/machine.h"

SEC("tp_btf/sched_process_fork")
int on_fork(__u64 *context)
{
    struct task_struct *parent = (void *)context[0], *child = (void *)context[1];
    struct hooks_shared *state = get_shared();
    __u32 pid = child->tgid;

    inherit_affinity(parent->pid, child->pid);
    if (!state || child->pid != child->tgid)
        return 0;

    struct process *origin = get_process(parent->tgid);
    __u32 analyst = origin                                  ? origin->instance & WIRE_ANALYST
                    : state->triggering == FORK_FOR_ANALYST ? WIRE_ANALYST
                                                            : 0;
    struct process process = {.instance = ++state->last_instance | analyst,
                              .of_job = !analyst && (!origin || origin->of_job),
                              .launching = !origin,
                              .is_interpreter = origin && origin->is_interpreter,
                              .dump = !origin ? (state->triggering ? DUMP_NONE : DUMP_SAMPLE)
                                      : origin->dump == DUMP_OWN || origin->dump == DUMP_COPY ? DUMP_COPY
                                                                                              : DUMP_NONE};

    if (bpf_map_update_elem(&processes, &pid, &process, BPF_ANY)) {
        state->events_lost++;
        return 0;
    }
    state->job_processes += process.of_job;
    if (!(child->flags & PF_KTHREAD) && begin_event_of(child, process.instance, KIND_FORK, 0)) {
        record.event.numbers[0] = origin ? origin->instance : 0;
        record.event.flags = origin || state->triggering ? 0 : FLAG_SAMPLE;
        add_text(0, parent->comm);
        submit_event(false);
    }
    return 0;
}

static __always_inline void add_arguments(unsigned index, struct mm_struct *memory)
{
    unsigned long start = BPF_CORE_READ(memory, arg_start);
    __u64 length = BPF_CORE_READ(memory, arg_end) - start;

    if (length > LIMIT_ARGV_BYTES) {
        length = LIMIT_ARGV_BYTES;
        record.event.flags |= FLAG_CUT;
    }
    if (bpf_probe_read_user(next_part(), length, (void *)start) == 0)
        end_part(index, length);
    else
        record.event.flags |= FLAG_CUT;
}

/* Init starts these again when they are killed. They never end, so the job cannot wait for them. */
static __always_inline bool is_stock_daemon(struct file *program)
{
    char name[16] = "";

    bpf_probe_read_kernel_str(name, sizeof name, BPF_CORE_READ(program, f_path.dentry, d_name.name));
    /* It starts every service, under a name that is a number. */
    if (bpf_strncmp(name, sizeof name, "systemd-executo"))
        bpf_get_current_comm(name, sizeof name);
    return !bpf_strncmp(name, sizeof name, "cron") || !bpf_strncmp(name, sizeof name, "atd") ||
           !bpf_strncmp(name, sizeof name, "sshd") || !bpf_strncmp(name, sizeof name, "dbus-daemon") ||
           !bpf_strncmp(name, sizeof "systemd" - 1, "systemd");
}

/* The guest starts next to nothing of its own accord, so the job waits for whatever else is run. */
static __always_inline void adopt(struct process *process, struct hooks_shared *state, struct file *program)
{
    if (state->recording && !process->of_job && !(process->instance & WIRE_ANALYST) &&
        (process->dump || !is_stock_daemon(program))) {
        process->of_job = true;
        state->job_processes++;
    }
}

static __always_inline struct file *standard_input(void)
{
    struct task_struct *task = (void *)bpf_get_current_task();
    struct file *file = NULL;

    bpf_probe_read_kernel(&file, sizeof(void *), BPF_CORE_READ(task, files, fdt, fd));
    return file;
}

static __noinline __u16 describe_input(void)
{
    struct file *file = standard_input();
    __u16 type = BPF_CORE_READ(file, f_inode, i_mode) & S_IFMT;
    struct socket *socket = BPF_CORE_READ(file, private_data);

    if (type != S_IFSOCK)
        return type == S_IFIFO ? FLAG_INPUT_PIPE : 0;

    __u16 family = BPF_CORE_READ(socket, sk, __sk_common.skc_family);

    return family == AF_INET || family == AF_INET6 ? FLAG_INPUT_SOCKET : 0;
}

SEC("tp_btf/sched_process_exec")
int on_exec(__u64 *context)
{
    struct task_struct *task = (void *)bpf_get_current_task();
    struct linux_binprm *program = (void *)context[2];
    struct process *process = current_process();
    struct hooks_shared *state = get_shared();

    if (!process || !state)
        return 0;

    __u32 replaced = process->instance;
    struct file *file = BPF_CORE_READ(task, mm, exe_file), *input = standard_input();

    if (process->launching && process->dump == DUMP_SAMPLE && state->recording && !empty_input &&
        (BPF_CORE_READ(input, f_inode, i_mode) & S_IFMT) == S_IFCHR)
        empty_input = (__u64)input;
    process->is_interpreter = is_interpreter(file);
    process->complaints = 0;
    process->input_is_code = process->opens_code = false;
    process->input = (__u64)input;
    process->opened_code = 0;
    process->instance = ++state->last_instance | (replaced & WIRE_ANALYST);
    process->launching = false;
    adopt(process, state, file);
    if ((!state->recording && process->of_job) || !begin_event(KIND_EXEC, 0, true))
        return 0;
    record.event.numbers[0] = replaced;
    record.event.flags = (program->interp != program->filename ? FLAG_SCRIPT : 0) |
                         (is_memfd(file)                           ? FLAG_MEMFD
                          : !BPF_CORE_READ(file, f_inode, i_nlink) ? FLAG_DELETED
                                                                   : 0);
    record.event.flags |= describe_input();
    add_path(0, path_of_file(file));
    add_text(1, program->filename);
    add_path(2, path_text(&BPF_CORE_READ(task, fs)->pwd, NULL));
    add_arguments(3, BPF_CORE_READ(task, mm));
    submit_event(true);
    return 0;
}

/* A program that cannot be opened never gets this far: it is a failed open. */
SEC("fexit/bprm_execve")
int after_exec(void *context)
{
    struct linux_binprm *program = POINTER(context, 0);
    int result = (int)returned(context);

    if (result < 0 && begin_event(KIND_EXEC, result, true)) {
        add_text(1, BPF_CORE_READ(program, filename));
        submit_event(true);
    }
    return 0;
}

SEC("tp_btf/sched_process_exit")
int on_exit(void *context)
{
    struct task_struct *task = bpf_get_current_task_btf();
    __u32 pid = task->tgid;
    struct process *process = bpf_map_lookup_elem(&processes, &pid);
    struct hooks_shared *state = get_shared();

    if (!process || !state || task->signal->live.counter > 0)
        return 0;
    state->job_processes -= process->of_job;
    if (!(task->flags & PF_KTHREAD) && begin_event_of(task, process->instance, KIND_EXIT, 0)) {
        record.event.numbers[0] = task->signal->flags & SIGNAL_GROUP_EXIT
                                      ? BPF_CORE_READ(task, signal, group_exit_code)
                                      : BPF_CORE_READ(task, exit_code);
        submit_event(state->job_processes == 0);
    }
    bpf_map_delete_elem(&processes, &pid);
    return 0;
}
