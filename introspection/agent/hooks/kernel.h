/* The little that the hooks need of the kernel's types. libbpf finds each field's real place by its name. */
#pragma once

#include <linux/bpf.h>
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
#define PROT_WRITE 2
#define MAP_SHARED 1
#define S_IFMT 0170000
#define S_IFREG 0100000
#define S_IFBLK 0060000
#define S_IFDIR 0040000
#define S_IFCHR 0020000
#define PF_KTHREAD 0x00200000
#define SIGNAL_GROUP_EXIT 4
#define AF_INET 2
#define AF_INET6 10
#define SOCK_STREAM 1
#define SOCK_DGRAM 2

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

struct inode {
    __u16 i_mode;
    unsigned long i_ino;
};

struct dentry {
    struct dentry *d_parent;
    struct qstr d_name;
};

struct vfsmount {
    struct dentry *mnt_root;
};

struct mount {
    struct mount *mnt_parent;
    struct dentry *mnt_mountpoint;
    struct vfsmount mnt;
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
};

struct cred {
    kuid_t euid;
};

struct signal_struct {
    atomic_t live;
    int group_exit_code;
    unsigned flags;
};

struct task_struct {
    unsigned flags;
    int exit_code, pid, tgid;
    struct task_struct *real_parent;
    struct mm_struct *mm;
    const struct cred *cred;
    struct fs_struct *fs;
    struct files_struct *files;
    struct signal_struct *signal;
};

struct linux_binprm {
    const char *filename;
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

struct msghdr {
    void *msg_name;
    int msg_namelen;
};

#pragma clang attribute pop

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
