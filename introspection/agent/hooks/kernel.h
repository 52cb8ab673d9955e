/* The little that the hooks need of the kernel's types. libbpf finds each field's real place by its name. */
#pragma once

#include <linux/bpf.h>
#include <linux/magic.h>
#include <stdbool.h>

#include <bpf/bpf_core_read.h>
#include <bpf/bpf_endian.h>
#include <bpf/bpf_helpers.h>

#define AT_FDCWD (-100)
#define MAX_ERRNO 4095
#define MAY_WRITE 2
#define MAY_READ 4
#define O_CREAT 0100
#define O_PATH 010000000
#define OPEN_FOR_EXEC 040 /* __FMODE_EXEC */
#define FMODE_CREATED (1 << 20)
#define S_IFMT 0170000
#define S_IFREG 0100000
#define S_IFBLK 0060000
#define S_IFDIR 0040000
#define S_IFSOCK 0140000
#define S_IFIFO 0010000
#define S_IFCHR 0020000
#define PF_KTHREAD 0x00200000
#define SIGNAL_GROUP_EXIT 4
#define AF_INET 2
#define AF_INET6 10
#define SOCK_STREAM 1
#define SOCK_DGRAM 2
#define AF_UNIX 1
#define IPPROTO_TCP 6
#define IPPROTO_UDP 17
#define EPERM 1
#define ENOMEM 12
#define ENOSPC 28
#define FMODE_WRITE 2
#define VM_WRITE 2
#define VM_EXEC 4
#define VM_SHARED 8
#define FOLL_WRITE 1
#define SEND_SIG_PRIV 1
#define PTRACE_MODE_ATTACH 2
#define SCHED_DEADLINE 6
#define CLONE_NAMESPACES 0x7e020080
#define FS_IOC_SETFLAGS 0x40086602
#define FS_IOC32_SETFLAGS 0x40046602
#define FS_IOC_FSSETXATTR 0x401c5820

#pragma clang attribute push(__attribute__((preserve_access_index)), apply_to = record)

typedef struct {
    int counter;
} atomic_t;

typedef struct {
    __u32 val;
} kuid_t;

struct qstr {
    __u64 hash_len;
    const char *name;
};

typedef struct {
    __u32 val;
} kgid_t;

typedef struct {
    __u64 val;
} kernel_cap_t;

struct file_system_type {
    const char *name;
};

struct super_block {
    struct file_system_type *s_type;
    __u32 s_dev;
    unsigned long s_magic;
};

struct inode {
    __u16 i_mode;
    unsigned long i_ino;
    unsigned i_nlink;
    struct super_block *i_sb;
};

struct kernel_siginfo {
    int si_code;
};

struct upid {
    int nr;
};

struct pid {
    struct upid numbers[1];
};

struct proc_inode {
    struct pid *pid;
    struct inode vfs_inode;
};

struct dentry {
    struct dentry *d_parent;
    struct qstr d_name;
    struct super_block *d_sb;
};

struct vfsmount {
    struct dentry *mnt_root;
    struct super_block *mnt_sb;
};

struct mount {
    struct mount *mnt_parent;
    struct dentry *mnt_mountpoint;
    struct vfsmount mnt;
    const char *mnt_devname;
    void *mnt_ns;
};

struct path {
    struct vfsmount *mnt;
    struct dentry *dentry;
};

struct file {
    unsigned f_mode;
    struct inode *f_inode;
    struct path f_path;
    void *private_data;
};

struct kiocb {
    struct file *ki_filp;
};

struct iovec {
    void *iov_base;
};

struct iov_iter {
    __u8 iter_type;
    unsigned long count;
    void *ubuf;
    const struct iovec *__iov; // NOLINT(bugprone-reserved-identifier)
};

struct backing_file {
    struct path user_path;
};

struct vm_area_struct {
    unsigned long vm_start, vm_end, vm_flags;
    struct file *vm_file;
    void *vm_ops;
};

struct xattr_ctx {
    void *kname;
};

struct module {
    char name[1];
};

struct sched_attr {
    __u32 sched_policy, sched_priority;
};

struct filename {
    const char *name;
};

struct open_flags {
    int open_flag;
    int acc_mode;
};

struct fs_struct {
    struct path root, pwd;
};

struct fdtable {
    unsigned max_fds;
    struct file **fd;
};

struct files_struct {
    struct fdtable *fdt;
};

struct mm_struct {
    unsigned long arg_start, arg_end;
    struct file *exe_file;
    struct task_struct *owner;
};

struct cred {
    kuid_t uid, euid;
    kgid_t gid, egid;
    kernel_cap_t cap_effective;
};

struct signal_struct {
    atomic_t live;
    int group_exit_code;
    unsigned flags;
};

struct task_struct {
    unsigned flags;
    int exit_code, pid, tgid;
    char comm[16];
    struct task_struct *real_parent;
    struct mm_struct *mm;
    const struct cred *cred;
    struct fs_struct *fs;
    struct files_struct *files;
    struct signal_struct *signal;
};

struct pt_regs {
    unsigned long r10;
    unsigned long bx, cx, dx, si, di, orig_ax;
};

struct timerqueue_node {
    __s64 expires;
};

struct hrtimer_clock_base {
    __s64 offset;
};

struct hrtimer {
    struct timerqueue_node node;
    void *function;
    struct hrtimer_clock_base *base;
};

struct timer_list {
    unsigned long expires;
    void *function;
};

struct linux_binprm {
    const char *filename, *interp;
};

struct in6_addr {
    char unused;
};

struct sock_common {
    __u32 skc_daddr, skc_rcv_saddr;
    __u16 skc_dport, skc_num, skc_family;
    struct in6_addr skc_v6_daddr, skc_v6_rcv_saddr;
};

struct sock {
    struct sock_common __sk_common;
    __u16 sk_type, sk_protocol;
};

struct socket {
    struct sock *sk;
};

struct net_device {
    int ifindex;
};

struct sk_buff {
    struct net_device *dev;
};

struct msghdr {
    void *msg_name;
    int msg_namelen;
};

#pragma clang attribute pop

void *bpf_rdonly_cast(const void *pointer, __u32 type) __ksym;

/* Members are then read in place, for a tenth of what BPF_CORE_READ costs. A bad pointer reads as zeros. */
#define AS(type, pointer) ((struct type *)bpf_rdonly_cast(pointer, bpf_core_type_id_kernel(struct type)))

/* A hook's arguments, and what the function returned, as plain numbers that may be errors or pointers. */
static __always_inline __u64 argument(void *context, __u32 index)
{
    __u64 value = 0;

    bpf_get_func_arg(context, index, &value);
    return value;
}

static __always_inline __u64 returned(void *context)
{
    __u64 value = 0;

    bpf_get_func_ret(context, &value);
    return value;
}

#define POINTER(context, index) ((void *)argument(context, index))

static __always_inline bool is_error(__u64 pointer)
{
    return pointer >= (__u64)-MAX_ERRNO;
}

#define HOOK(section, name, ...)                                                                             \
    SEC(section) int name(void *context)                                                                     \
    {                                                                                                        \
        __VA_ARGS__;                                                                                         \
        return 0;                                                                                            \
    }

/* For a system call with no inner function that can be hooked: the return of its 64-bit and 32-bit entries.
 */
#define AFTER_SYSTEM_CALL(call, ...)                                                                         \
    HOOK("fexit/__x64_sys_" #call, after_##call, __VA_ARGS__)                                                \
    HOOK("fexit/__ia32_sys_" #call, after_##call##_32, __VA_ARGS__)
