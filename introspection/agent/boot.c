#include "introspection/agent/boot.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <sched.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "common/clock.h"
#include "common/io.h"
#include "common/limits.h"
#include "introspection/agent/disks.h"
#include "introspection/agent/machine/layer.h"

#define DEVICE_WAIT (60 * SECOND)

static bool mount_at(const char *source, const char *target, const char *type, unsigned long flags,
                     const char *options, struct error *error)
{
    mkdir(target, 0755);
    return mount(source, target, type, flags, options) == 0 || error_system(error, "cannot mount %s", target);
}

/* A module for a feature that this processor lacks answers ENODEV. */
static bool load_module(const char *path, struct error *error)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    bool ok = (fd >= 0 && (syscall(SYS_finit_module, fd, "", 0) == 0 || errno == ENODEV)) ||
              error_system(error, "cannot load %s", path);

    close_fd(&fd);
    unlink(path);
    return ok;
}

bool boot_prepare(struct error *error)
{
    glob_t modules = {0};
    bool ok = mount_at("udev", "/dev", "devtmpfs", MS_NOSUID, "mode=755", error) &&
              mount_at("proc", "/proc", "proc", MS_NOSUID | MS_NODEV | MS_NOEXEC, NULL, error) &&
              mount_at("sysfs", "/sys", "sysfs", MS_NOSUID | MS_NODEV | MS_NOEXEC, NULL, error);

    glob("/modules/*", 0, NULL, &modules);
    for (size_t i = 0; ok && i < modules.gl_pathc; i++)
        ok = load_module(modules.gl_pathv[i], error);
    globfree(&modules);
    return ok;
}

/* Devices appear a little after their drivers are loaded. A sleep would be skipped, so this spins. Returns a
 * new string, or NULL. */
static char *await_device(const char *pattern, struct error *error)
{
    for (int64_t deadline = clock_steady() + DEVICE_WAIT; clock_steady() < deadline; sched_yield()) {
        glob_t found;

        if (glob(pattern, 0, NULL, &found) == 0) {
            char *path = xstrdup(found.gl_pathv[0]);

            globfree(&found);
            return path;
        }
    }
    error_set(error, "the machine has no %s", pattern);
    return NULL;
}

int boot_open_channel(struct error *error)
{
    char *path = await_device("/dev/vport*p1", error);
    int fd = path ? open(path, O_RDWR | O_CLOEXEC | O_NONBLOCK) : -1;

    if (path && fd < 0)
        error_system(error, "cannot open %s", path);
    if (path)
        unlink(path);
    free(path);
    return fd;
}

/* Both of the kernel's guards against a real-time thread that hogs the processor would let a sample run on.
 */
void boot_free_real_time(void)
{
    struct error ignored;

    write_setting("/proc/sys/kernel/sched_rt_runtime_us", "-1");
    mount_at("debugfs", "/debug", "debugfs", 0, NULL, &ignored);
    write_setting("/debug/sched/fair_server/cpu0/runtime", "0");
    umount("/debug");
}

/* Each timer that the kernel sets for its own housekeeping cuts a skip short. */
void boot_calm(void)
{
    write_setting("/proc/sys/vm/compaction_proactiveness", "0");
    write_setting("/proc/sys/vm/stat_interval", "3600");
    write_setting("/proc/sys/kernel/hung_task_timeout_secs", "0");
    /* The host would pay for the whole of each huge page, too. */
    write_setting("/sys/kernel/mm/transparent_hugepage/enabled", "never");
}

/* A time namespace moves the boot clock alone, so the hooks' times still agree with the agent's. */
void boot_age(unsigned seconds)
{
    char *offset = xasprintf("boottime %u 0", seconds);
    int fd = unshare(CLONE_NEWTIME) == 0 && write_setting("/proc/self/timens_offsets", offset)
                 ? open("/proc/self/ns/time_for_children", O_RDONLY | O_CLOEXEC)
                 : -1;

    free(offset);
    setns(fd, CLONE_NEWTIME);
    close_fd(&fd);
}

/* A mount that is attached nowhere cannot be covered or taken away. */
static int open_own_proc(void)
{
    int source = fsopen("proc", FSOPEN_CLOEXEC);
    int fd =
        fsconfig(source, FSCONFIG_CMD_CREATE, NULL, NULL, 0) == 0 ? fsmount(source, FSMOUNT_CLOEXEC, 0) : -1;

    close_fd(&source);
    return fd;
}

static bool hold_folders(struct boot_folders *folders, struct error *error)
{
    *folders = (struct boot_folders){open_own_proc(), open("/ro", O_RDONLY | O_CLOEXEC),
                                     open("/rw", O_RDONLY | O_CLOEXEC)};
    return (folders->proc >= 0 && folders->image >= 0 && folders->changes >= 0) ||
           error_system(error, "cannot open the agent's folders");
}

bool boot_read_machine(struct wire_machine *machine, struct error *error)
{
    char *disk = await_device("/dev/" DISK_ROOT, error), *scratch = await_device("/dev/" DISK_SCRATCH, error);
    int fd = disk && scratch ? open(scratch, O_RDONLY | O_CLOEXEC) : -1;
    bool ok =
        disk && scratch &&
        ((read(fd, machine, sizeof *machine) == sizeof *machine && machine->magic == WIRE_MACHINE_MAGIC) ||
         error_set(error, "the scratch disk does not describe the machine"));

    close_fd(&fd);
    free(scratch);
    free(disk);
    return ok;
}

/* A layer may have only the name, owner or mode of a file whose contents are in a lower one. */
static bool mount_overlay(const char *target, unsigned long flags, const char *lower, const char *upper,
                          struct error *error)
{
    char *options = xasprintf("lowerdir=%s,redirect_dir=on,metacopy=on%s", lower, upper);
    bool ok = mount_at("/dev/" DISK_ROOT, target, "overlay", flags, options, error);

    free(options);
    return ok;
}

static bool make_profile_layer(const char *lower, const struct wire_machine *machine, struct error *error)
{
    if (!mount_overlay("/ro", MS_RDONLY, lower, "", error) ||
        !mount_at("tmpfs", "/top", "tmpfs", 0, "mode=755", error))
        return false;

    int image = open("/ro", O_RDONLY | O_CLOEXEC), layer = open("/top", O_RDONLY | O_CLOEXEC);

    layer_fill(image, layer, machine);
    close_fd(&layer);
    close_fd(&image);
    return umount("/ro") == 0 || error_system(error, "cannot add the profile's layer");
}

char *boot_mount_image(const struct wire_machine *machine, struct error *error)
{
    char *below = disks_add_swap(error) ? disks_mount_layers(error) : NULL;
    char *lower = below ? xasprintf("/top:%s", below) : NULL;
    char *changes = xasprintf("size=%lu,mode=755", LIMIT_SCRATCH_BYTES);
    bool ok = below && make_profile_layer(below, machine, error) &&
              mount_overlay("/ro", MS_RDONLY, lower, "", error) &&
              mount_at("tmpfs", "/rw", "tmpfs", 0, changes, error) &&
              ((mkdir(BOOT_CHANGES, 0755) == 0 && mkdir("/rw/work", 0755) == 0) ||
               error_system(error, "cannot make the overlay's folders"));

    free(changes);
    free(below);
    if (ok)
        return lower;
    free(lower);
    return NULL;
}

void boot_visit_image(void (*visit)(struct monitor *monitor), struct monitor *monitor)
{
    static const char *const folders[] = {"/ro/dev", "/ro/proc", "/ro/sys"};
    int root = open("/", O_RDONLY | O_CLOEXEC);

    for (size_t i = 0; i < COUNT_OF(folders); i++)
        mount(folders[i] + strlen("/ro"), folders[i], NULL, MS_BIND, NULL);
    if (chroot("/ro") == 0 && chdir("/") == 0)
        visit(monitor);
    if (fchdir(root) < 0 || chroot(".") < 0)
        abort();
    for (size_t i = 0; i < COUNT_OF(folders); i++)
        umount2(folders[i], MNT_DETACH);
    close_fd(&root);
}

bool boot_enter_root(const char *lower, struct boot_folders *folders, struct error *error)
{
    return mount_overlay("/root", MS_NOATIME, lower, ",upperdir=" BOOT_CHANGES ",workdir=/rw/work", error) &&
           hold_folders(folders, error) && mount_at("/dev", "/root/dev", NULL, MS_MOVE, NULL, error) &&
           mount_at("/proc", "/root/proc", NULL, MS_MOVE, NULL, error) &&
           mount_at("/sys", "/root/sys", NULL, MS_MOVE, NULL, error) &&
           ((chdir("/root") == 0 && mount(".", "/", NULL, MS_MOVE, NULL) == 0 && chroot(".") == 0 &&
             chdir("/") == 0) ||
            error_system(error, "cannot enter the root"));
}
