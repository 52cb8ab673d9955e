#include "introspection/agent/init.h"

#include <fcntl.h>
#include <net/if.h>
#include <signal.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/io.h"
#include "common/limits.h"
#include "introspection/agent/desktop.h"
#include "introspection/agent/wine/furnish.h"

struct traits init_read_traits(void)
{
    return (struct traits){access("/traits/windows", F_OK) == 0, access("/traits/no-init", F_OK) == 0,
                           access("/traits/desktop", F_OK) == 0, false};
}

static void mount_file_systems(void)
{
    static const struct {
        const char *path, *type, *options;
    } mounts[] = {{"/dev/pts", "devpts", "gid=5,mode=620,ptmxmode=666"},
                  {"/dev/shm", "tmpfs", "mode=1777"},
                  {"/sys/fs/cgroup", "cgroup2", NULL}};
    static const char *const links[][2] = {{"/proc/self/fd", "/dev/fd"},
                                           {"/proc/self/fd/0", "/dev/stdin"},
                                           {"/proc/self/fd/1", "/dev/stdout"},
                                           {"/proc/self/fd/2", "/dev/stderr"}};

    for (size_t i = 0; i < COUNT_OF(mounts); i++) {
        mkdir(mounts[i].path, 0755);
        mount(mounts[i].type, mounts[i].path, mounts[i].type, MS_NOSUID, mounts[i].options);
    }
    for (size_t i = 0; i < COUNT_OF(links); i++)
        (void)!symlink(links[i][0], links[i][1]);
    write_setting("/sys/fs/cgroup/cgroup.subtree_control", "+memory +pids");
}

static void set_up_network(void)
{
    struct ifreq loopback = {.ifr_name = "lo", .ifr_flags = IFF_UP | IFF_LOOPBACK};
    int fd = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    struct buffer name = {0};
    struct error ignored;

    ioctl(fd, SIOCSIFFLAGS, &loopback);
    close_fd(&fd);
    if (read_file(AT_FDCWD, "/etc/hostname", KIB, &name, &ignored))
        (void)!sethostname(buffer_text(&name), strcspn(buffer_text(&name), "\r\n"));
    buffer_free(&name);
}

void init_furnish(struct traits *traits)
{
    traits->has_wine_10 = traits->has_wine && furnish_wine();
    if (traits->has_desktop)
        desktop_furnish();
    if (traits->has_no_init) {
        mount_file_systems();
        set_up_network();
    }
}

/* The kernel clears away the children of a process that ignores their ends. */
void init_become(struct traits traits)
{
    if (!traits.has_no_init) {
        execl("/sbin/init", "/sbin/init", NULL);
        return;
    }
    close_range(STDERR_FILENO + 1, ~0U, 0);
    signal(SIGCHLD, SIG_IGN);
    for (;;)
        pause();
}
