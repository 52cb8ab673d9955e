#include "introspection/agent/card.h"

#include <arpa/inet.h>
#include <errno.h>
#include <linux/rtnetlink.h>
#include <net/if.h>
#include <net/if_arp.h>
#include <net/route.h>
#include <string.h>
#include <sys/ioctl.h>

#include "common/guest.h"
#include "common/io.h"

#define INTERFACE "eth0"
#define SETTINGS6 "/proc/sys/net/ipv6/conf/" INTERFACE "/"

static const uint8_t gateway_mac[] = {GUEST_GATEWAY_MAC};

static struct sockaddr four(const char *text)
{
    union {
        struct sockaddr_in inet;
        struct sockaddr any;
    } address = {.inet.sin_family = AF_INET};

    inet_pton(AF_INET, text, &address.inet.sin_addr);
    return address.any;
}

static bool configure_four(void)
{
    struct ifreq address = {.ifr_name = INTERFACE, .ifr_addr = four(GUEST_ADDRESS)};
    struct ifreq mask = {.ifr_name = INTERFACE, .ifr_netmask = four(GUEST_NETMASK)};
    struct ifreq flags = {.ifr_name = INTERFACE, .ifr_flags = IFF_UP | IFF_BROADCAST | IFF_MULTICAST};
    struct rtentry route = {.rt_dst = four("0.0.0.0"),
                            .rt_genmask = four("0.0.0.0"),
                            .rt_gateway = four(GUEST_GATEWAY),
                            .rt_flags = RTF_UP | RTF_GATEWAY};
    struct arpreq gateway = {.arp_pa = four(GUEST_GATEWAY),
                             .arp_ha.sa_family = ARPHRD_ETHER,
                             .arp_flags = ATF_COM | ATF_PERM,
                             .arp_dev = INTERFACE};
    int fd = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);

    memcpy(gateway.arp_ha.sa_data, gateway_mac, sizeof gateway_mac);

    bool ok = ioctl(fd, SIOCSIFADDR, &address) == 0 && ioctl(fd, SIOCSIFNETMASK, &mask) == 0 &&
              ioctl(fd, SIOCSIFFLAGS, &flags) == 0 && ioctl(fd, SIOCADDRT, &route) == 0 &&
              ioctl(fd, SIOCSARP, &gateway) == 0;

    close_fd(&fd);
    return ok;
}

/* Each of our requests has an address, and one other attribute of up to eight bytes. */
struct request6 {
    uint16_t type, address_kind, other_kind;
    const char *address;
    struct cursor head, other;
};

static bool ask_kernel(struct request6 request)
{
    struct in6_addr address;
    struct rtattr first = {RTA_LENGTH(sizeof address), request.address_kind},
                  second = {(uint16_t)RTA_LENGTH(request.other.left), request.other_kind};
    struct nlmsghdr header = {(uint32_t)NLMSG_LENGTH(request.head.left + first.rta_len + second.rta_len),
                              request.type, NLM_F_REQUEST | NLM_F_ACK | NLM_F_CREATE, 0, 0};
    struct iovec parts[] = {{&header, sizeof header}, {(void *)request.head.data, request.head.left},
                            {&first, sizeof first},   {&address, sizeof address},
                            {&second, sizeof second}, {(void *)request.other.data, request.other.left}};
    struct {
        struct nlmsghdr header;
        struct nlmsgerr result;
    } answer;
    int fd = socket(AF_NETLINK, SOCK_RAW | SOCK_CLOEXEC, NETLINK_ROUTE);

    inet_pton(AF_INET6, request.address, &address);

    bool ok = sendmsg(fd, &(struct msghdr){.msg_iov = parts, .msg_iovlen = COUNT_OF(parts)}, 0) > 0 &&
              read(fd, &answer, sizeof answer) == sizeof answer && !(errno = -answer.result.error);

    close_fd(&fd);
    return ok;
}

#define BYTES(object) ((struct cursor){(const uint8_t *)&(object), sizeof(object)})

/* No address is on the link, so every packet goes to the gateway, and the guest looks for no neighbour. */
static bool configure_six(void)
{
    uint32_t card = if_nametoindex(INTERFACE), flags = IFA_F_NODAD | IFA_F_NOPREFIXROUTE;
    struct ifaddrmsg address = {.ifa_family = AF_INET6, .ifa_prefixlen = 64, .ifa_index = card};
    struct ndmsg neighbour = {.ndm_family = AF_INET6, .ndm_ifindex = (int)card, .ndm_state = NUD_PERMANENT};
    struct rtmsg route = {.rtm_family = AF_INET6,
                          .rtm_table = RT_TABLE_MAIN,
                          .rtm_protocol = RTPROT_STATIC,
                          .rtm_type = RTN_UNICAST};

    return ask_kernel((struct request6){RTM_NEWADDR, IFA_LOCAL, IFA_FLAGS, GUEST_ADDRESS6, BYTES(address),
                                        BYTES(flags)}) &&
           ask_kernel((struct request6){RTM_NEWNEIGH, NDA_DST, NDA_LLADDR, GUEST_GATEWAY6, BYTES(neighbour),
                                        BYTES(gateway_mac)}) &&
           ask_kernel((struct request6){RTM_NEWROUTE, RTA_GATEWAY, RTA_OIF, GUEST_GATEWAY6, BYTES(route),
                                        BYTES(card)});
}

/*
 * The gateway's hardware address is fixed, so packets leave even when nothing would answer ARP. IPv6 does
 * none of its usual asking, so the guest sends nothing of its own accord.
 */
bool card_configure(struct error *error)
{
    write_setting(SETTINGS6 "accept_dad", "0");
    write_setting(SETTINGS6 "accept_ra", "0");
    write_setting(SETTINGS6 "router_solicitations", "0");
    return (configure_four() && configure_six()) || error_system(error, "cannot set up " INTERFACE);
}
