#include "capture/link/netlink.h"

#include <errno.h>
#include <libmnl/libmnl.h>
#include <linux/if_link.h>
#include <linux/rtnetlink.h>
#include <linux/veth.h>
#include <net/if.h>

union request {
    struct nlmsghdr header;
    char space[1024];
};

/* Returns the request's own header, zeroed. */
static void *begin(union request *request, uint16_t type, uint16_t flags, size_t header_size)
{
    mnl_nlmsg_put_header(request);
    request->header.nlmsg_type = type;
    request->header.nlmsg_flags = NLM_F_REQUEST | NLM_F_ACK | flags;
    return mnl_nlmsg_put_extra_header(&request->header, header_size);
}

static bool submit(union request *request)
{
    struct mnl_socket *kernel = mnl_socket_open2(NETLINK_ROUTE, SOCK_CLOEXEC);
    union request answer[2];
    ssize_t count;
    bool ok = kernel && mnl_socket_sendto(kernel, request, request->header.nlmsg_len) > 0 &&
              (count = mnl_socket_recvfrom(kernel, answer, sizeof answer)) > 0 &&
              mnl_cb_run(answer, (size_t)count, 0, 0, NULL, NULL) >= 0;
    int cause = errno;

    if (kernel)
        mnl_socket_close(kernel);
    errno = cause;
    return ok;
}

static void put_address(union request *request, uint16_t kind, const struct prefix *address)
{
    mnl_attr_put(&request->header, kind,
                 address->family == AF_INET ? sizeof address->address : sizeof address->address6,
                 &address->address6);
}

bool link_bring_up(const char *name, const uint8_t mac[ETH_ALEN])
{
    union request request;
    struct ifinfomsg *link = begin(&request, RTM_SETLINK, 0, sizeof *link);

    link->ifi_flags = link->ifi_change = IFF_UP;
    mnl_attr_put_strz(&request.header, IFLA_IFNAME, name);
    if (mac)
        mnl_attr_put(&request.header, IFLA_ADDRESS, ETH_ALEN, mac);
    return submit(&request);
}

bool link_forgo_own_address6(const char *name)
{
    union request request;

    begin(&request, RTM_SETLINK, 0, sizeof(struct ifinfomsg));
    mnl_attr_put_strz(&request.header, IFLA_IFNAME, name);

    struct nlattr *families = mnl_attr_nest_start(&request.header, IFLA_AF_SPEC),
                  *six = mnl_attr_nest_start(&request.header, AF_INET6);

    mnl_attr_put_u8(&request.header, IFLA_INET6_ADDR_GEN_MODE, IN6_ADDR_GEN_MODE_NONE);
    mnl_attr_nest_end(&request.header, six);
    mnl_attr_nest_end(&request.header, families);
    return submit(&request) || errno == EAFNOSUPPORT;
}

bool link_add_address(const char *name, struct prefix address)
{
    union request request;
    struct ifaddrmsg *entry = begin(&request, RTM_NEWADDR, NLM_F_CREATE, sizeof *entry);

    *entry = (struct ifaddrmsg){.ifa_family = (uint8_t)address.family,
                                .ifa_prefixlen = (uint8_t)address.length,
                                .ifa_index = if_nametoindex(name)};
    put_address(&request, IFA_LOCAL, &address);
    return submit(&request);
}

bool link_add_neighbour(const char *name, const char *address, const uint8_t mac[ETH_ALEN])
{
    struct prefix neighbour = prefix_of(address, 0);
    union request request;
    struct ndmsg *entry = begin(&request, RTM_NEWNEIGH, NLM_F_CREATE, sizeof *entry);

    *entry = (struct ndmsg){.ndm_family = (uint8_t)neighbour.family,
                            .ndm_ifindex = (int)if_nametoindex(name),
                            .ndm_state = NUD_PERMANENT};
    put_address(&request, NDA_DST, &neighbour);
    mnl_attr_put(&request.header, NDA_LLADDR, ETH_ALEN, mac);
    return submit(&request);
}

bool link_add_route(const struct route *route)
{
    struct prefix gateway = prefix_of(route->gateway ?: "", 0);
    union request request;
    struct rtmsg *entry = begin(&request, RTM_NEWROUTE, NLM_F_CREATE, sizeof *entry);

    *entry = (struct rtmsg){.rtm_family = (uint8_t)route->to.family,
                            .rtm_dst_len = (uint8_t)route->to.length,
                            .rtm_table = route->table,
                            .rtm_protocol = RTPROT_STATIC,
                            .rtm_scope = route->type == RTN_LOCAL ? RT_SCOPE_HOST
                                         : route->gateway         ? RT_SCOPE_UNIVERSE
                                                                  : RT_SCOPE_LINK,
                            .rtm_type = route->type};
    put_address(&request, RTA_DST, &route->to);
    mnl_attr_put_u32(&request.header, RTA_OIF, if_nametoindex(route->link));
    if (route->gateway)
        put_address(&request, RTA_GATEWAY, &gateway);
    return submit(&request);
}

static bool isolate(const char *port)
{
    union request request;
    struct ifinfomsg *link = begin(&request, RTM_SETLINK, 0, sizeof *link);
    struct nlattr *settings = mnl_attr_nest_start(&request.header, IFLA_PROTINFO);

    *link = (struct ifinfomsg){.ifi_family = AF_BRIDGE, .ifi_index = (int)if_nametoindex(port)};
    mnl_attr_put_u8(&request.header, IFLA_BRPORT_ISOLATED, true);
    mnl_attr_nest_end(&request.header, settings);
    return submit(&request);
}

bool link_add_pair(const char *near, const char *bridge, const char *far, const uint8_t far_mac[ETH_ALEN],
                   int far_namespace)
{
    union request request;
    struct nlmsghdr *header = &request.header;
    unsigned master = if_nametoindex(bridge);

    begin(&request, RTM_NEWLINK, NLM_F_CREATE | NLM_F_EXCL, sizeof(struct ifinfomsg));
    mnl_attr_put_strz(header, IFLA_IFNAME, near);
    mnl_attr_put_u32(header, IFLA_MASTER, master);

    struct nlattr *kind = mnl_attr_nest_start(header, IFLA_LINKINFO);

    mnl_attr_put_strz(header, IFLA_INFO_KIND, "veth");

    struct nlattr *data = mnl_attr_nest_start(header, IFLA_INFO_DATA);
    struct nlattr *peer = mnl_attr_nest_start(header, VETH_INFO_PEER);

    mnl_nlmsg_put_extra_header(header, sizeof(struct ifinfomsg));
    mnl_attr_put_strz(header, IFLA_IFNAME, far);
    mnl_attr_put(header, IFLA_ADDRESS, ETH_ALEN, far_mac);
    mnl_attr_put_u32(header, IFLA_NET_NS_FD, (uint32_t)far_namespace);
    mnl_attr_nest_end(header, peer);
    mnl_attr_nest_end(header, data);
    mnl_attr_nest_end(header, kind);
    return master && submit(&request) && isolate(near) && link_bring_up(near, NULL);
}
