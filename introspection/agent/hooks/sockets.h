/* Hooks for sockets. */
#pragma once

#include "introspection/agent/hooks/record.h"

/* The start of sockaddr_in and of sockaddr_in6. */
struct inet_address {
    __u16 family, port;
    __u8 four[4], six[16];
};

static __always_inline bool describe_socket(struct sock *sock, struct wire_socket *place)
{
    *place = (struct wire_socket){.family = BPF_CORE_READ(sock, __sk_common.skc_family),
                                  .type = BPF_CORE_READ(sock, sk_type),
                                  .protocol = BPF_CORE_READ(sock, sk_protocol),
                                  .source_port = BPF_CORE_READ(sock, __sk_common.skc_num)};
    return place->family == AF_INET || place->family == AF_INET6;
}

static __always_inline void set_address(struct wire_socket *place, const void *four, const void *six)
{
    if (place->family == AF_INET)
        bpf_probe_read_kernel(place->address, 4, four);
    else
        bpf_probe_read_kernel(place->address, sizeof place->address, six);
}

/* An IPv6 socket may be given an IPv4 address. Any other family in an address means the socket's own. */
static __always_inline void set_destination(struct wire_socket *place, const struct inet_address *address)
{
    __u16 head[2] = {0};

    bpf_probe_read_kernel(head, sizeof head, address);
    if (head[0] == AF_INET)
        place->family = AF_INET;
    place->port = bpf_ntohs(head[1]);
    set_address(place, address->four, address->six);
}

static __noinline void report_socket(enum wire_kind kind, int result, const struct wire_socket *place)
{
    struct habit habit;

    _Static_assert(sizeof habit.subject == sizeof *place, "a socket fills a habit's subject");
    __builtin_memcpy(habit.subject, place, sizeof *place);
    if (!begin_event(kind, result, false) || (kind == KIND_SEND && !is_news(&habit)))
        return;
    bpf_probe_read_kernel(next_part(), sizeof *place, place);
    end_part(0, sizeof *place);
    submit_event(true);
}

/* Connecting a datagram socket sends nothing, so only what it then sends is reported. */
static __noinline void report_connect(void *context, enum wire_kind kind, int result)
{
    struct socket *socket = POINTER(context, 0);
    struct wire_socket place __attribute__((aligned(8)));

    if (describe_socket(BPF_CORE_READ(socket, sk), &place) && place.type == SOCK_STREAM) {
        set_destination(&place, POINTER(context, 1));
        report_socket(kind, result, &place);
    }
}

SEC("lsm/socket_connect")
int on_connect(void *context)
{
    report_connect(context, KIND_CONNECT, 0);
    return 0;
}

SEC("fexit/inet_stream_connect")
int after_connect(void *context)
{
    report_connect(context, KIND_CONNECTED, (int)returned(context));
    return 0;
}

/* A stream socket that is given an address here is connecting by TCP Fast Open. */
SEC("lsm/socket_sendmsg")
int on_send(void *context)
{
    struct socket *socket = POINTER(context, 0);
    struct msghdr *message = POINTER(context, 1);
    struct sock *sock = BPF_CORE_READ(socket, sk);
    struct sock_common *common = &sock->__sk_common;
    struct inet_address *name = BPF_CORE_READ(message, msg_name);
    struct wire_socket place __attribute__((aligned(8)));

    if (!describe_socket(sock, &place))
        return 0;
    if (name && BPF_CORE_READ(message, msg_namelen) > 0) {
        set_destination(&place, name);
    } else if (place.type == SOCK_STREAM) {
        return 0;
    } else {
        place.port = bpf_ntohs(BPF_CORE_READ(common, skc_dport));
        set_address(&place, &common->skc_daddr, &common->skc_v6_daddr);
    }
    report_socket(place.type == SOCK_STREAM ? KIND_CONNECT : KIND_SEND, 0, &place);
    return 0;
}

static __noinline void report_listener(void *context, __u16 type)
{
    struct socket *socket = POINTER(context, 0);
    struct sock *sock = BPF_CORE_READ(socket, sk);
    struct sock_common *common = &sock->__sk_common;
    struct wire_socket place __attribute__((aligned(8)));

    if (describe_socket(sock, &place) && place.type == type) {
        place.port = BPF_CORE_READ(common, skc_num);
        set_address(&place, &common->skc_rcv_saddr, &common->skc_v6_rcv_saddr);
        report_socket(KIND_LISTEN, (int)returned(context), &place);
    }
}

SEC("fexit/inet_listen")
int after_listen(void *context)
{
    report_listener(context, SOCK_STREAM);
    return 0;
}

/* A datagram socket listens once it is bound. Clients bind too, but leave the port to the kernel. */
static __always_inline int report_bind(void *context)
{
    struct inet_address *address = POINTER(context, 1);
    __u16 port = 0;

    bpf_probe_read_kernel(&port, sizeof port, &address->port);
    if (port)
        report_listener(context, SOCK_DGRAM);
    return 0;
}

SEC("fexit/inet_bind")
int after_bind(void *context)
{
    return report_bind(context);
}

SEC("fexit/inet6_bind")
int after_bind_six(void *context)
{
    return report_bind(context);
}

/* TCP, UDP and Unix sockets show in what is done with them. */
SEC("fexit/__sock_create")
int after_socket(void *context)
{
    __u32 family = argument(context, 1), type = argument(context, 2), protocol = argument(context, 3);
    bool inet = family == AF_INET || family == AF_INET6;
    bool ordinary = (type == SOCK_STREAM || type == SOCK_DGRAM) &&
                    (protocol == 0 || protocol == IPPROTO_TCP || protocol == IPPROTO_UDP);

    if (!(int)argument(context, 5) && family != AF_UNIX && !(inet && ordinary))
        REPORT(KIND_SOCKET, (int)returned(context), NULL, family, type, protocol);

    struct hooks_shared *state = get_shared();
    struct process *process = state && state->pauses && inet ? current_process() : NULL;

    if (process && process->of_job && !(int)argument(context, 5))
        REPORT(REQUEST_PAUSE, 0, NULL, 0);
    return 0;
}

/* An abstract name starts with a NUL, which is shown as "@". */
static __noinline void report_unix(enum wire_kind kind, int result, const char *address, __u64 size)
{
    static char name[112];

    size = (__u32)size - 2;
    if (size == 0 || size > 108)
        return;
    bpf_probe_read_kernel(name, size, address + 2);
    name[size] = '\0';
    if (!name[0])
        name[0] = '@';
    REPORT(kind, result, name, 0);
}

static __always_inline void report_unix_call(void *context, enum wire_kind kind)
{
    report_unix(kind, (int)returned(context), POINTER(context, 1), argument(context, 2));
}

HOOK("fexit/unix_stream_connect", after_unix_connect, report_unix_call(context, KIND_UNIX_CONNECT))
HOOK("fexit/unix_dgram_connect", after_unix_aim, report_unix_call(context, KIND_UNIX_CONNECT))
HOOK("fexit/unix_bind", after_unix_bind, report_unix_call(context, KIND_UNIX_BIND))
HOOK("fexit/unix_dgram_sendmsg", after_unix_send, struct msghdr *message = POINTER(context, 1);
     int result = (int)returned(context);
     report_unix(KIND_UNIX_CONNECT, result < 0 ? result : 0, BPF_CORE_READ(message, msg_name),
                 BPF_CORE_READ(message, msg_namelen)))
