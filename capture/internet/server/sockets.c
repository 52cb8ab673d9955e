#include "capture/internet/server/sockets.h"

#include <arpa/inet.h>
#include <netinet/udp.h>
#include <string.h>

#include "capture/internet/server/dispatch.h"
#include "capture/internet/services/services.h"
#include "common/clock.h"
#include "common/guest.h"

#define BURST 32 /* connections or datagrams that are taken before the rest get their turn */

union place {
    struct sockaddr any;
    struct sockaddr_in four;
    struct sockaddr_in6 six;
};

union control {
    struct cmsghdr header;
    char space[CMSG_SPACE(sizeof(struct in6_pktinfo))];
};

struct request {
    int fd;
    union place from;
    union control to; /* under IPv6 */
    struct packet packet;
};

/* The kernel adds the IP header, with the source that it is told, and under IPv6 the checksum. */
static void send_datagram(void *context, struct cursor payload)
{
    struct request *request = context;
    struct udphdr header = {.uh_sport = htons(request->packet.destination_port),
                            .uh_dport = htons(request->packet.source_port),
                            .uh_ulen = htons((uint16_t)(sizeof header + payload.left))};
    struct iovec parts[] = {{&header, sizeof header}, {(void *)payload.data, payload.left}};
    union control source = request->to;
    union place guest = {
        .six = {.sin6_family = AF_INET6, .sin6_addr = prefix_of(GUEST_ADDRESS6, 0).address6}};

    if (request->from.any.sa_family == AF_INET) {
        struct in_pktinfo asked = {.ipi_spec_dst = address_of(request->packet.destination)};

        guest.four = (struct sockaddr_in){.sin_family = AF_INET, .sin_addr = address_of(GUEST_ADDRESS)};
        source.header = (struct cmsghdr){CMSG_LEN(sizeof asked), IPPROTO_IP, IP_PKTINFO};
        memcpy(source.space + CMSG_LEN(0), &asked, sizeof asked);
    }
    sendmsg(request->fd, &(struct msghdr){&guest, sizeof guest, parts, 2, &source, source.header.cmsg_len, 0},
            0);
}

static bool decode(struct request *request, struct cursor bytes)
{
    if (request->from.any.sa_family == AF_INET)
        return packet_decode_bare(bytes, &request->packet);
    inet_ntop(AF_INET6, request->to.space + CMSG_LEN(0), request->packet.destination,
              sizeof request->packet.destination);
    return request->to.header.cmsg_type == IPV6_PKTINFO && packet_decode_datagram(bytes, &request->packet);
}

bool sockets_hear_datagrams(struct internet *internet, int fd)
{
    uint8_t bytes[UINT16_MAX];
    int taken = 0;

    for (; taken < BURST; taken++) {
        struct request request = {.fd = fd};
        ssize_t count =
            recvmsg(fd,
                    &(struct msghdr){&request.from, sizeof request.from, &(struct iovec){bytes, sizeof bytes},
                                     1, &request.to, sizeof request.to, 0},
                    0);

        if (count <= 0)
            break;
        if (decode(&request, (struct cursor){bytes, (size_t)count}))
            datagram_answer(internet, &request.packet, send_datagram, &request);
    }
    return taken > 0;
}

/* A scan's connections go before one that has found a service. */
static void make_room(struct internet *internet)
{
    struct session *chosen = internet->sessions[0];

    for (size_t i = 1; i < internet->session_count; i++) {
        struct session *other = internet->sessions[i];
        int served = (other->application > APPLICATION_UNKNOWN || other->tls) -
                     (chosen->application > APPLICATION_UNKNOWN || chosen->tls);

        if (served < 0 || (!served && other->last_active < chosen->last_active))
            chosen = other;
    }
    session_end(chosen);
}

void sockets_accept(struct internet *internet, int listener)
{
    for (int i = 0; i < BURST; i++) {
        union place from = {0}, to = {0};
        int fd = accept4(listener, &from.any, &(socklen_t){sizeof from}, SOCK_NONBLOCK);
        struct address_text address;

        if (fd < 0)
            return;
        getsockname(fd, &to.any, &(socklen_t){sizeof to});
        address = to.any.sa_family == AF_INET
                      ? address_text(to.four.sin_addr)
                      : prefix_text(&(struct prefix){.address6 = to.six.sin6_addr, .family = AF_INET6});
        if (internet->session_count == LIMIT_SESSIONS)
            make_room(internet);
        /* Both kinds of address have the port in the same place. */
        session_begin(internet, address, ntohs(to.four.sin_port), ntohs(from.four.sin_port), clock_steady())
            ->fd = fd;
    }
}
