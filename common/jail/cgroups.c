#include "common/jail/cgroups.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "common/io.h"
#include "common/limits.h"
#include "common/text.h"

#define MOUNT "/sys/fs/cgroup"
#define LEAF "/detonator.supervisor" /* a cgroup that gives its children controllers can hold no process */
#define ROLE_PREFIX "role-"          /* then its supervisor's pid */
#define PERIOD_MICROSECONDS 100000

/* A new string; "" if there is no such file. */
static char *read_setting(const char *folder, const char *name)
{
    char *path = xasprintf("%s/%s", folder, name);
    struct buffer text = {0};
    struct error ignored;

    read_file(AT_FDCWD, path, MIB, &text, &ignored);
    free(path);
    return buffer_release(&text);
}

static bool set(const char *folder, const char *name, const char *value, struct error *error)
{
    char *path = xasprintf("%s/%s", folder, name);
    bool ok = write_setting(path, value) || error_system(error, "cannot write %s", path);

    free(path);
    return ok;
}

/* NULL unless the computer has version 2 alone. */
static char *own_folder(void)
{
    struct statfs system;

    if (statfs(MOUNT, &system) < 0 || system.f_type != CGROUP2_SUPER_MAGIC)
        return NULL;

    char *lines = read_setting("/proc/self", "cgroup"), *line = strstr(lines, "0::");
    char *folder = line ? xasprintf(MOUNT "%.*s", (int)strcspn(line + 3, "\n"), line + 3) : NULL;

    free(lines);
    return folder;
}

/* Root can write anywhere, so it goes by systemd's mark. */
static bool is_delegated(const char *folder, struct error *why)
{
    char *members = read_setting(folder, "cgroup.procs"), *alone = xasprintf("%d\n", getpid());
    char *controllers = read_setting(folder, "cgroup.controllers");
    struct strings names = {0};
    size_t found = 0;

    strings_split(&names, controllers, " \n");
    for (size_t i = 0; i < names.count; i++)
        found += text_fits_any(names.items[i], "cpu memory pids");

    bool marked = geteuid() != 0 || getxattr(folder, "user.delegate", NULL, 0) >= 0 ||
                  getxattr(folder, "trusted.delegate", NULL, 0) >= 0;
    bool ok = ((marked && access(folder, W_OK) == 0) || error_set(why, "%s is not delegated", folder)) &&
              (strcmp(members, alone) == 0 || error_set(why, "other processes share %s", folder)) &&
              (found == 3 || error_set(why, "%s lacks the cpu, memory or pids controller", folder));

    strings_free(&names);
    free(controllers);
    free(alone);
    free(members);
    return ok;
}

static bool take_charge(const char *folder, struct error *error)
{
    char *leaf = xasprintf("%s" LEAF, folder);
    bool ok = (mkdir(leaf, 0755) == 0 || errno == EEXIST || error_system(error, "cannot make %s", leaf)) &&
              set(leaf, "cgroup.procs", "0", error) &&
              set(folder, "cgroup.subtree_control", "+cpu +memory +pids", error);

    free(leaf);
    return ok;
}

enum delegation cgroups_adopt(struct error *why)
{
    char *folder = own_folder();
    enum delegation result = CGROUPS_NOT_DELEGATED;

    if (!folder)
        error_set(why, MOUNT " is not of version 2");
    else if (text_ends_with(folder, LEAF))
        result = CGROUPS_IN_USE;
    else if (is_delegated(folder, why))
        result = take_charge(folder, why) ? CGROUPS_IN_USE : CGROUPS_BROKEN;
    free(folder);
    return result;
}

/* A supervisor that was killed has left its roles' cgroups behind, empty. */
static void sweep(const char *parent)
{
    DIR *folder = opendir(parent);

    for (struct dirent *entry; folder && (entry = readdir(folder));)
        if (text_starts_with(entry->d_name, ROLE_PREFIX) &&
            kill((pid_t)strtol(entry->d_name + strlen(ROLE_PREFIX), NULL, 10), 0) < 0)
            unlinkat(dirfd(folder), entry->d_name, AT_REMOVEDIR);
    if (folder)
        closedir(folder);
}

/* A kernel with no swap accounting has no such setting. */
static bool set_limits(const char *folder, struct share share, struct error *error)
{
    char *memory = xasprintf("%zu", share.memory_bytes), *threads = xasprintf("%u", share.threads);
    char *time = xasprintf("%u %d", share.processors * PERIOD_MICROSECONDS, PERIOD_MICROSECONDS);
    bool ok = set(folder, "memory.max", memory, error) && set(folder, "memory.oom.group", "1", error) &&
              (set(folder, "memory.swap.max", "0", error) || errno == ENOENT) &&
              set(folder, "pids.max", threads, error) && set(folder, "cpu.max", time, error);

    free(time);
    free(threads);
    free(memory);
    return ok;
}

bool cgroup_make(struct cgroup *cgroup, struct share share, struct error *error)
{
    char *parent = own_folder();
    bool adopted = parent && text_ends_with(parent, LEAF);

    if (adopted) {
        parent[strlen(parent) - strlen(LEAF)] = '\0';
        sweep(parent);
        cgroup->path = xasprintf("%s/" ROLE_PREFIX "%d-XXXXXX", parent, getpid());
        cgroup->fd = mkdtemp(cgroup->path) ? open(cgroup->path, O_PATH | O_CLOEXEC) : -1;
    }

    bool ok = !adopted || ((cgroup->fd >= 0 || error_system(error, "cannot make a cgroup in %s", parent)) &&
                           set_limits(cgroup->path, share, error));

    free(parent);
    return ok;
}

bool cgroup_ran_out_of_memory(const struct cgroup *cgroup)
{
    char *events = cgroup->path ? read_setting(cgroup->path, "memory.events") : NULL;
    bool killed = events && strstr(events, "\noom_kill ") && !strstr(events, "\noom_kill 0\n");

    free(events);
    return killed;
}

void cgroup_remove(struct cgroup *cgroup)
{
    if (!cgroup->path)
        return;
    close_fd(&cgroup->fd);
    rmdir(cgroup->path);
    free(cgroup->path);
    cgroup->path = NULL;
}
