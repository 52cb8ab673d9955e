/* Hooks for what is done to a file that has been found. */
#pragma once

#include "introspection/agent/hooks/hindrances.h"
#include "introspection/agent/hooks/scripts.h"

static __always_inline __u16 type_of(struct file *file)
{
    return AS(file, file)->f_inode->i_mode & S_IFMT;
}

/* Closing such a file wakes the agent, so opening and writing it need not. */
static __always_inline bool is_closely_watched(struct file *file)
{
    __u64 magic = magic_of(file);

    return type_of(file) == S_IFREG && (magic == OVERLAYFS_SUPER_MAGIC || magic == TMPFS_MAGIC);
}

/* Unlike the security hook, this sees a file that is absent, and fires once through overlayfs. */
SEC("fexit/do_filp_open")
int after_open(void *context)
{
    struct open_flags *how = AS(open_flags, POINTER(context, 2));
    int flags = how->open_flag, access = how->acc_mode;
    __u64 result = returned(context);
    struct file *file = (void *)result;
    bool failed = is_error(result);

    if ((flags & O_PATH) || !begin_event(KIND_OPEN, failed ? (int)result : 0, flags & OPEN_FOR_EXEC))
        return 0;

    bool creates = failed ? flags & O_CREAT : AS(file, file)->f_mode & FMODE_CREATED;

    record.event.flags |= (access & MAY_READ ? FLAG_READ : 0) | (access & MAY_WRITE ? FLAG_WRITE : 0) |
                          (flags & OPEN_FOR_EXEC ? FLAG_EXECUTE : 0) | (creates ? FLAG_CREATE : 0) |
                          (!failed && type_of(file) == S_IFDIR ? FLAG_FOLDER : 0);
    add_path(0, failed ? path_as_named((int)argument(context, 0), POINTER(context, 1)) : path_of_file(file));
    submit_event((record.event.flags & (FLAG_WRITE | FLAG_CREATE)) && (failed || !is_closely_watched(file)));
    if (!failed)
        note_opened_code(file);
    return 0;
}

struct {
    __uint(type, BPF_MAP_TYPE_LRU_HASH);
    __uint(max_entries, 16384);
    __type(key, struct file_identity);
    __type(value, struct file_writer);
} written SEC(".maps");

/* Tells the agent that this file is worth keeping once it is closed. */
static __noinline void mark_written(struct file *file, bool mapped)
{
    if (magic_of(file) == OVERLAYFS_SUPER_MAGIC)
        file = AS(file, file)->private_data;

    __u64 magic = magic_of(file);
    struct process *process = type_of(file) == S_IFREG && (magic == TMPFS_MAGIC || magic == RAMFS_MAGIC ||
                                                           magic == EXT4_SUPER_MAGIC)
                                  ? current_process()
                                  : NULL;

    if (!process || !process->of_job)
        return;

    struct inode *inode = AS(file, file)->f_inode;
    struct file_identity identity = {inode->i_sb->s_dev, inode->i_ino};
    struct file_writer *known = bpf_map_lookup_elem(&written, &identity);

    if (known)
        *known = (struct file_writer){process->instance, mapped || known->mapped};
    else
        bpf_map_update_elem(&written, &identity, &(struct file_writer){process->instance, mapped}, BPF_ANY);
}

static __noinline void report_write(struct file *file, bool mapped)
{
    struct dentry *dentry = AS(file, file)->f_path.dentry;
    __u16 type = type_of(file);

    if ((type != S_IFREG && type != S_IFCHR && type != S_IFBLK) || (!mapped && is_behind_overlay(file)) ||
        !begin_event(KIND_WRITE, 0, false))
        return;

    struct habit habit = {
        .subject = {(__u64)dentry, AS(file, file)->f_inode->i_ino, dentry->d_name.hash_len}};

    mark_written(file, mapped);
    if (is_news(&habit)) {
        add_path(0, path_of_mapped(file));
        submit_event(!is_closely_watched(file));
    }
}

SEC("lsm/file_permission")
int on_file_access(__u64 *context)
{
    if (context[1] & MAY_WRITE) {
        report_write(POINTER(context, 0), false);
        report_complaint(POINTER(context, 0));
        report_notice();
    } else if (argument(context, 0) == empty_input) {
        report_question();
    }
    return 0;
}

/* What a shell does for each folder of PATH, and what precedes a chmod or a stat. */
SEC("fexit/filename_lookup")
int after_lookup(void *context)
{
    int result = (int)returned(context);

    if (result < 0 && begin_event(KIND_FIND, result, false)) {
        add_path(0, path_as_named((int)argument(context, 0), POINTER(context, 1)));
        submit_event(false);
    }
    return 0;
}

/* The agent opens the file through /proc before the call returns. */
AFTER_SYSTEM_CALL(memfd_create,
                  if ((int)returned(context) >= 0)
                      REPORT(REQUEST_MEMFD, 0, NULL, returned(context), (__u32)bpf_get_current_pid_tgid()))

static __noinline void report_change(enum wire_kind kind, const struct path *path, __u64 number, int result)
{
    REPORT(kind, result, path_text(path, NULL), number);
}

SEC("lsm/file_truncate")
int on_truncate_open_file(void *context)
{
    struct file *file = POINTER(context, 0);

    mark_written(file, false);
    report_change(KIND_TRUNCATE, &file->f_path, 0, 0);
    return 0;
}

HOOK("fexit/vfs_truncate", after_truncate,
     report_change(KIND_TRUNCATE, POINTER(context, 0), 0, (int)returned(context)))
HOOK("fexit/chmod_common", after_chmod,
     report_change(KIND_CHMOD, POINTER(context, 0), argument(context, 1) & 07777, (int)returned(context)))
HOOK("fexit/chown_common", after_chown,
     report_change(KIND_CHOWN, POINTER(context, 0), (__u32)argument(context, 1), (int)returned(context)))
HOOK("fexit/vfs_utimes", after_utimes,
     report_change(KIND_TIMES, POINTER(context, 0), 0, (int)returned(context)))

SEC("fexit/do_vfs_ioctl")
int after_ioctl(void *context)
{
    struct file *file = POINTER(context, 0);
    __u32 request = argument(context, 2), flags = 0;

    if (request != FS_IOC_SETFLAGS && request != FS_IOC32_SETFLAGS && request != FS_IOC_FSSETXATTR)
        return 0;
    bpf_probe_read_user(&flags, sizeof flags, POINTER(context, 3));
    report_change(KIND_CHATTR, &file->f_path, flags, (int)returned(context));
    return 0;
}

/* The calls for extended attributes know no mount. It is the last that the process asked to write to. */
SEC("fentry/mnt_want_write")
int on_want_write(void *context)
{
    struct process *process = is_internal(POINTER(context, 0)) ? NULL : current_process();

    if (process)
        process->mount_to_write = argument(context, 0);
    return 0;
}

/* overlayfs repeats the call on a file system of its own. */
static __noinline void report_xattr(void *context, const char *name, __u16 flags)
{
    struct process *process = current_process();
    struct vfsmount *mount = process ? (void *)process->mount_to_write : NULL;
    struct dentry *dentry = POINTER(context, 1);

    if (BPF_CORE_READ(mount, mnt_sb) != BPF_CORE_READ(dentry, d_sb) ||
        !begin_event(KIND_XATTR, (int)returned(context), false))
        return;
    record.event.flags |= flags;
    add_path(0, path_of(mount, dentry, NULL));
    add_text(1, name);
    submit_event(true);
}

HOOK("fexit/do_setxattr", after_set_xattr, struct xattr_ctx *request = POINTER(context, 2);
     report_xattr(context, (const char *)BPF_CORE_READ(request, kname), 0))
HOOK("fexit/vfs_removexattr", after_remove_xattr, report_xattr(context, POINTER(context, 2), FLAG_REMOVE))
