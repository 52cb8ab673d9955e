#include "capture/recorder/tap.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/if_tun.h>
#include <net/if.h>
#include <sys/ioctl.h>
#include <sys/socket.h>

#include "common/io.h"

static bool bring_up(struct error *error)
{
    struct ifreq request = {.ifr_name = TAP_NAME, .ifr_flags = IFF_UP | IFF_NOARP};

    /* The setting is absent when the kernel has no IPv6. */
    if (!write_setting("/proc/sys/net/ipv6/conf/" TAP_NAME "/disable_ipv6", "1") && errno != ENOENT)
        return error_system(error, "cannot turn off IPv6 on the tap");

    int fd = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    bool ok =
        (fd >= 0 && ioctl(fd, SIOCSIFFLAGS, &request) == 0) || error_system(error, "cannot bring up the tap");

    close_fd(&fd);
    return ok;
}

int tap_create(struct error *error)
{
    struct ifreq request = {.ifr_name = TAP_NAME, .ifr_flags = IFF_TAP | IFF_NO_PI};
    int fd = open("/dev/net/tun", O_RDWR | O_CLOEXEC | O_NONBLOCK);
    bool ok = (fd >= 0 || error_system(error, "cannot open /dev/net/tun")) &&
              (ioctl(fd, TUNSETIFF, &request) == 0 || error_system(error, "cannot make a tap")) &&
              bring_up(error);

    if (!ok)
        close_fd(&fd);
    return fd;
}
