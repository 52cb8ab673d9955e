#include "introspection/agent/groups.h"

#include <fcntl.h>
#include <linux/sched.h>
#include <signal.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/sysinfo.h>
#include <unistd.h>

#include "common/io.h"
#include "common/limits.h"

#define ROOT "/sys/fs/cgroup"
#define JOBS ROOT "/login.scope"

static void set_limit(const char *path, unsigned long value)
{
    char *text = xasprintf("%lu", value);

    write_setting(path, text);
    free(text);
}

/*
 * systemd takes the agent into its own group while it boots. The root group cannot be frozen or killed as a
 * whole, and systemd ends neither group when one of its processes runs out of memory.
 */
void groups_arrange(void)
{
    write_setting(ROOT "/cgroup.procs", "0");
    mkdir(JOBS, 0755);
    set_limit(JOBS "/pids.max", LIMIT_JOB_THREADS);
}

void groups_limit_memory(uint64_t bytes)
{
    struct sysinfo system = {0};

    sysinfo(&system);
    if (bytes && bytes < system.totalram - LIMIT_RESERVED_BYTES) {
        set_limit(JOBS "/memory.max", bytes);
        set_limit(ROOT "/system.slice/memory.max", bytes);
    } else if (system.totalram > 2 * LIMIT_RESERVED_BYTES) {
        set_limit(JOBS "/memory.max", system.totalram - LIMIT_RESERVED_BYTES);
    }
}

/* Moving the child afterwards would wait for an RCU grace period. */
pid_t groups_fork(void)
{
    int group = open(JOBS, O_RDONLY | O_CLOEXEC);
    struct clone_args request = {
        .flags = CLONE_INTO_CGROUP, .exit_signal = SIGCHLD, .cgroup = (unsigned)group};
    pid_t pid = group >= 0 ? (pid_t)syscall(SYS_clone3, &request, sizeof request) : fork();

    close_fd(&group);
    return pid;
}
