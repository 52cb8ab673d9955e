/*
 * lab-link MODE: joins the network namespace on standard input to the mode's bridge, and prints the address
 * that it is to take. This is all that a run in the lab needs CAP_NET_ADMIN for. It reads nothing from a
 * guest, a file or the environment, and the link goes when the namespace does.
 */
#include <errno.h>
#include <ifaddrs.h>
#include <linux/capability.h>
#include <net/if.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "capture/link/firewall.h"
#include "capture/link/netlink.h"
#include "common/clock.h"
#include "common/embed.h"
#include "common/io.h"

#define PLACES (LAB_LAST_RUN - LAB_FIRST_RUN + 1)
#define SITE_PREFIX_LENGTH 48 /* what one organisation is usually given */

extern const struct embedded lab_host_rules;

static bool check_privilege(const char *program, struct error *error)
{
    struct __user_cap_header_struct header = {_LINUX_CAPABILITY_VERSION_3, 0};
    struct __user_cap_data_struct held[_LINUX_CAPABILITY_U32S_3] = {0};

    syscall(SYS_capget, &header, held);
    return (held[0].effective & CAP_TO_MASK(CAP_NET_ADMIN)) ||
           error_set(error, "that needs root, or: sudo setcap cap_net_admin=ep %s", program);
}

static bool find_host(enum net_mode mode, struct in_addr *host, struct error *error)
{
    struct ifreq request = {0};
    struct sockaddr_in address;
    int fd = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);

    snprintf(request.ifr_name, sizeof request.ifr_name, "%s", lab_bridge_name(mode));

    bool ok = ioctl(fd, SIOCGIFADDR, &request) == 0 ||
              error_system(error, "cannot read the address of %s", request.ifr_name);

    memcpy(&address, &request.ifr_addr, sizeof address);
    *host = address.sin_addr;
    close_fd(&fd);
    return ok;
}

/*
 * A link's name is the lock on its number. The search starts anywhere, so that a run seldom gets the address
 * of one that has just ended. The hardware address follows the number, so neighbours' caches stay right.
 */
static bool take_place(enum net_mode mode, unsigned *number, struct error *error)
{
    unsigned first = (unsigned)(clock_steady() / MILLISECOND % PLACES);

    for (unsigned tried = 0; tried < PLACES; tried++) {
        char name[IFNAMSIZ];

        *number = LAB_FIRST_RUN + (first + tried) % PLACES;
        snprintf(name, sizeof name, "det-%.4s%u", net_mode_name(mode), *number);
        if (link_add_pair(name, lab_bridge_name(mode), LAB_UPLINK,
                          (const uint8_t[]){0x02, 0xde, 0x70, 0, (uint8_t)mode, (uint8_t)*number},
                          STDIN_FILENO))
            return true;
        if (errno != EEXIST)
            return error_system(error, "cannot make a link to %s", lab_bridge_name(mode));
    }
    return error_set(error, "all %d of its addresses for runs are in use", PLACES);
}

static bool guard_host(struct error *error)
{
    struct buffer rules = {0};
    struct ifaddrs *addresses;

    if (getifaddrs(&addresses) < 0)
        return error_system(error, "cannot list this computer's addresses");
    buffer_printf(&rules, "define host_only = \"%s\"\ndefine full = \"%s\"\n%s",
                  lab_bridge_name(NET_HOST_ONLY), lab_bridge_name(NET_FULL), lab_host_rules.data);
    for (const struct ifaddrs *each = addresses; each; each = each->ifa_next) {
        struct prefix site = {.family = AF_INET6};

        if (!each->ifa_addr || each->ifa_addr->sa_family != AF_INET6)
            continue;
        memcpy(&site.address6, &((struct sockaddr_in6 *)each->ifa_addr)->sin6_addr, SITE_PREFIX_LENGTH / 8);
        buffer_printf(&rules, "add element inet detonator own_site { %s/%d }\n", prefix_text(&site).text,
                      SITE_PREFIX_LENGTH);
    }

    bool ok = firewall_install(buffer_text(&rules), error);

    freeifaddrs(addresses);
    buffer_free(&rules);
    return ok;
}

int main(int argc, char **argv)
{
    enum net_mode mode = argc == 2 ? net_mode_find(argv[1]) : NET_MODES;
    struct error error = {.message = "this program is started by detonator, not by hand"};
    struct in_addr host;
    unsigned number;

    clearenv();

    bool ok = net_mode_is_lab(mode) && check_privilege(argv[0], &error) && find_host(mode, &host, &error) &&
              guard_host(&error) && take_place(mode, &number, &error);

    puts(ok ? address_text(lab_address(host, number)).text : error.message);
    return ok ? EXIT_SUCCESS : EXIT_FAILURE + (int)error.code;
}
