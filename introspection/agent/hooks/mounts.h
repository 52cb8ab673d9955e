/* Hooks for mounts. Debian 13's mount command takes several calls for what mount(2) does in one. */
#pragma once

#include "introspection/agent/hooks/paths.h"

#define MS_REMOUNT 32
#define MS_BIND 4096
#define OPEN_TREE_CLONE 1
#define PROPAGATION_OFFSET 16 /* in struct mount_attr */

/* What the latest open_tree named, which its process is about to bind somewhere or to change. */
static struct {
    __u32 pid;
    bool is_clone;
    char path[LIMIT_PATH_BYTES];
} tree;

/* A move_mount that is under way. It is reported as it returns, since the agent then watches the new mount.
 */
static struct {
    const char *source, *type;
    char place[LIMIT_PATH_BYTES];
} move;

static __noinline void report_mount(int result, __u64 flags, const char *place, const char *source,
                                    const char *type)
{
    if (!begin_event(KIND_MOUNT, result, false))
        return;
    record.event.numbers[0] = flags;
    add_text(0, place);
    add_text(1, source);
    add_text(2, type);
    submit_event(true);
}

static __always_inline bool take_tree(bool is_clone)
{
    bool found = tree.pid == bpf_get_current_pid_tgid() >> 32 && tree.is_clone == is_clone;

    if (found)
        tree.pid = 0;
    return found;
}

HOOK("fexit/path_mount", after_mount,
     report_mount((int)returned(context), argument(context, 3), path_text(POINTER(context, 1), NULL),
                  POINTER(context, 0), POINTER(context, 2)))

SEC("fentry/__x64_sys_open_tree")
int on_open_tree(void *context)
{
    struct pt_regs *registers = POINTER(context, 0);

    tree.pid = bpf_get_current_pid_tgid() >> 32;
    tree.is_clone = BPF_CORE_READ(registers, dx) & OPEN_TREE_CLONE;
    if (bpf_probe_read_user_str(tree.path, sizeof tree.path, (void *)BPF_CORE_READ(registers, si)) <= 1)
        tree.pid = 0;
    return 0;
}

SEC("lsm/move_mount")
int on_move_mount(void *context)
{
    struct vfsmount *moved = BPF_CORE_READ((struct path *)POINTER(context, 0), mnt);

    move.source = BPF_CORE_READ(mount_of(moved), mnt_devname);
    move.type = BPF_CORE_READ(moved, mnt_sb, s_type, name);
    bpf_probe_read_kernel_str(move.place, sizeof move.place, path_text(POINTER(context, 1), NULL));
    return 0;
}

static __noinline void report_move(int result)
{
    bool binds = take_tree(true);

    if (move.type)
        report_mount(result, binds ? MS_BIND : 0, move.place, binds ? tree.path : move.source,
                     binds ? NULL : move.type);
    move.type = NULL;
}

AFTER_SYSTEM_CALL(move_mount, report_move((int)returned(context)))

/* A call with no descriptor only asks whether the kernel has it. */
SEC("fexit/__x64_sys_mount_setattr")
int after_mount_setattr(void *context)
{
    struct pt_regs *registers = POINTER(context, 0);
    __u64 propagation = 0;

    bpf_probe_read_user(&propagation, sizeof propagation,
                        (void *)BPF_CORE_READ(registers, r10) + PROPAGATION_OFFSET);
    if ((int)BPF_CORE_READ(registers, di) >= 0 && take_tree(false))
        report_mount((int)returned(context), propagation ?: MS_REMOUNT, tree.path, NULL, NULL);
    return 0;
}

HOOK("fexit/reconfigure_super", after_reconfigure,
     if (take_tree(false)) report_mount((int)returned(context), MS_REMOUNT, tree.path, NULL, NULL))
/* Afterwards the mount has no place, and so no path. */
HOOK("fentry/path_umount", on_unmount, REPORT(KIND_UNMOUNT, 0, path_text(POINTER(context, 0), NULL), 0))
