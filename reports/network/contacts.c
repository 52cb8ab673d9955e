#include "reports/network/contacts.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "common/clock.h"
#include "common/limits.h"

#define MAPPED_PREFIX "::ffff:"           /* an IPv4 address on an IPv6 socket */
#define CLOCKS_DIFFER (200 * MILLISECOND) /* at most, between an event and its packet */
#define OVERTAKEN 16                      /* how many attempts a later one's packet may come before */
#define KEY_BYTES 256
#define SOCKET_KINDS                                                                                         \
    (KIND_BIT(KIND_CONNECT) | KIND_BIT(KIND_CONNECTED) | KIND_BIT(KIND_SEND) | KIND_BIT(KIND_LISTEN))

struct socket_use {
    const struct process *process;
    int64_t time; /* the guest's */
};

struct use_queue {
    GPtrArray *uses;
    size_t next;
};

/* `number` is a process's id or a source port. */
static const char *key_of(char key[KEY_BYTES], const struct endpoint *at, int64_t number)
{
    snprintf(key, KEY_BYTES, "%s %s %ld %ld", at->proto, at->dst, at->dport, number);
    return key;
}

static struct contact *obtain(struct contacts *contacts, struct arena *arena, const struct endpoint *at)
{
    struct contact *contact =
        table_row(arena, &contacts->table, key_of((char[KEY_BYTES]){0}, at, at->process->id), sizeof *contact,
                  SIZE_MAX);

    if (!contact->row.at.process)
        contact->row.at = *at;
    contact->row.at.last_time = MAX(contact->row.at.last_time, at->time);
    return contact;
}

/* The uses of a place from one source port, or from ports that were not yet chosen if that is 0. */
static struct use_queue *queue_of(const struct contacts *contacts, const struct endpoint *to,
                                  unsigned source_port)
{
    return map_get(contacts->queues, key_of((char[KEY_BYTES]){0}, to, source_port));
}

static void enqueue(struct contacts *contacts, const struct act *act, const struct endpoint *to,
                    unsigned source_port)
{
    struct use_queue *queue =
        queue_of(contacts, to, source_port)
            ?: map_set(act->arena, &contacts->queues, key_of((char[KEY_BYTES]){0}, to, source_port),
                       NEW(act->arena, struct use_queue, .next = 0));

    list_add(act->arena, &queue->uses,
             NEW(act->arena, struct socket_use, act->process, MAX(act->event->time, 0)));
}

/* The next use that is not later than the flow; else the one before it, which may have been repeated. */
static const struct process *dequeue(struct use_queue *queue, int64_t time)
{
    struct socket_use **uses = list_items(queue->uses);

    if (!queue->next || (uses[queue->next] && uses[queue->next]->time - CLOCKS_DIFFER <= time))
        queue->next++;
    return uses[queue->next - 1]->process;
}

/* A flow that its source port explains must not leave its use to be another flow's. */
static void strike_out(struct use_queue *queue, const struct process *process)
{
    struct socket_use **uses = list_items(queue->uses);

    for (size_t i = queue->next; uses[i] && i < queue->next + OVERTAKEN; i++) {
        if (uses[i]->process == process) {
            uses[i]->process = uses[queue->next]->process;
            uses[queue->next++]->process = process;
            return;
        }
    }
}

/* A raw socket says only which address it sends to. */
static const struct process *find_owner(const struct contacts *contacts, const struct endpoint *to,
                                        unsigned source_port, int64_t time)
{
    struct use_queue *exact = queue_of(contacts, to, source_port), *loose = queue_of(contacts, to, 0);

    if (!exact && !loose)
        return map_get(contacts->raw_owners, to->dst) ?: &no_process;

    const struct process *process = dequeue(exact ?: loose, time);

    if (exact && loose && exact != loose)
        strike_out(loose, process);
    return process;
}

/* Any other result, such as that of a connect which does not wait, leaves the capture to tell. */
static enum connection_result result_of_call(int64_t result)
{
    switch (result) {
    case 0:
    case -EISCONN:
        return RESULT_ANSWERED;
    case -ECONNREFUSED:
        return RESULT_REFUSED;
    case -ENETUNREACH:
    case -EHOSTUNREACH:
    case -EADDRNOTAVAIL:
        return RESULT_UNREACHABLE;
    default:
        return RESULT_ATTEMPTED;
    }
}

static struct endpoint endpoint_of(const struct act *act)
{
    unsigned protocol = (uint16_t)act->event->protocol;
    bool has_ports = protocol == IPPROTO_TCP || protocol == IPPROTO_UDP || protocol == IPPROTO_SCTP ||
                     protocol == IPPROTO_MPTCP;
    const char *address = act->event->address;

    if (text_starts_with(address, MAPPED_PREFIX) && strchr(address, '.'))
        address += strlen(MAPPED_PREFIX);
    return (struct endpoint){.proto = arena_text(act->arena, protocol_name(protocol).text),
                             .dst = arena_escape(act->arena, address, strnlen(address, INET6_ADDRSTRLEN - 1)),
                             .dport = has_ports ? (uint16_t)act->event->port : 0,
                             .process = act->process,
                             .time = act->time};
}

static void take_listener(const struct act *act, struct endpoint at)
{
    struct endpoint *row =
        table_row(act->arena, &act->model->network.listening,
                  key_of((char[KEY_BYTES]){0}, &at, at.process->id), sizeof *row, LIMIT_REPORT_CONNECTIONS);

    at.time = 0;
    if (row)
        *row = at;
}

void contacts_take_act(struct contacts *contacts, const struct act *act)
{
    const struct event *event = act->event;

    if (!(KIND_BIT(event->kind) & SOCKET_KINDS) || (event->kind == KIND_LISTEN && event->result))
        return;

    struct endpoint to = endpoint_of(act);
    unsigned source_port = (uint16_t)event->source_port;

    if (event->kind == KIND_LISTEN) {
        take_listener(act, to);
        return;
    }

    struct contact *contact = obtain(contacts, act->arena, &to);

    if (event->kind == KIND_CONNECTED)
        contact->row.result = MAX(contact->row.result, result_of_call(event->result));
    else
        contact->attempts += event->repeat > 1 ? (uint32_t)event->repeat : 1;
    if (event->kind != KIND_CONNECTED || source_port)
        enqueue(contacts, act, &to, event->type == SOCK_RAW ? 0 : source_port);
    if (event->type == SOCK_RAW)
        map_set(act->arena, &contacts->raw_owners, to.dst, act->process);
}

struct contact *contacts_take_flow(struct contacts *contacts, struct model *model, const struct flow *flow,
                                   int64_t time)
{
    static const enum connection_result results[] = {[FLOW_UNANSWERED] = RESULT_NO_ANSWER,
                                                     [FLOW_UNREACHABLE] = RESULT_UNREACHABLE,
                                                     [FLOW_REFUSED] = RESULT_REFUSED,
                                                     [FLOW_BLOCKED] = RESULT_BLOCKED,
                                                     [FLOW_ANSWERED] = RESULT_ANSWERED};
    struct endpoint to = {.proto = arena_text(model->arena, protocol_name(flow->protocol).text),
                          .dst = arena_text(model->arena, flow->address),
                          .dport = flow->port,
                          .time = model_time(model, time)};

    to.process = find_owner(contacts, &to, flow->source_port, time);

    struct contact *contact = obtain(contacts, model->arena, &to);

    contact->row.sport = contact->flows++ ? contact->row.sport : flow->source_port;
    contact->answered_outside |= flow->fate == FLOW_ANSWERED;
    contact->row.result = MAX(contact->row.result, results[flow->fate]);
    contact->row.bytes_sent += (int64_t)flow->sides[SENT].bytes;
    contact->row.bytes_received += (int64_t)flow->sides[RECEIVED].bytes;
    for (int direction = 0; direction < DIRECTIONS; direction++) {
        const struct stream *stream = &flow->sides[direction].stream;

        if (!contact->payloads[direction].left && stream->parts)
            contact->payloads[direction] =
                flow->protocol == IPPROTO_TCP ? stream_whole(stream) : stream_part(stream, 0);
    }
    return contact;
}
