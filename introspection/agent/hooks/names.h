/*
 * Hooks for calls that add, remove or change a name. Each takes three: on entry the names are known, but
 * not resolved; the security hook has them resolved, if the call gets that far; on return the result is
 * known, but the names are freed.
 */
#pragma once

#include "introspection/agent/hooks/paths.h"

struct pending {
    char paths[2][LIMIT_PATH_BYTES + 1];
    __u32 lengths[2];
    bool is_under_way;
};

struct {
    __uint(type, BPF_MAP_TYPE_TASK_STORAGE);
    __uint(map_flags, BPF_F_NO_PREALLOC);
    __type(key, int);
    __type(value, struct pending);
} pending_names SEC(".maps");

static __always_inline struct pending *get_pending(void)
{
    return bpf_task_storage_get(&pending_names, bpf_get_current_task_btf(), NULL,
                                BPF_LOCAL_STORAGE_GET_F_CREATE);
}

/* `path` is the last that was made. */
static __noinline void keep_path(bool second, const char *path)
{
    struct pending *pending = get_pending();
    __u64 length = walk.length;

    if (!pending)
        return;
    pending->is_under_way = true;
    pending->lengths[second ? 1 : 0] = length;
    bpf_probe_read_kernel(second ? pending->paths[1] : pending->paths[0],
                          length < LIMIT_PATH_BYTES ? length : LIMIT_PATH_BYTES, path);
}

static __noinline void keep_target(struct filename *target)
{
    struct pending *pending = get_pending();
    long size = pending ? bpf_probe_read_kernel_str(pending->paths[1], sizeof *pending->paths,
                                                    AS(filename, target)->name)
                        : 0;

    if (pending)
        pending->lengths[1] = size > 0 ? size - 1 : 0;
}

/* The arguments at `index` are a folder's descriptor and a name. */
static __noinline void keep_named(bool second, void *context, __u32 index)
{
    keep_path(second, path_as_named((int)argument(context, index), POINTER(context, index + 1)));
}

/* Opening a new file comes by the hook for mknod too, but is no such call. */
static __noinline void keep_resolved(bool second, void *context, __u32 folder_index, __u32 entry_index)
{
    struct pending *pending = bpf_task_storage_get(&pending_names, bpf_get_current_task_btf(), NULL, 0);

    if (pending && pending->is_under_way)
        keep_path(second, path_of(AS(path, POINTER(context, folder_index))->mnt,
                                  POINTER(context, entry_index), NULL));
}

static __noinline void report_names(void *context, enum wire_kind kind, bool two, __u32 number)
{
    struct pending *pending = get_pending();
    struct hooks_shared *state = get_shared();

    if (pending)
        pending->is_under_way = false;
    if (!begin_event(kind, (int)returned(context), false) || !state)
        return;
    if (!pending) {
        state->events_lost++;
        return;
    }
    record.event.numbers[0] = number;
    add_measured_text(0, pending->paths[0], pending->lengths[0]);
    if (two)
        add_measured_text(1, pending->paths[1], pending->lengths[1]);
    submit_event(kind != KIND_DELETE || record.event.time >= state->flushed + BURST_NANOSECONDS);
}

HOOK("fentry/do_unlinkat", before_unlink, keep_named(0, context, 0))
HOOK("lsm/path_unlink", on_unlink, keep_resolved(0, context, 0, 1))
HOOK("fexit/do_unlinkat", after_unlink, report_names(context, KIND_DELETE, false, 0))

HOOK("fentry/do_rmdir", before_rmdir, keep_named(0, context, 0))
HOOK("lsm/path_rmdir", on_rmdir, keep_resolved(0, context, 0, 1))
HOOK("fexit/do_rmdir", after_rmdir, report_names(context, KIND_DELETE, false, 0))

HOOK("fentry/do_mkdirat", before_mkdir, keep_named(0, context, 0))
HOOK("lsm/path_mkdir", on_mkdir, keep_resolved(0, context, 0, 1))
HOOK("fexit/do_mkdirat", after_mkdir,
     report_names(context, KIND_MAKE, false, S_IFDIR | (argument(context, 2) & 07777)))

HOOK("fentry/do_mknodat", before_mknod, keep_named(0, context, 0))
HOOK("lsm/path_mknod", on_mknod, keep_resolved(0, context, 0, 1))
HOOK("fexit/do_mknodat", after_mknod, report_names(context, KIND_MAKE, false, argument(context, 2) & 0xffff))

HOOK("fentry/do_renameat2", before_rename, keep_named(0, context, 0), keep_named(1, context, 2))
HOOK("lsm/path_rename", on_rename, keep_resolved(0, context, 0, 1), keep_resolved(1, context, 2, 3))
HOOK("fexit/do_renameat2", after_rename, report_names(context, KIND_RENAME, true, 0))

HOOK("fentry/do_linkat", before_link, keep_named(0, context, 2), keep_named(1, context, 0))
HOOK("lsm/path_link", on_link, keep_resolved(0, context, 1, 2), keep_resolved(1, context, 1, 0))
HOOK("fexit/do_linkat", after_link, report_names(context, KIND_LINK, true, 0))

HOOK("fentry/do_symlinkat", before_symlink, keep_named(0, context, 1), keep_target(POINTER(context, 0)))
HOOK("lsm/path_symlink", on_symlink, keep_resolved(0, context, 0, 1))
HOOK("fexit/do_symlinkat", after_symlink, report_names(context, KIND_SYMLINK, true, 0))
