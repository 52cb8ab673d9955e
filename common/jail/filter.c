#include "common/jail/filter.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <seccomp.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "common/io.h"

#define EVERY_BIT UINT64_MAX

/* A call that has rows here is allowed only with an argument that fits one of them. */
static const struct {
    int call;
    unsigned argument;
    uint64_t mask, value;
    bool free_for_tools;
} conditions[] = {
    {SCMP_SYS(mmap), 2, PROT_EXEC, 0, true},
    {SCMP_SYS(mprotect), 2, PROT_EXEC, 0, true},
    /* With this flag, a send connects a socket, and the HTTP server's are of the host's network. */
    {SCMP_SYS(sendto), 3, MSG_FASTOPEN, 0, false},
    {SCMP_SYS(sendmsg), 2, MSG_FASTOPEN, 0, false},
    {SCMP_SYS(clone), 0, ROLE_NAMESPACES, 0, false},
    {SCMP_SYS(socketpair), 0, EVERY_BIT, AF_UNIX, false},
    {SCMP_SYS(fcntl), 1, EVERY_BIT, F_GETFD, false},
    {SCMP_SYS(fcntl), 1, EVERY_BIT, F_SETFD, false},
    {SCMP_SYS(fcntl), 1, EVERY_BIT, F_GETFL, false},
    {SCMP_SYS(fcntl), 1, EVERY_BIT, F_SETFL, false},
    {SCMP_SYS(fcntl), 1, EVERY_BIT, F_DUPFD_CLOEXEC, false},
};

static bool allow_if(scmp_filter_ctx filter, int call, unsigned argument, uint64_t mask, uint64_t value)
{
    return seccomp_rule_add(filter, SCMP_ACT_ALLOW, call, 1,
                            SCMP_CMP(argument, SCMP_CMP_MASKED_EQ, mask, value)) == 0;
}

static bool allow(scmp_filter_ctx filter, const struct role_description *role, int call)
{
    bool ok = true, narrowed = false;

    if (call == SCMP_SYS(clone) && role->has_only_threads)
        return allow_if(filter, call, 0, ROLE_NAMESPACES | CLONE_THREAD, CLONE_THREAD);
    for (size_t i = 0; ok && i < COUNT_OF(conditions); i++) {
        if (conditions[i].call != call || (conditions[i].free_for_tools && role->tool))
            continue;
        narrowed = true;
        ok = allow_if(filter, call, conditions[i].argument, conditions[i].mask, conditions[i].value);
    }
    return ok && (narrowed || seccomp_rule_add(filter, SCMP_ACT_ALLOW, call, 0) == 0);
}

/* Takes over the filter. seccomp_load would free memory afterwards, which can take a forbidden call. */
static bool load(scmp_filter_ctx filter, bool complete, struct error *error)
{
    struct sock_filter code[BPF_MAXINSNS];
    int fd = complete ? memfd_create("filter", MFD_CLOEXEC) : -1;
    ssize_t size = fd >= 0 && seccomp_export_bpf(filter, fd) == 0 ? pread(fd, code, sizeof code, 0) : -1;

    close_fd(&fd);
    seccomp_release(filter);
    if (size <= 0)
        return complete ? error_system(error, "cannot make a seccomp filter")
                        : error_set(error, "cannot make a seccomp filter");
    return syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, 0,
                   &(struct sock_fprog){(unsigned short)((size_t)size / sizeof *code), code}) == 0 ||
           error_system(error, "the kernel refused the seccomp filter");
}

bool filter_apply(const struct role_description *role, struct error *error)
{
    scmp_filter_ctx filter =
        seccomp_init(role->dies_of_others ? SCMP_ACT_KILL_PROCESS : SCMP_ACT_ERRNO(ENOSYS));
    struct strings calls = {0};
    bool ok = filter && seccomp_attr_set(filter, SCMP_FLTATR_ACT_BADARCH, SCMP_ACT_KILL_PROCESS) == 0;

    strings_split(&calls, role->system_calls, " ");
    for (size_t i = 0; ok && i < calls.count; i++)
        ok = allow(filter, role, seccomp_syscall_resolve_name(calls.items[i]));
    for (const uint32_t *request = role->requests; ok && request && *request; request++)
        ok = allow_if(filter, SCMP_SYS(ioctl), 1, EVERY_BIT, *request);
    strings_free(&calls);
    return load(filter, ok, error);
}

bool filter_forbid_processes(struct error *error)
{
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);
    bool ok = filter && seccomp_attr_set(filter, SCMP_FLTATR_CTL_NNP, false) == 0 &&
              seccomp_rule_add(filter, SCMP_ACT_ERRNO(EPERM), SCMP_SYS(clone), 1,
                               SCMP_A0(SCMP_CMP_MASKED_EQ, CLONE_THREAD, 0)) == 0 &&
              seccomp_rule_add(filter, SCMP_ACT_ERRNO(EPERM), SCMP_SYS(seccomp), 0) == 0 &&
              seccomp_load(filter) == 0;

    seccomp_release(filter);
    return ok || error_set(error, "cannot narrow the seccomp filter");
}
