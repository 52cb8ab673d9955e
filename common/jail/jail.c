#include "common/jail/jail.h"

#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <linux/capability.h>
#include <poll.h>
#include <seccomp.h>
#include <signal.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "common/io.h"
#include "common/limits.h"
#include "common/memory.h"

/* Any folder would do as the new root's mount point; this one always exists and is never shown. */
#define STAGE "/proc"

#define BASIC_SYSTEM_CALLS "read write sendmsg recvmsg poll close clock_gettime restart_syscall exit_group"

static bool for_each_word(const char *words, bool (*visit)(const char *, void *, struct error *),
                          void *context, struct error *error)
{
    char *copy = xstrdup(words), *position;
    bool ok = true;

    for (char *word = strtok_r(copy, " ", &position); ok && word; word = strtok_r(NULL, " ", &position))
        ok = visit(word, context, error);
    free(copy);
    return ok;
}

static bool make_mount_point(char *target, bool folder)
{
    for (char *slash = strchr(target + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(target, 0755);
        *slash = '/';
    }
    return (folder ? mkdir(target, 0755) : mknod(target, S_IFREG | 0644, 0)) == 0;
}

static bool show_path(const char *path, void *context, struct error *error)
{
    struct mount_attr read_only = {.attr_set = MOUNT_ATTR_RDONLY | MOUNT_ATTR_NOSUID | MOUNT_ATTR_NODEV};
    struct stat status;

    (void)context;
    if (stat(path, &status) < 0)
        return errno == ENOENT || error_system(error, "cannot examine %s", path);

    char *target = xasprintf(STAGE "%s", path);
    bool ok = make_mount_point(target, S_ISDIR(status.st_mode)) &&
              mount(path, target, NULL, MS_BIND | MS_REC, NULL) == 0 &&
              mount_setattr(AT_FDCWD, target, AT_RECURSIVE, &read_only, sizeof read_only) == 0;

    if (!ok)
        error_system(error, "cannot show %s in the jail", path);
    free(target);
    return ok;
}

static bool enter_empty_root(const struct role_description *role, struct error *error)
{
    umask(022);
    if (mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL) < 0 ||
        mount("jail", STAGE, "tmpfs", MS_NOSUID | MS_NODEV, "size=64k,mode=755") < 0)
        return error_system(error, "cannot make the jail's root");
    if (!for_each_word(role->visible_paths, show_path, NULL, error))
        return false;
    if (role->has_scratch && (mkdir(STAGE ROLE_SCRATCH, 0755) < 0 ||
                              mount("scratch", STAGE ROLE_SCRATCH, "tmpfs", MS_NOSUID | MS_NODEV | MS_NOEXEC,
                                    "size=130m,nr_inodes=16,mode=777") < 0))
        return error_system(error, "cannot make the jail's scratch folder");
    if (chdir(STAGE) < 0 || syscall(SYS_pivot_root, ".", ".") < 0 || umount2(".", MNT_DETACH) < 0 ||
        chdir("/") < 0 || mount(NULL, "/", NULL, MS_REMOUNT | MS_BIND | MS_RDONLY | MS_NOSUID, NULL) < 0)
        return error_system(error, "cannot enter the jail's root");
    return true;
}

static bool drop_privileges(struct error *error)
{
    struct __user_cap_header_struct header = {_LINUX_CAPABILITY_VERSION_3, 0};
    struct __user_cap_data_struct none[_LINUX_CAPABILITY_U32S_3] = {0};
    struct pollfd supervisor = {ROLE_CONTROL_FD, 0, 0};

    for (int capability = 0; prctl(PR_CAPBSET_DROP, capability) == 0;)
        capability++;
    if (errno != EINVAL)
        return error_system(error, "cannot drop capabilities");
    /* Groups can be set only in a namespace that root made, and only there is nobody mapped. */
    if (setgroups(0, NULL) == 0 && (setgid(ROLE_NOBODY) < 0 || setuid(ROLE_NOBODY) < 0))
        return error_system(error, "cannot give up the root identity");
    if (syscall(SYS_capset, &header, none) < 0 || prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) < 0)
        return error_system(error, "cannot drop privileges");
    /* A change of identity disarms the signal, and the supervisor may have died in between. */
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) < 0 || poll(&supervisor, 1, 0) != 0)
        return error_set(error, "the supervisor has gone");
    return true;
}

static bool lower_limit(int resource, rlim_t value)
{
    struct rlimit limit;

    if (getrlimit(resource, &limit) < 0)
        return false;
    limit.rlim_cur = limit.rlim_max = value < limit.rlim_max ? value : limit.rlim_max;
    return setrlimit(resource, &limit) == 0;
}

static bool limit_resources(const struct role_description *role, struct error *error)
{
    return (lower_limit(RLIMIT_CORE, 0) && lower_limit(RLIMIT_NOFILE, 256) &&
            lower_limit(RLIMIT_FSIZE, LIMIT_SAMPLE_BYTES) &&
            (!role->address_space_bytes || lower_limit(RLIMIT_AS, role->address_space_bytes))) ||
           error_system(error, "cannot limit resources");
}

static bool allow_system_call(const char *name, void *filter, struct error *error)
{
    return seccomp_rule_add(filter, SCMP_ACT_ALLOW, seccomp_syscall_resolve_name(name), 0) == 0 ||
           error_set(error, "libseccomp does not know the system call %s", name);
}

static bool filter_system_calls(const struct role_description *role, struct error *error)
{
    /* Libraries probe for optional files and features, and cope when told that there are none. */
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ERRNO(ENOSYS));
    bool ok = (filter || error_set(error, "cannot make a seccomp filter")) &&
              for_each_word(BASIC_SYSTEM_CALLS, allow_system_call, filter, error) &&
              for_each_word(role->system_calls, allow_system_call, filter, error) &&
              (seccomp_load(filter) == 0 || error_set(error, "the kernel refused the seccomp filter"));

    seccomp_release(filter);
    return ok;
}

bool jail_close(enum role_id id, struct error *error)
{
    const struct role_description *role = role_describe(id);

    /* Started by hand, the mounts below would change the caller's own namespace. */
    if (getpid() != 1)
        return error_set(error, "%s is started by detonator, not by hand", role->program);
    return enter_empty_root(role, error) && drop_privileges(error) && limit_resources(role, error) &&
           filter_system_calls(role, error);
}

int jail_fail(const struct error *error)
{
    size_t length = strlen(error->message);

    if (!message_send(ROLE_CONTROL_FD, MESSAGE_FAILED, error->message, length) &&
        write_all(STDERR_FILENO, error->message, length))
        write_all(STDERR_FILENO, "\n", 1);
    return EXIT_FAILURE;
}
