/* Hooks for what is done to a file that has been found. */
#pragma once

#include "introspection/agent/hooks/paths.h"

static __always_inline __u16 type_of(struct file *file)
{
    return BPF_CORE_READ(file, f_inode, i_mode) & S_IFMT;
}

/* Unlike the security hook, this sees a file that is absent, and fires once through overlayfs. */
SEC("fexit/do_filp_open")
int after_open(void *context)
{
    struct open_flags *how = POINTER(context, 2);
    int flags = BPF_CORE_READ(how, open_flag), access = BPF_CORE_READ(how, acc_mode);
    __u64 result = returned(context);
    struct file *file = (void *)result;
    bool failed = is_error(result);

    if ((flags & O_PATH) || !begin_event(KIND_OPEN, failed ? (int)result : 0, flags & OPEN_FOR_EXEC))
        return 0;

    bool creates = failed ? flags & O_CREAT : BPF_CORE_READ(file, f_mode) & FMODE_CREATED;

    record.event.flags = (access & MAY_READ ? FLAG_READ : 0) | (access & MAY_WRITE ? FLAG_WRITE : 0) |
                         (flags & OPEN_FOR_EXEC ? FLAG_EXECUTE : 0) | (creates ? FLAG_CREATE : 0) |
                         (!failed && type_of(file) == S_IFDIR ? FLAG_FOLDER : 0);
    add_text(0, failed ? path_as_named((int)argument(context, 0), POINTER(context, 1)) : path_of_file(file));
    submit_event(record.event.flags & (FLAG_WRITE | FLAG_CREATE));
    return 0;
}

/* overlayfs repeats each write on a file of its own, in a mount that is in no namespace. So is a memfd. */
static __always_inline bool is_behind_overlay(struct file *file, struct dentry *dentry)
{
    struct mount *mount = mount_of(BPF_CORE_READ(file, f_path.mnt));

    return is_error((__u64)BPF_CORE_READ(mount, mnt_ns)) && BPF_CORE_READ(dentry, d_parent) != dentry;
}

static __noinline void report_write(struct file *file)
{
    struct dentry *dentry = BPF_CORE_READ(file, f_path.dentry);
    __u16 type = type_of(file);

    if ((type != S_IFREG && type != S_IFCHR && type != S_IFBLK) || is_behind_overlay(file, dentry))
        return;

    struct habit habit = {.subject = {(__u64)dentry, BPF_CORE_READ(file, f_inode, i_ino),
                                      BPF_CORE_READ(dentry, d_name.hash_len)}};

    if (begin_event(KIND_WRITE, 0, false) && is_news(&habit)) {
        add_text(0, path_of_file(file));
        submit_event(true);
    }
}

SEC("lsm/file_permission")
int on_file_access(__u64 *context)
{
    if (context[1] & MAY_WRITE)
        report_write(POINTER(context, 0));
    return 0;
}

SEC("lsm/mmap_file")
int on_map(__u64 *context)
{
    if ((context[2] & PROT_WRITE) && (context[3] & MAP_SHARED) && argument(context, 0))
        report_write(POINTER(context, 0));
    return 0;
}

static __noinline int report_change(enum wire_kind kind, const struct path *path, __u32 number, int result)
{
    if (begin_event(kind, result, false)) {
        record.event.number = number;
        add_text(0, path_text(path, NULL));
        submit_event(true);
    }
    return 0;
}

SEC("lsm/file_truncate")
int on_truncate_open_file(void *context)
{
    struct file *file = POINTER(context, 0);

    report_change(KIND_TRUNCATE, &file->f_path, 0, 0);
    return 0;
}

SEC("fexit/vfs_truncate")
int after_truncate(void *context)
{
    report_change(KIND_TRUNCATE, POINTER(context, 0), 0, (int)returned(context));
    return 0;
}

SEC("fexit/chmod_common")
int after_chmod(void *context)
{
    report_change(KIND_CHMOD, POINTER(context, 0), argument(context, 1) & 07777, (int)returned(context));
    return 0;
}

SEC("fexit/chown_common")
int after_chown(void *context)
{
    report_change(KIND_CHOWN, POINTER(context, 0), argument(context, 1), (int)returned(context));
    return 0;
}
