/* Hooks for what keeps a job from its natural end: errors, questions, and a want of memory or disk. */
#pragma once

#include "introspection/agent/hooks/paths.h"

#define SYSTEM_CALL_WRITE 1
#define STANDARD_ERROR 2

static __always_inline bool has_name(const char name[16], const char *start, __u32 length)
{
    for (__u32 i = 0; i < length; i++)
        if (name[i] != start[i])
            return false;
    return true;
}

/* Whether the program is one that says on its standard error why a script has failed. */
static __noinline bool is_interpreter(struct file *program)
{
    char name[16] = "";

    bpf_probe_read_kernel_str(name, sizeof name, BPF_CORE_READ(program, f_path.dentry, d_name.name));
    return has_name(name, "dash", 5) || has_name(name, "bash", 5) || has_name(name, "sh", 3) ||
           has_name(name, "busybox", 7) || has_name(name, "python", 6) || has_name(name, "perl", 4) ||
           has_name(name, "node", 4) || has_name(name, "php", 3) || has_name(name, "ruby", 4);
}

/* Whether it is a runtime of the image's that compiles code as it goes. */
static __noinline bool is_compiling_runtime(struct file *program)
{
    char name[16] = "";

    bpf_probe_read_kernel_str(name, sizeof name, BPF_CORE_READ(program, f_path.dentry, d_name.name));
    return magic_of(program) == EROFS_SUPER_MAGIC_V1 &&
           (has_name(name, "node", 5) || has_name(name, "java", 5) || has_name(name, "javac", 6) ||
            has_name(name, "php", 3));
}

/* Scripts often send their errors nowhere, so they are taken as they are written. An empty one is the last.
 */
static __noinline void report_complaint(struct file *file)
{
    struct pt_regs *registers = (void *)bpf_task_pt_regs(bpf_get_current_task_btf());

    if (registers->orig_ax != SYSTEM_CALL_WRITE || registers->di != STANDARD_ERROR ||
        ((AS(file, file)->f_inode->i_mode & S_IFMT) == S_IFREG && is_behind_overlay(file)))
        return;

    struct process *process = current_process();
    __u64 length = registers->dx;

    if (!process || !process->of_job || !process->is_interpreter || process->complaints > LIMIT_COMPLAINTS ||
        !begin_event(KIND_COMPLAINT, 0, false))
        return;
    if (length > LIMIT_COMPLAINT_BYTES)
        length = LIMIT_COMPLAINT_BYTES;
    if (process->complaints++ < LIMIT_COMPLAINTS &&
        bpf_probe_read_user(next_part(), length, (void *)registers->si) == 0)
        end_part(0, length);
    submit_event(false);
}

static __noinline void report_notice(void)
{
    struct pt_regs *registers = (void *)bpf_task_pt_regs(bpf_get_current_task_btf());
    __u64 length = registers->dx;

    if (registers->orig_ax != SYSTEM_CALL_WRITE || registers->di != WIRE_NOTICE_DESCRIPTOR ||
        length > LIMIT_NOTICE_BYTES || !begin_event(KIND_NOTICE, 0, false))
        return;
    if (bpf_probe_read_user(next_part(), length & (2 * LIMIT_NOTICE_BYTES - 1), (void *)registers->si) == 0)
        end_part(0, length);
    submit_event(true);
}

/* The job's standard input, if it was given none. The agent holds it open, so no other file gets its address.
 */
static __u64 empty_input;

static __noinline void report_question(void)
{
    if (begin_event(KIND_QUESTION, 0, false) && is_news(&(struct habit){0}))
        submit_event(false);
}

static __always_inline void note_shortage(bool happened, __u32 what)
{
    struct hooks_shared *state = happened ? get_shared() : NULL;

    if (state && state->recording)
        state->shortages |= what;
}

HOOK("tp_btf/mark_victim", on_out_of_memory, note_shortage(true, SHORT_OF_MEMORY))
HOOK("fexit/__vm_enough_memory", after_reserve_memory,
     note_shortage((int)returned(context) < 0, SHORT_OF_MEMORY))
/* All that is written ends up in a tmpfs. */
HOOK("fexit/shmem_inode_acct_blocks", after_take_blocks,
     note_shortage((int)returned(context) < 0, SHORT_OF_DISK))
/* A tmpfs will not set aside more than fits in RAM. */
HOOK("fexit/vfs_fallocate", after_allocate,
     note_shortage((int)returned(context) == -ENOSPC || (int)returned(context) == -ENOMEM, SHORT_OF_DISK))
