#include "capture/recorder/tap.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/if_tun.h>
#include <net/if.h>
#include <sys/ioctl.h>

#include "capture/link/netlink.h"
#include "common/io.h"

/* It is turned on for each link once that is set up not to speak unasked. The setting is absent when the
 * kernel has no IPv6. In a container it cannot be changed, and IPv6 stays on. */
static bool turn_off_ipv6(struct error *error)
{
    return write_setting("/proc/sys/net/ipv6/conf/default/disable_ipv6", "1") || errno == ENOENT ||
           errno == EROFS || error_system(error, "cannot turn off IPv6");
}

int tap_create(struct error *error)
{
    struct ifreq request = {.ifr_name = TAP_NAME, .ifr_flags = IFF_TAP | IFF_NO_PI};
    int fd = open("/dev/net/tun", O_RDWR | O_CLOEXEC | O_NONBLOCK);
    bool ok = (fd >= 0 || error_system(error, "cannot open /dev/net/tun")) && turn_off_ipv6(error) &&
              (ioctl(fd, TUNSETIFF, &request) == 0 || error_system(error, "cannot make a tap")) &&
              (link_forgo_own_address6(TAP_NAME) || error_system(error, "cannot keep the tap quiet"));

    if (!ok)
        close_fd(&fd);
    return fd;
}
