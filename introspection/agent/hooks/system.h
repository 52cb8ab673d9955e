/* Hooks for what a process does to other processes, to its own standing and to the system. */
#pragma once

#include "introspection/agent/hooks/paths.h"

/* The kernel's own, such as an alarm's, may come in an interrupt, and are no act of whoever was running. */
static __always_inline bool is_sent_by_process(struct kernel_siginfo *about)
{
    return !about || ((__u64)about != SEND_SIG_PRIV && BPF_CORE_READ(about, si_code) <= 0);
}

/* Signal 0 only asks whether a process exists. */
SEC("fexit/check_kill_permission")
int after_signal(void *context)
{
    struct task_struct *target = POINTER(context, 2);

    if ((int)argument(context, 0) && is_sent_by_process(POINTER(context, 1)) &&
        !(BPF_CORE_READ(target, flags) & PF_KTHREAD))
        REPORT(KIND_SIGNAL, (int)returned(context), target->comm, BPF_CORE_READ(target, tgid),
               (__u32)argument(context, 0));
    return 0;
}

SEC("fentry/__set_task_comm")
int on_name(void *context)
{
    if (!(__u8)argument(context, 2))
        REPORT(KIND_NAME, 0, POINTER(context, 1), 0);
    return 0;
}

SEC("fentry/commit_creds")
int on_credentials(void *context)
{
    const struct cred *old = bpf_get_current_task_btf()->cred, *new = POINTER(context, 0);
    __u32 user = BPF_CORE_READ(new, euid.val), group = BPF_CORE_READ(new, egid.val);
    __u64 capabilities = BPF_CORE_READ(new, cap_effective.val);

    if (user != old->euid.val || group != old->egid.val || capabilities != old->cap_effective.val ||
        BPF_CORE_READ(new, uid.val) != old->uid.val || BPF_CORE_READ(new, gid.val) != old->gid.val)
        REPORT(KIND_CREDENTIALS, 0, NULL, user, group, capabilities);
    return 0;
}

/* A call that is refused commits nothing. `index` is the argument with the effective id. */
static __noinline void report_refusal(void *context, __u32 index, bool of_group)
{
    const struct cred *own = bpf_get_current_task_btf()->cred;
    __u32 wanted = argument(context, index);

    if ((int)returned(context) < 0)
        REPORT(KIND_CREDENTIALS, (int)returned(context), NULL, of_group ? own->euid.val : wanted,
               of_group ? wanted : own->egid.val, own->cap_effective.val);
}

HOOK("fexit/__sys_setuid", after_setuid, report_refusal(context, 0, false))
HOOK("fexit/__sys_setreuid", after_setreuid, report_refusal(context, 1, false))
HOOK("fexit/__sys_setresuid", after_setresuid, report_refusal(context, 1, false))
HOOK("fexit/__sys_setgid", after_setgid, report_refusal(context, 0, true))
HOOK("fexit/__sys_setregid", after_setregid, report_refusal(context, 1, true))
HOOK("fexit/__sys_setresgid", after_setresgid, report_refusal(context, 1, true))

HOOK("fexit/ptrace_attach", after_attach, struct task_struct *target = POINTER(context, 0);
     REPORT(KIND_PTRACE, (int)returned(context), target->comm, BPF_CORE_READ(target, tgid)))
HOOK("fexit/ptrace_traceme", after_traceme, REPORT(KIND_PTRACE, (int)returned(context), NULL, 0))

/* The tracepoint knows the name, and fires before the module's own code runs. Only the calls know a failure.
 */
HOOK("tp_btf/module_load", on_module, struct module *module = *(void **)context;
     REPORT(KIND_MODULE, 0, module->name, 0))

static __always_inline void report_module_failure(void *context)
{
    if ((int)returned(context) < 0)
        REPORT(KIND_MODULE, (int)returned(context), NULL, 0);
}

AFTER_SYSTEM_CALL(init_module, report_module_failure(context))
AFTER_SYSTEM_CALL(finit_module, report_module_failure(context))

SEC("fexit/__sys_bpf")
int after_bpf(void *context)
{
    int result = (int)returned(context);
    __u32 type = 0;

    if ((int)argument(context, 0) != BPF_PROG_LOAD)
        return 0;
    bpf_probe_read_user(&type, sizeof type, POINTER(context, 1));
    REPORT(KIND_BPF, result < 0 ? result : 0, NULL, type);
    return 0;
}

HOOK("lsm/path_chroot", on_chroot, REPORT(KIND_CHROOT, 0, path_text(POINTER(context, 0), NULL), 0))

static __always_inline void report_namespaces(void *context, const char *call)
{
    if (argument(context, 0) & CLONE_NAMESPACES)
        REPORT(KIND_NAMESPACE, (int)returned(context), call, argument(context, 0) & CLONE_NAMESPACES);
}

HOOK("fexit/ksys_unshare", after_unshare, report_namespaces(context, "unshare"))
HOOK("fexit/copy_namespaces", after_clone, report_namespaces(context, "clone"))
AFTER_SYSTEM_CALL(setns, REPORT(KIND_NAMESPACE, (int)returned(context), "setns", 0))

/* Stock programs ask all the time, so only the sample's own code is reported. */
static __noinline void report_inquiry(const char *subject)
{
    struct process *process = current_process();

    if (process && process->dump && begin_event(KIND_INQUIRY, 0, false) &&
        is_news(&(struct habit){.subject = {*subject}})) {
        add_text(0, subject);
        submit_event(false);
    }
}

HOOK("fentry/sched_getaffinity", on_affinity, report_inquiry("processors"))
AFTER_SYSTEM_CALL(sysinfo, report_inquiry("memory and uptime"))

/* The call offers the processor to the agent before it stops any device. */
HOOK("fentry/__x64_sys_reboot", before_reboot, REPORT(REQUEST_FLUSH, 0, NULL, 0))
HOOK("fentry/__ia32_sys_reboot", before_reboot_32, REPORT(REQUEST_FLUSH, 0, NULL, 0))
HOOK("fentry/kernel_restart", on_restart, REPORT(REQUEST_REBOOT, 0, NULL, 0))
