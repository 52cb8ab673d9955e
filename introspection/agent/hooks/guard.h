/* Hooks that deny, and report, what would stop or starve the agent or take the hooks away. */
#pragma once

#include "introspection/agent/hooks/paths.h"

static __always_inline bool is_foreign_act_on(__u32 pid)
{
    struct hooks_shared *state = get_shared();

    return state && state->agent_pid && (pid == state->agent_pid || pid == state->gate_thread) &&
           state->agent_pid != bpf_get_current_pid_tgid() >> 32;
}

static __always_inline bool is_aimed_at_agent(void *context)
{
    struct task_struct *target = POINTER(context, 0);

    return is_foreign_act_on(BPF_CORE_READ(target, tgid));
}

static __always_inline int deny(const char *how)
{
    REPORT(KIND_TAMPER, -EPERM, how, 0);
    return -EPERM;
}

SEC("lsm/task_kill")
int guard_signal(void *context)
{
    return is_aimed_at_agent(context) && (int)argument(context, 2) ? deny("signal") : 0;
}

/* Any listing of processes asks to read, so that is denied without a report. */
SEC("lsm/ptrace_access_check")
int guard_memory(void *context)
{
    if (!is_aimed_at_agent(context))
        return 0;
    return argument(context, 1) & PTRACE_MODE_ATTACH ? deny("ptrace") : -EPERM;
}

SEC("lsm/task_setrlimit")
int guard_limits(void *context)
{
    return is_aimed_at_agent(context) ? deny("resource limit") : 0;
}

/* The security hook is not told the priority. On one vCPU, nothing runs between these three. */
static bool outranks_agent;

HOOK("fentry/__sched_setscheduler", before_scheduling, struct sched_attr *wanted = POINTER(context, 1);
     outranks_agent = BPF_CORE_READ(wanted, sched_policy) == SCHED_DEADLINE ||
                      BPF_CORE_READ(wanted, sched_priority) >= AGENT_PRIORITY)
HOOK("fexit/__sched_setscheduler", after_scheduling, outranks_agent = false)

SEC("lsm/task_setscheduler")
int guard_priority(void *context)
{
    return is_aimed_at_agent(context) || (outranks_agent && current_process()) ? deny("priority") : 0;
}

/* The agent's own settings, and the switch that turns most hooks off. */
SEC("lsm/file_open")
int guard_settings(void *context)
{
    struct file *file = POINTER(context, 0);
    char name[sizeof "ftrace_enabled"] = "";

    if (!(AS(file, file)->f_mode & FMODE_WRITE) || magic_of(file) != PROC_SUPER_MAGIC)
        return 0;

    struct proc_inode *inode =
        (void *)BPF_CORE_READ(file, f_inode) - bpf_core_field_offset(struct proc_inode, vfs_inode);
    void *numbers = (void *)BPF_CORE_READ(inode, pid) + bpf_core_field_offset(struct pid, numbers);

    bpf_probe_read_kernel_str(name, sizeof name, BPF_CORE_READ(file, f_path.dentry, d_name.name));
    if (!bpf_strncmp(name, sizeof name, "ftrace_enabled"))
        return deny("ftrace");
    return is_foreign_act_on(BPF_CORE_READ((struct upid *)numbers, nr)) ? deny("process setting") : 0;
}

SEC("lsm/bpf")
int guard_hooks(void *context)
{
    struct hooks_shared *state = get_shared();
    int command = (int)argument(context, 0);
    __u32 id = 0;

    bpf_probe_read_kernel(&id, sizeof id, POINTER(context, 1));
    return state && ((command == BPF_PROG_GET_FD_BY_ID && id <= state->last_program_id) ||
                     (command == BPF_MAP_GET_FD_BY_ID && id <= state->last_map_id) ||
                     (command == BPF_LINK_GET_FD_BY_ID && id <= state->last_link_id))
               ? deny("bpf")
               : 0;
}
