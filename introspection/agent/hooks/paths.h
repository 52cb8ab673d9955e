/* Paths as the kernel resolved them, from the root of the mount namespace. */
#pragma once

#include "introspection/agent/hooks/record.h"

#define PATH_MASK (LIMIT_PATH_BYTES - 1)
#define MAX_DEPTH LIMIT_PATH_BYTES

/* A path grows backwards from the middle of `bytes`. A name that was not resolved follows it. */
static struct {
    struct dentry *dentry;
    struct mount *mount;
    __u32 start, length;
    char bytes[2 * LIMIT_PATH_BYTES + 8];
} walk;

static __always_inline struct mount *mount_of(struct vfsmount *visible)
{
    return (void *)visible - bpf_core_field_offset(struct mount, mnt);
}

static __always_inline bool is_internal(struct vfsmount *mount)
{
    return is_error((__u64)AS(mount, mount_of(mount))->mnt_ns);
}

static long walk_up(__u32 step, void *unused)
{
    struct dentry *dentry = AS(dentry, walk.dentry);
    struct mount *mount = AS(mount, walk.mount);

    if (dentry == mount->mnt.mnt_root) {
        walk.dentry = mount->mnt_mountpoint;
        walk.mount = mount->mnt_parent;
        return walk.mount == mount;
    }

    __u32 length = (dentry->d_name.hash_len >> 32) & 0xff;

    if (length + 1 > walk.start) {
        record.event.flags |= FLAG_CUT;
        return true;
    }
    walk.start -= length + 1;

    char *place = walk.bytes + (walk.start & PATH_MASK);

    place[0] = '/';
    bpf_probe_read_kernel(place + 1, length, dentry->d_name.name);
    walk.dentry = dentry->d_parent;
    return walk.dentry == dentry;
}

/* `name` may be NULL. The text lasts until the next call. Of a path that is too long, the end is kept. */
static __noinline const char *path_of(struct vfsmount *mount, struct dentry *dentry, const char *name)
{
    walk.dentry = dentry;
    walk.mount = mount_of(mount);
    walk.start = PATH_MASK;
    bpf_loop(MAX_DEPTH, walk_up, NULL, 0);
    walk.bytes[PATH_MASK] = name || walk.start == PATH_MASK ? '/' : '\0';
    walk.bytes[PATH_MASK + 1] = '\0';

    long rest = name ? bpf_probe_read_kernel_str(walk.bytes + PATH_MASK + 1, LIMIT_PATH_BYTES, name) : 0;

    walk.length = PATH_MASK - walk.start + (rest > 0 ? rest : walk.bytes[PATH_MASK] == '/');
    return walk.bytes + (walk.start & PATH_MASK);
}

/* `path` is the last that was made here. */
static __always_inline void add_path(unsigned index, const char *path)
{
    add_measured_text(index, path, walk.length);
}

static __noinline const char *path_text(const struct path *path, const char *name)
{
    path = AS(path, path);
    return path_of(path->mnt, path->dentry, name);
}

static __always_inline __u64 magic_of(struct file *file)
{
    return AS(file, file)->f_inode->i_sb->s_magic;
}

static __always_inline bool is_memfd(struct file *file)
{
    struct dentry *dentry = AS(file, file)->f_path.dentry;

    return dentry->d_parent == dentry && magic_of(file) == TMPFS_MAGIC;
}

/* overlayfs does its work on files of its own, in a mount that is in no namespace. So is a memfd. */
static __noinline bool is_behind_overlay(struct file *file)
{
    return is_internal(AS(file, file)->f_path.mnt) && !is_memfd(file);
}

static __always_inline const char *path_of_file(struct file *file)
{
    return path_text(&file->f_path, NULL);
}

/* A mapping holds the file behind the overlay, which remembers the path that was opened. */
static __noinline const char *path_of_mapped(struct file *file)
{
    return path_text(is_behind_overlay(file) ? &((struct backing_file *)file)->user_path : &file->f_path,
                     NULL);
}

/* For a name that the kernel could not resolve: where the search began, and then the name as it was given. */
static __noinline const char *path_as_named(int folder, struct filename *filename)
{
    struct task_struct *task = AS(task_struct, bpf_get_current_task_btf());
    struct fs_struct *fs = task->fs;
    struct fdtable *table = task->files->fdt;
    const char *name = AS(filename, filename)->name;
    struct file *file = NULL;
    char first = '\0';

    bpf_probe_read_kernel(&first, sizeof first, name);
    if (first == '/')
        return path_text(&fs->root, name + 1);
    if (folder >= 0 && (unsigned)folder < table->max_fds)
        bpf_probe_read_kernel(&file, sizeof(void *), table->fd + folder);
    return path_text(file ? &file->f_path : &fs->pwd, name);
}
