#include "common/jail/roles.h"

#include <linux/if_tun.h>
#include <linux/kvm.h>
#include <unistd.h>

#include "common/limits.h"

#define TALKING "sendmsg recvmsg restart_syscall exit_group "
#define ALLOCATING "brk mmap munmap mremap madvise "
#define BASIC TALKING ALLOCATING "read write poll close clock_gettime "
#define READING_FILES "newfstatat fstat lseek pread64 fcntl dup "
#define STARTING_A_PROGRAM                                                                                   \
    "access arch_prctl clone close_range dup2 execve exit futex getcwd getdents64 getpid getrandom "         \
    "mprotect openat pipe2 prlimit64 readlink rseq rt_sigaction rt_sigprocmask sched_getaffinity "           \
    "set_robust_list set_tid_address sysinfo uname wait4 "
#define LIBRARIES "/usr/lib/x86_64-linux-gnu/"

#define RUNNING_A_GUEST TALKING "readv writev preadv pwritev getrandom rt_sigtimedwait timer_settime "
#define GUEST_REQUESTS                                                                                       \
    KVM_RUN, KVM_SIGNAL_MSI, KVM_IRQ_LINE, KVM_GET_MP_STATE, KVM_GET_REGS, KVM_GET_TSC_KHZ, KVM_GET_MSRS,    \
        KVM_SET_MSRS, KVM_GET_CLOCK, KVM_SET_CLOCK, KVM_GET_DEVICE_ATTR, KVM_SET_DEVICE_ATTR
#define SAVING_REQUESTS                                                                                      \
    KVM_CHECK_EXTENSION, KVM_GET_SREGS, KVM_GET_XSAVE, KVM_GET_XSAVE2, KVM_GET_XCRS, KVM_GET_DEBUGREGS,      \
        KVM_GET_LAPIC, KVM_GET_MSR_INDEX_LIST, KVM_GET_VCPU_EVENTS, KVM_GET_IRQCHIP

/* KVM's own helpers count among the threads of our VMM, which has one. */
static const struct role_description roles[ROLES] = {
    [ROLE_INTAKE] = {.program = "intake",
                     .title = "intake",
                     .share = {4096 * MIB, 1, 1},
                     .system_calls = BASIC READING_FILES "getrandom futex"},
    [ROLE_UNPACKER] = {.program = "unpacker",
                       .title = "the unpacker",
                       .share = {4096 * MIB, 4, 1},
                       .system_calls = BASIC READING_FILES STARTING_A_PROGRAM "ftruncate times umask",
                       .tool = ROLE_7ZIP,
                       .visible_paths = LIBRARIES "gconv /usr/lib/locale/C.utf8",
                       .has_scratch = true,
                       .has_large_file = true},
    [ROLE_MACHINE_KVM] = {.program = "machine-kvm",
                          .title = "the virtual machine",
                          .share = {64 * MIB, 4, 1},
                          .system_calls = RUNNING_A_GUEST,
                          .requests = (const uint32_t[]){GUEST_REQUESTS, 0},
                          .has_large_file = true,
                          .dies_of_others = true},
    [ROLE_MACHINE_KVM_BOOT] = {.program = "machine-kvm",
                               .title = "the virtual machine",
                               .share = {1024 * MIB, 4, 1},
                               .system_calls = RUNNING_A_GUEST ALLOCATING "write close",
                               .requests = (const uint32_t[]){GUEST_REQUESTS, SAVING_REQUESTS, 0},
                               .has_large_file = true,
                               .dies_of_others = true},
    [ROLE_MACHINE_EMULATED] = {.program = "machine-emulated",
                               .title = "the emulated machine",
                               .share = {1536 * MIB, 16, 2},
                               .system_calls = BASIC READING_FILES STARTING_A_PROGRAM
                               "clock_getres clock_nanosleep epoll_create1 epoll_ctl epoll_pwait epoll_wait "
                               "eventfd2 fdatasync fstatfs getegid geteuid getgid getpeername getsockname "
                               "getsockopt gettid gettimeofday getuid msync nanosleep ppoll preadv readv "
                               "sched_yield seccomp sendto shutdown sigaltstack signalfd4 socketpair statfs "
                               "ftruncate pwrite64 pwritev tgkill writev",
                               .has_large_file = true,
                               .requests = (const uint32_t[]){TUNGETIFF, 0},
                               .tool = ROLE_QEMU,
                               .visible_paths = LIBRARIES "qemu /usr/share/qemu /usr/share/seabios"},
    [ROLE_RECEIVER] = {.program = "receiver",
                       .title = "the agent's receiver",
                       .share = {256 * MIB, 1, 1},
                       .system_calls = BASIC "getrandom futex"},
    [ROLE_RECORDER] = {.program = "recorder",
                       .title = "the packet recorder",
                       .share = {256 * MIB, 1, 1},
                       .system_calls = BASIC "getsockopt"},
    [ROLE_INTERNET] = {.program = "internet",
                       .title = "the simulated internet",
                       .share = {2048 * MIB, 1, 1},
                       .descriptors = 4 * LIMIT_SESSIONS,
                       .system_calls = BASIC
                       "accept4 getsockname sendto recvfrom socketpair getrandom getpid futex sysinfo"},
    [ROLE_ANALYSIS] = {.program = "analysis",
                       .title = "the analysis",
                       .share = {4096 * MIB, 1, 1},
                       .system_calls =
                           BASIC READING_FILES "getrandom futex rt_sigaction rt_sigprocmask sysinfo"},
    [ROLE_PRESENTER] = {.program = "presenter",
                        .title = "the presenter",
                        .share = {4096 * MIB, 1, 1},
                        .system_calls = BASIC READING_FILES "getrandom futex sysinfo"},
    [ROLE_EXTRACTOR] = {.program = "extractor",
                        .title = "the extractor",
                        .share = {2048 * MIB, 4, 1},
                        .system_calls = BASIC READING_FILES STARTING_A_PROGRAM
                        "getegid geteuid getgid gettid getuid rt_sigreturn",
                        .tool = ROLE_PYTHON,
                        .visible_paths = "/usr/lib /usr/local/lib"},
    [ROLE_DETECTOR] =
        {.program = "detector",
         .title = "the intrusion detector",
         .share = {4096 * MIB, 16, 1},
         .system_calls = BASIC READING_FILES STARTING_A_PROGRAM
         "clock_nanosleep getegid geteuid getgid gettid getuid mkdir prctl rt_sigreturn sched_yield "
         "sigaltstack statx umask",
         .visible_paths = "/etc/suricata/classification.config /etc/suricata/reference.config",
         .has_scratch = true},
    [ROLE_HTTP] = {.program = "http",
                   .title = "the HTTP server",
                   .share = {2048 * MIB, LIMIT_CALLERS + 16, 2},
                   .descriptors = 4 * LIMIT_CALLERS,
                   .has_only_threads = true,
                   .system_calls =
                       BASIC "accept4 clock_nanosleep clone eventfd2 exit fcntl futex getpid getrandom "
                             "getsockname getsockopt mprotect recvfrom rseq rt_sigaction rt_sigprocmask "
                             "sendto set_robust_list setsockopt shutdown socketpair writev"},
    [ROLE_RESPONSES] = {.program = "responses",
                        .title = "the reader of responses files",
                        .share = {1024 * MIB, 1, 1},
                        .system_calls = BASIC READING_FILES "getrandom futex"},
};

const struct role_description *role_describe(enum role_id id)
{
    return &roles[id];
}

const char *role_tool(const struct role_description *role)
{
    return role == &roles[ROLE_UNPACKER] && access(ROLE_7ZIP_ITSELF, X_OK) == 0 ? ROLE_7ZIP_ITSELF
                                                                                : role->tool;
}
