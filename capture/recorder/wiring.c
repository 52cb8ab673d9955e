#include "capture/recorder/wiring.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/rtnetlink.h>
#include <netinet/udp.h>

#include "capture/link/firewall.h"
#include "capture/link/netlink.h"
#include "capture/recorder/role.h"
#include "capture/recorder/tap.h"
#include "common/embed.h"
#include "common/guest.h"
#include "common/io.h"
#include "common/jail/roles.h"
#include "common/text.h"

#define SERVICES_PORT 1
#define SETTINGS6 "/proc/sys/net/ipv6/conf/"
#define DATAGRAM_BUFFER_BYTES (1 << 20)

extern const struct embedded simulated_rules, simulated6_rules, lab_rules, host_only_rules, full_rules;

/* Takes over `fd`, which may be the -1 of a call that failed. */
static bool hand_over(uint32_t type, int fd, const char *what, struct error *error)
{
    bool ok = (fd >= 0 && message_send_fd(ROLE_CONTROL_FD, type, fd)) ||
              error_system(error, "cannot make %s", what);

    close_fd(&fd);
    return ok;
}

static bool raise_tap(struct error *error)
{
    return link_bring_up(TAP_NAME, (const uint8_t[]){GUEST_GATEWAY_MAC}) ||
           error_system(error, "cannot bring up the tap");
}

/* A kernel that was started without it carries IPv4 alone. */
static bool has_ipv6(void)
{
    return access(SETTINGS6, F_OK) == 0;
}

/* Where the settings are read-only, it was never turned off. */
static bool turn_on_ipv6(const char *setting)
{
    return write_setting(setting, "0") || errno == EROFS;
}

static bool route_to_guest6(const uint8_t *mac, uint8_t table)
{
    return turn_on_ipv6(SETTINGS6 TAP_NAME "/disable_ipv6") &&
           link_add_neighbour(TAP_NAME, GUEST_ADDRESS6, mac) &&
           link_add_route(
               &(struct route){TAP_NAME, prefix_of(GUEST_ADDRESS6, 128), NULL, table, RTN_UNICAST});
}

static bool become_gateway(const uint8_t *mac, uint8_t table, struct error *error)
{
    return raise_tap(error) && ((link_add_address(TAP_NAME, prefix_of(GUEST_GATEWAY, GUEST_PREFIX_LENGTH)) &&
                                 link_add_neighbour(TAP_NAME, GUEST_ADDRESS, mac) &&
                                 (!has_ipv6() || route_to_guest6(mac, table))) ||
                                error_system(error, "cannot give the tap its address"));
}

static bool set_option(int fd, int level, int name, int value)
{
    return setsockopt(fd, level, name, &value, sizeof value) == 0;
}

static int open_listener(int family)
{
    struct sockaddr_in four = {AF_INET, htons(SERVICES_PORT), {htonl(INADDR_LOOPBACK)}, {0}};
    struct sockaddr_in6 six = {AF_INET6, htons(SERVICES_PORT), 0, IN6ADDR_LOOPBACK_INIT, 0};
    int fd = socket(family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);

    if (fd >= 0 && (!set_option(fd, IPPROTO_IP, IP_TRANSPARENT, true) ||
                    (family == AF_INET ? bind(fd, (struct sockaddr *)&four, sizeof four)
                                       : bind(fd, (struct sockaddr *)&six, sizeof six)) < 0 ||
                    listen(fd, SOMAXCONN) < 0))
        close_fd(&fd);
    return fd;
}

/* Under IPv6 the kernel keeps the IP header to itself, and a datagram must have a checksum. */
static int open_datagrams(int family)
{
    int fd = socket(family, SOCK_RAW | SOCK_CLOEXEC | SOCK_NONBLOCK, IPPROTO_UDP);

    if (fd >= 0 &&
        (!set_option(fd, SOL_SOCKET, SO_RCVBUF, DATAGRAM_BUFFER_BYTES) ||
         (family == AF_INET6 && !(set_option(fd, IPPROTO_IPV6, IPV6_RECVPKTINFO, true) &&
                                  set_option(fd, IPPROTO_IPV6, IPV6_FREEBIND, true) &&
                                  set_option(fd, SOL_RAW, IPV6_CHECKSUM, offsetof(struct udphdr, uh_sum))))))
        close_fd(&fd);
    return fd;
}

static bool claim(const char *any_address)
{
    return link_add_route(&(struct route){"lo", prefix_of(any_address, 0), NULL, RT_TABLE_LOCAL, RTN_LOCAL});
}

/* A socket that nothing is bound to never has anything to read. */
static bool hand_over_sockets(int family, struct error *error)
{
    bool is_absent = family == AF_INET6 && !has_ipv6();

    return hand_over(RECORDER_LISTENER,
                     is_absent ? socket(AF_UNIX, SOCK_DGRAM | SOCK_NONBLOCK, 0) : open_listener(family),
                     "the simulated internet's listener", error) &&
           hand_over(RECORDER_DATAGRAMS,
                     is_absent ? socket(AF_UNIX, SOCK_DGRAM | SOCK_NONBLOCK, 0) : open_datagrams(family),
                     "the simulated internet's raw socket", error);
}

/*
 * The kernel answers ping and ARP, and sends from an address, only if the local table has it. So the route
 * for everything goes there, and the guest's own address is excepted by a longer one.
 */
static bool simulate(const uint8_t *mac, struct error *error)
{
    struct route guest = {TAP_NAME, prefix_of(GUEST_ADDRESS, 32), NULL, RT_TABLE_LOCAL, RTN_UNICAST};
    char *rules = xasprintf("define tap = \"" TAP_NAME "\"\ndefine port = %d\n%s%s", SERVICES_PORT,
                            simulated_rules.data, has_ipv6() ? (const char *)simulated6_rules.data : "");
    bool ok = become_gateway(mac, RT_TABLE_LOCAL, error) &&
              ((link_bring_up("lo", NULL) && claim("0.0.0.0") && link_add_route(&guest) &&
                (!has_ipv6() || (turn_on_ipv6(SETTINGS6 "lo/disable_ipv6") && claim("::")))) ||
               error_system(error, "cannot claim every address")) &&
              firewall_install(rules, error) && hand_over_sockets(AF_INET, error) &&
              hand_over_sockets(AF_INET6, error);

    free(rules);
    return ok;
}

static void fill_rate(struct buffer *rules, const char *slot, void *context)
{
    const struct lab_policy *policy = context;

    buffer_printf(rules, "%u",
                  text_starts_with(slot, "packets") ? policy->packet_rate : policy->connection_rate);
}

static void write_lab_rules(struct buffer *rules, enum net_mode mode, struct recorder_link *link)
{
    struct lab_policy *policy = &link->policy;
    struct in_addr host = lab_address(link->address, LAB_HOST);
    struct in_addr first = lab_address(host, 0), last = lab_address(host, LAB_FIRST_RUN - 1),
                   server = policy->server.s_addr ? policy->server : host;

    buffer_printf(rules,
                  "define guest6 = " GUEST_ADDRESS6 "\ndefine lab6 = %s/%d\ndefine machines6 = %s-%s\n"
                  "define server6 = %s\n",
                  lab_address6(mode, first).text, LAB_PREFIX_LENGTH6, lab_address6(mode, host).text,
                  lab_address6(mode, last).text, lab_address6(mode, server).text);
    buffer_printf(rules,
                  "define tap = \"" TAP_NAME "\"\ndefine uplink = \"" LAB_UPLINK "\"\n"
                  "define guest = " GUEST_ADDRESS "\ndefine gateway = " GUEST_GATEWAY "\n"
                  "define guest_broadcast = " GUEST_BROADCAST "\n"
                  "define lab = %s/%d\ndefine machines = %s-%s\ndefine server = %s\ndefine resolver = %s\n%s",
                  address_text(first).text, LAB_PREFIX_LENGTH, address_text(host).text,
                  address_text(last).text, address_text(server).text, address_text(policy->resolver).text,
                  lab_rules.data);
    /* nft takes no variable for a rate. */
    text_fill(rules, (const char *)(mode == NET_FULL ? full_rules.data : host_only_rules.data), fill_rate,
              policy);
    for (unsigned i = 0; mode == NET_FULL && i < policy->blocked_count; i++)
        buffer_printf(rules, "add element inet guard blocked%s { %s/%u }\n",
                      policy->blocked[i].family == AF_INET6 ? "6" : "", prefix_text(&policy->blocked[i]).text,
                      policy->blocked[i].length);
}

static bool address_uplink(enum net_mode mode, struct prefix own, const char *host, const char *any_address)
{
    return link_add_address(LAB_UPLINK, own) &&
           (mode != NET_FULL || link_add_route(&(struct route){LAB_UPLINK, prefix_of(any_address, 0), host,
                                                               RT_TABLE_MAIN, RTN_UNICAST}));
}

/* The link's name has reserved the address, so there is no duplicate to wait for. */
static bool open_uplink6(enum net_mode mode, struct in_addr address)
{
    return write_setting(SETTINGS6 LAB_UPLINK "/accept_dad", "0") &&
           write_setting(SETTINGS6 LAB_UPLINK "/accept_ra", "0") &&
           write_setting(SETTINGS6 LAB_UPLINK "/disable_ipv6", "0") &&
           address_uplink(mode, prefix_of(lab_address6(mode, address).text, LAB_PREFIX_LENGTH6),
                          lab_address6(mode, lab_address(address, LAB_HOST)).text, "::") &&
           write_setting(SETTINGS6 "all/forwarding", "1");
}

/* The uplink stays down, and nothing is forwarded, until the rules are in force. */
static bool open_uplink(enum net_mode mode, struct in_addr address, struct error *error)
{
    return (link_bring_up(LAB_UPLINK, NULL) &&
            address_uplink(mode, prefix_of(address_text(address).text, LAB_PREFIX_LENGTH),
                           address_text(lab_address(address, LAB_HOST)).text, "0.0.0.0") &&
            (!has_ipv6() || open_uplink6(mode, address)) &&
            write_setting("/proc/sys/net/ipv4/conf/" LAB_UPLINK "/accept_redirects", "0") &&
            write_setting("/proc/sys/net/ipv4/conf/" LAB_UPLINK "/forwarding", "1") &&
            write_setting("/proc/sys/net/ipv4/conf/" TAP_NAME "/forwarding", "1")) ||
           error_system(error, "cannot bring up the link to the lab");
}

static bool join_lab(enum net_mode mode, const uint8_t *mac, struct error *error)
{
    struct message *answer = xcalloc(1, sizeof *answer);
    struct recorder_link link = {0};
    struct buffer rules = {0};
    bool ok =
        hand_over(RECORDER_NAMESPACE, open("/proc/self/ns/net", O_RDONLY | O_CLOEXEC),
                  "a handle on the namespace", error) &&
        ((message_receive(ROLE_CONTROL_FD, answer, false, 0) && message_unpack(answer, &link, sizeof link)) ||
         error_set(error, "it was given no place in the lab"));

    if (ok)
        write_lab_rules(&rules, mode, &link);
    ok = ok && become_gateway(mac, RT_TABLE_MAIN, error) && firewall_install(buffer_text(&rules), error) &&
         open_uplink(mode, link.address, error);
    buffer_free(&rules);
    free(answer);
    return ok;
}

bool wiring_connect(enum net_mode mode, const uint8_t *mac, struct error *error)
{
    if (net_mode_is_lab(mode))
        return join_lab(mode, mac, error);
    return mode == NET_SIMULATED ? simulate(mac, error) : raise_tap(error);
}
