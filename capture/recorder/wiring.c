#include "capture/recorder/wiring.h"

#include <fcntl.h>
#include <linux/rtnetlink.h>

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
#define DATAGRAM_BUFFER_BYTES (1 << 20)

extern const struct embedded simulated_rules, lab_rules, host_only_rules, full_rules;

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

static bool become_gateway(const uint8_t *mac, struct error *error)
{
    return raise_tap(error) &&
           ((link_add_address(TAP_NAME, (struct prefix){address_of(GUEST_GATEWAY), GUEST_PREFIX_LENGTH}) &&
             link_add_neighbour(TAP_NAME, address_of(GUEST_ADDRESS), mac)) ||
            error_system(error, "cannot give the tap its address"));
}

static int open_listener(void)
{
    struct sockaddr_in address = {AF_INET, htons(SERVICES_PORT), {htonl(INADDR_LOOPBACK)}, {0}};
    int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);

    if (fd >= 0 && (setsockopt(fd, IPPROTO_IP, IP_TRANSPARENT, &(int){true}, sizeof(int)) < 0 ||
                    bind(fd, (struct sockaddr *)&address, sizeof address) < 0 || listen(fd, SOMAXCONN) < 0))
        close_fd(&fd);
    return fd;
}

static int open_datagrams(void)
{
    int fd = socket(AF_INET, SOCK_RAW | SOCK_CLOEXEC | SOCK_NONBLOCK, IPPROTO_UDP);

    if (fd >= 0 && setsockopt(fd, SOL_SOCKET, SO_RCVBUF, &(int){DATAGRAM_BUFFER_BYTES}, sizeof(int)) < 0)
        close_fd(&fd);
    return fd;
}

/*
 * The kernel answers ping and ARP, and sends from an address, only if the local table has it. So the route
 * for everything goes there, and the guest's own address is excepted by a longer one.
 */
static bool simulate(const uint8_t *mac, struct error *error)
{
    struct route everything = {"lo", {{0}, 0}, {0}, RT_TABLE_LOCAL, RTN_LOCAL};
    struct route guest = {TAP_NAME, {address_of(GUEST_ADDRESS), 32}, {0}, RT_TABLE_LOCAL, RTN_UNICAST};
    char *rules =
        xasprintf("define tap = \"" TAP_NAME "\"\ndefine port = %d\n%s", SERVICES_PORT, simulated_rules.data);
    bool ok = become_gateway(mac, error) &&
              ((link_bring_up("lo", NULL) && link_add_route(&everything) && link_add_route(&guest)) ||
               error_system(error, "cannot claim every address")) &&
              firewall_install(rules, error) &&
              hand_over(RECORDER_LISTENER, open_listener(), "the simulated internet's listener", error) &&
              hand_over(RECORDER_DATAGRAMS, open_datagrams(), "the simulated internet's raw socket", error);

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

    buffer_printf(rules,
                  "define tap = \"" TAP_NAME "\"\ndefine uplink = \"" LAB_UPLINK "\"\n"
                  "define guest = " GUEST_ADDRESS "\ndefine gateway = " GUEST_GATEWAY "\n"
                  "define guest_broadcast = " GUEST_BROADCAST "\n"
                  "define lab = %s/%d\ndefine machines = %s-%s\ndefine server = %s\ndefine resolver = %s\n%s",
                  address_text(lab_address(host, 0)).text, LAB_PREFIX_LENGTH, address_text(host).text,
                  address_text(lab_address(host, LAB_FIRST_RUN - 1)).text,
                  address_text(policy->server.s_addr ? policy->server : host).text,
                  address_text(policy->resolver).text, lab_rules.data);
    /* nft takes no variable for a rate. */
    text_fill(rules, (const char *)(mode == NET_FULL ? full_rules.data : host_only_rules.data), fill_rate,
              policy);
    for (unsigned i = 0; mode == NET_FULL && i < policy->blocked_count; i++)
        buffer_printf(rules, "add element inet guard blocked { %s/%u }\n",
                      address_text(policy->blocked[i].address).text, policy->blocked[i].length);
}

/* The uplink stays down, and nothing is forwarded, until the rules are in force. */
static bool open_uplink(enum net_mode mode, struct in_addr address, struct error *error)
{
    struct route out = {LAB_UPLINK, {{0}, 0}, lab_address(address, LAB_HOST), RT_TABLE_MAIN, RTN_UNICAST};

    return (link_bring_up(LAB_UPLINK, NULL) &&
            link_add_address(LAB_UPLINK, (struct prefix){address, LAB_PREFIX_LENGTH}) &&
            (mode != NET_FULL || link_add_route(&out)) &&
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
    ok = ok && become_gateway(mac, error) && firewall_install(buffer_text(&rules), error) &&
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
