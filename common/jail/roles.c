#include "common/jail/roles.h"

#include "common/limits.h"

#define ALLOCATING "brk mmap munmap mremap madvise "
#define READING_FILES "newfstatat fstat lseek pread64 fcntl dup "

static const struct role_description roles[] = {
    [ROLE_INTAKE] = {"intake", "intake", ALLOCATING READING_FILES "getrandom futex", "", 2048 * MIB, false},
    [ROLE_UNPACKER] = {"unpacker", "the unpacker",
                       ALLOCATING READING_FILES
                       "access arch_prctl clone close_range dup2 execve exit futex getcwd getdents64 getpid "
                       "getrandom ioctl mprotect "
                       "openat pipe2 prlimit64 readlink rseq rt_sigaction rt_sigprocmask sched_getaffinity "
                       "set_robust_list set_tid_address sysinfo times umask uname wait4",
                       ROLE_7ZIP " /usr/lib /usr/lib64 /lib /lib64 /etc/ld.so.cache", 4096 * MIB, true},
    [ROLE_MACHINE_KVM] = {"machine-kvm", "the virtual machine",
                          "ioctl readv writev preadv getrandom rt_sigtimedwait brk mmap munmap", "", 0,
                          false},
    [ROLE_MACHINE_EMULATED] = {"machine-emulated", "the emulated machine",
                               ALLOCATING READING_FILES
                               "access arch_prctl clock_getres clock_nanosleep clone clone3 close_range "
                               "dup2 epoll_create1 epoll_ctl epoll_pwait epoll_wait eventfd2 execve exit "
                               "fdatasync fstatfs futex getcwd getdents64 getegid geteuid getgid "
                               "getpeername getpid getrandom getsockname getsockopt gettid gettimeofday "
                               "getuid ioctl kill memfd_create mprotect msync nanosleep openat pipe2 "
                               "ppoll prctl preadv prlimit64 readlink readv rseq rt_sigaction "
                               "rt_sigprocmask sched_getaffinity sched_yield seccomp sendto "
                               "set_robust_list set_tid_address setsockopt shutdown sigaltstack signalfd4 "
                               "socketpair statfs sysinfo tgkill uname wait4 writev",
                               "/usr/bin/qemu-system-x86_64 /usr/lib /usr/lib64 /lib /lib64 "
                               "/usr/share/qemu /usr/share/seabios /etc/ld.so.cache /tmp",
                               0, false},
    [ROLE_RECEIVER] = {"receiver", "the agent's receiver", ALLOCATING "getrandom futex", "", 256 * MIB,
                       false},
    [ROLE_RECORDER] = {"recorder", "the packet recorder", ALLOCATING "getsockopt ioctl", "", 256 * MIB,
                       false},
    [ROLE_INTERNET] = {"internet", "the simulated internet",
                       ALLOCATING "accept4 getsockname sendto getrandom getpid futex sysinfo", "", 2048 * MIB,
                       false},
    [ROLE_ANALYSIS] = {"analysis", "the analysis",
                       ALLOCATING READING_FILES "getrandom futex rt_sigaction rt_sigprocmask sysinfo", "",
                       4096 * MIB, false},
    [ROLE_PRESENTER] = {"presenter", "the presenter", ALLOCATING READING_FILES "getrandom futex sysinfo", "",
                        4096 * MIB, false},
};

const struct role_description *role_describe(enum role_id id)
{
    return &roles[id];
}
