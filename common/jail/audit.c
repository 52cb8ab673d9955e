#include "common/jail/audit.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/io.h"
#include "common/limits.h"

struct audit {
    int folder;
    struct buffer facts; /* its status and limits */
    struct strings *layers;
    struct error *error;
};

static bool confirm(const struct audit *audit, bool holds, const char *layer, const char *description)
{
    if (holds)
        strings_add(audit->layers, "%s: %s", layer, description);
    return holds || error_set(audit->error, "this layer is not in force: %s", layer);
}

/* What follows the label at the start of a line; -1 unless that is a number. */
static long long number_after(const struct audit *audit, const char *label, int base)
{
    const char *line = strstr(buffer_text(&audit->facts), label), *start = line ? line + strlen(label) : "";
    char *end;
    long long number = strtoll(start, &end, base);

    return end == start ? -1 : number;
}

static bool has_own_namespaces(const struct audit *audit)
{
    static const char *const kinds[] = {"user", "mnt", "pid", "ipc", "uts", "net", "cgroup"};
    bool own = true;

    for (size_t i = 0; own && i < COUNT_OF(kinds); i++) {
        char *path = xasprintf("/proc/self/ns/%s", kinds[i]);
        struct stat ours, its;

        own = stat(path, &ours) == 0 && fstatat(audit->folder, path + strlen("/proc/self/"), &its, 0) == 0 &&
              ours.st_ino != its.st_ino;
        free(path);
    }
    return own;
}

static bool has_empty_root(const struct audit *audit)
{
    struct buffer mounts = {0};
    struct error ignored;
    bool alone = read_file(audit->folder, "mounts", MIB, &mounts, &ignored) &&
                 strstr(buffer_text(&mounts), "jail / tmpfs ro,") == buffer_text(&mounts) &&
                 strcspn(buffer_text(&mounts), "\n") + 1 == mounts.length;

    buffer_free(&mounts);
    return alone;
}

static bool confirm_all(const struct audit *audit)
{
    long long user = number_after(audit, "\nUid:", 10);
    char *identity = xasprintf("user %lld on the host, not root", user);
    bool ok =
        confirm(audit, user > 0, "identity", identity) &&
        confirm(audit,
                number_after(audit, "\nCapPrm:", 16) == 0 && number_after(audit, "\nCapBnd:", 16) == 0 &&
                    number_after(audit, "\nNoNewPrivs:", 10) == 1,
                "privileges", "no capabilities, and no_new_privs") &&
        confirm(audit, has_own_namespaces(audit), "namespaces",
                "user, mount, pid, IPC, UTS, network, cgroup") &&
        confirm(audit, has_empty_root(audit), "root", "empty and read-only") &&
        confirm(audit,
                number_after(audit, "\nMax address space", 10) > 0 &&
                    number_after(audit, "\nMax processes", 10) == 1 &&
                    number_after(audit, "\nMax core file size", 10) == 0,
                "resource limits", "memory, threads, descriptors, file size, no core dump") &&
        confirm(audit, number_after(audit, "\nSeccomp:", 10) == 2, "seccomp", "an allow-list for each role");

    free(identity);
    return ok;
}

bool audit_process(pid_t pid, struct strings *layers, struct error *error)
{
    char *path = xasprintf("/proc/%d", pid);
    struct audit audit = {open(path, O_PATH | O_CLOEXEC), {0}, layers, error};
    bool ok = read_file(audit.folder, "status", MIB, &audit.facts, error) &&
              read_file(audit.folder, "limits", MIB, &audit.facts, error) && confirm_all(&audit);

    buffer_free(&audit.facts);
    close_fd(&audit.folder);
    free(path);
    return ok;
}
