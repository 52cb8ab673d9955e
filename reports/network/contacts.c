#include "reports/network/contacts.h"

#include <errno.h>
#include <search.h>
#include <stdio.h>
#include <string.h>

#include "common/clock.h"
#include "common/limits.h"
#include "common/text.h"

#define MAPPED_PREFIX "::ffff:"           /* an IPv4 address on an IPv6 socket */
#define CLOCKS_DIFFER (200 * MILLISECOND) /* at most, between an event and its packet */
#define OVERTAKEN 16                      /* how many attempts a later one's packet may come before */

struct contacts contacts_make(void)
{
    return (struct contacts){.owners = json_object_new_object(),
                             .listening = table_make(LIMIT_REPORT_CONNECTIONS)};
}

void contacts_free(struct contacts *contacts)
{
    tdestroy(contacts->tree, free);
    free(contacts->items);
    json_object_put(contacts->owners);
    table_free(&contacts->listening);
}

static int compare_contacts(const void *left, const void *right)
{
    const struct contact *one = left, *other = right;
    int order = strcmp(one->address, other->address);

    if (one->process != other->process)
        return one->process < other->process ? -1 : 1;
    if (one->port != other->port)
        return one->port - other->port;
    return order ? order : strcmp(one->protocol.text, other->protocol.text);
}

static struct contact *obtain(struct contacts *contacts, const struct contact *wanted)
{
    struct contact **found = tfind(wanted, &contacts->tree, compare_contacts);
    struct contact *contact = found ? *found : memcpy(xcalloc(1, sizeof *wanted), wanted, sizeof *wanted);

    if (!found) {
        if (!tsearch(contact, &contacts->tree, compare_contacts))
            abort();
        contacts->items = array_grow(contacts->items, contacts->count, sizeof(struct contact *));
        contacts->items[contacts->count++] = contact;
    }
    if (wanted->time > contact->last_time)
        contact->last_time = wanted->time;
    return contact;
}

static void settle(struct contact *contact, enum contact_result result)
{
    if (result > contact->result)
        contact->result = result;
}

/* The attempts on a place from one source port, or from ports that were not yet chosen if that is 0. */
static json_object *queue_of(const struct contacts *contacts, const struct contact *to, unsigned source_port,
                             bool make)
{
    char key[96];

    snprintf(key, sizeof key, "%s %s %u %u", to->protocol.text, to->address, to->port, source_port);

    json_object *queue = json_member(contacts->owners, key);

    return queue || !make ? queue : json_set(contacts->owners, key, json_object_new_array());
}

/* A queue is one flat list, since a scan makes very many: the next place in it, then pairs of process and
 * time. */
static void enqueue(json_object *queue, const struct contact *attempt)
{
    if (!json_count(queue))
        json_append(queue, json_object_new_int(1));
    json_append(queue, json_object_new_int64(attempt->process));
    json_append(queue, json_object_new_int64(attempt->time));
}

static int64_t number_at(json_object *queue, size_t index)
{
    return json_object_get_int64(json_at(queue, index));
}

/* The next attempt that is not later than the flow; else the one before it, which may have been repeated. */
static int64_t dequeue(json_object *queue, int64_t time)
{
    size_t next = (size_t)number_at(queue, 0);

    if (next > 1 && (next == json_count(queue) || number_at(queue, next + 1) - CLOCKS_DIFFER > time))
        return number_at(queue, next - 2);
    json_object_set_int64(json_at(queue, 0), (int64_t)next + 2);
    return number_at(queue, next);
}

/* A flow that its source port explains must not leave its attempt to be another flow's. */
static void strike_out(json_object *queue, int64_t process)
{
    size_t next = (size_t)number_at(queue, 0);

    for (size_t i = next; i < json_count(queue) && i < next + OVERTAKEN * 2UL; i += 2) {
        if (number_at(queue, i) == process) {
            json_object_set_int64(json_at(queue, i), number_at(queue, next));
            json_object_set_int64(json_at(queue, next), process);
            json_object_set_int64(json_at(queue, 0), (int64_t)next + 2);
            return;
        }
    }
}

/* A raw socket says only which address it sends to. */
static int64_t find_owner(const struct contacts *contacts, const struct contact *to, unsigned source_port)
{
    json_object *exact = queue_of(contacts, to, source_port, false),
                *loose = queue_of(contacts, to, 0, false);

    if (!exact && !loose)
        return json_int(contacts->owners, to->address);

    int64_t process = dequeue(exact ? exact : loose, to->time);

    if (exact && loose && exact != loose)
        strike_out(loose, process);
    return process;
}

/* Any other result, such as that of a connect which does not wait, leaves the capture to tell. */
static enum contact_result result_of_call(int64_t result)
{
    switch (result) {
    case 0:
    case -EISCONN:
        return CONTACT_ANSWERED;
    case -ECONNREFUSED:
        return CONTACT_REFUSED;
    case -ENETUNREACH:
    case -EHOSTUNREACH:
    case -EADDRNOTAVAIL:
        return CONTACT_UNREACHABLE;
    default:
        return CONTACT_ATTEMPTED;
    }
}

static void take_listener(struct contacts *contacts, const struct contact *at)
{
    char *key = xasprintf("%s %s %u %ld", at->protocol.text, at->address, at->port, at->process);
    json_object *row = table_row(&contacts->listening, key);

    if (table_row_is_new(row)) {
        json_set_text(row, "proto", at->protocol.text);
        json_set_bytes(row, "address", at->address);
        json_set_int(row, "port", at->port);
        json_set_int(row, "process", at->process);
    }
    free(key);
}

static struct contact contact_of(const struct processes *processes, json_object *event)
{
    unsigned protocol = (uint16_t)json_int(event, "protocol");
    bool has_ports = protocol == IPPROTO_TCP || protocol == IPPROTO_UDP || protocol == IPPROTO_SCTP ||
                     protocol == IPPROTO_MPTCP;
    const char *address = json_text(event, "address");
    struct contact contact = {.protocol = protocol_name(protocol),
                              .port = has_ports ? (uint16_t)json_int(event, "port") : 0,
                              .process = processes_id(processes, event),
                              .time = json_int(event, "time") > 0 ? json_int(event, "time") : 0};

    if (text_starts_with(address, MAPPED_PREFIX) && strchr(address, '.'))
        address += strlen(MAPPED_PREFIX);
    snprintf(contact.address, sizeof contact.address, "%s", address);
    return contact;
}

void contacts_take_event(struct contacts *contacts, const struct processes *processes, json_object *event)
{
    if (!json_member(event, "address"))
        return;

    struct contact attempt = contact_of(processes, event);
    unsigned source_port = (uint16_t)json_int(event, "source_port");
    bool is_return = json_text_is(event, "event", "connected");

    if (json_text_is(event, "event", "listen")) {
        if (json_int(event, "result") == 0)
            take_listener(contacts, &attempt);
        return;
    }

    struct contact *contact = obtain(contacts, &attempt);
    bool is_raw = json_int(event, "type") == SOCK_RAW;

    if (is_return)
        settle(contact, result_of_call(json_int(event, "result")));
    else
        contact->attempts += json_int(event, "repeat") > 1 ? (uint32_t)json_int(event, "repeat") : 1;
    if (!is_return || source_port)
        enqueue(queue_of(contacts, &attempt, is_raw ? 0 : source_port, true), &attempt);
    if (is_raw)
        json_set_int(contacts->owners, attempt.address, attempt.process);
}

struct contact *contacts_take_flow(struct contacts *contacts, const struct flow *flow, int64_t time)
{
    static const enum contact_result results[] = {[FLOW_UNANSWERED] = CONTACT_UNANSWERED,
                                                  [FLOW_UNREACHABLE] = CONTACT_UNREACHABLE,
                                                  [FLOW_REFUSED] = CONTACT_REFUSED,
                                                  [FLOW_BLOCKED] = CONTACT_BLOCKED,
                                                  [FLOW_ANSWERED] = CONTACT_ANSWERED};
    struct contact wanted = {.protocol = protocol_name(flow->protocol), .port = flow->port, .time = time};

    memcpy(wanted.address, flow->address, sizeof wanted.address);
    wanted.process = find_owner(contacts, &wanted, flow->source_port);

    struct contact *contact = obtain(contacts, &wanted);

    contact->flows++;
    contact->answered_outside |= flow->fate == FLOW_ANSWERED;
    settle(contact, results[flow->fate]);
    for (int direction = 0; direction < DIRECTIONS; direction++) {
        const struct stream *stream = &flow->sides[direction].stream;

        contact->bytes[direction] += flow->sides[direction].bytes;
        if (!contact->payloads[direction].left && stream->parts)
            contact->payloads[direction] =
                flow->protocol == IPPROTO_TCP ? stream_whole(stream) : stream_part(stream, 0);
    }
    return contact;
}
