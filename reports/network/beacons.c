#include "reports/network/beacons.h"

#include <inttypes.h>
#include <netinet/in.h>
#include <string.h>

#include "capture/decode/dns.h"
#include "common/clock.h"
#include "common/limits.h"

#define PAUSE (2 * SECOND) /* what is closer together is one call */
#define RETRY (6 * SECOND) /* and so is a lookup that follows the resolver's time-out of 5 s */
#define LEAST_CALLS 4
#define DNS_PORT 53

struct utterance {
    const struct contact *contact;
    int64_t time, pause; /* the second must pass for the next to be a new call */
    char *query;         /* the name that it looked up, or NULL */
};

static void add(struct beacons *beacons, const struct talk *talk, int64_t host_time, char *query)
{
    bool is_unanswered = query && !talk->flow->sides[RECEIVED].stream.parts;

    beacons->utterances = array_grow(beacons->utterances, beacons->count, sizeof *beacons->utterances);
    beacons->utterances[beacons->count++] =
        (struct utterance){talk->contact, talk_guest_time(talk->decoding->evidence, host_time),
                           is_unanswered ? RETRY : PAUSE, query};
}

static char *read_query(struct cursor datagram)
{
    ldns_pkt *query = dns_parse(datagram, false);
    char *name = query ? dns_name_text(ldns_rr_owner(dns_question(query))) : NULL;

    ldns_pkt_free(query);
    return name;
}

void beacons_take(struct beacons *beacons, const struct talk *talk)
{
    const struct stream *sent = &talk->flow->sides[SENT].stream;
    bool may_look_up = talk->flow->protocol == IPPROTO_UDP && talk->contact->port == DNS_PORT;

    if (!may_look_up)
        add(beacons, talk, talk->flow->time, NULL);
    for (size_t i = 0; i < sent->parts; i++)
        add(beacons, talk, sent->marks[i].time, may_look_up ? read_query(stream_part(sent, i)) : NULL);
}

/* Its last two labels, since a tunnel asks for a new name below them each time. */
static const char *domain_of(const struct utterance *utterance)
{
    const char *name = utterance->query ? utterance->query : "", *last = strrchr(name, '.');
    const char *before = last ? memrchr(name, '.', (size_t)(last - name)) : NULL;

    return before ? before + 1 : name;
}

static int compare_places(const struct utterance *one, const struct utterance *other)
{
    int order = strcmp(one->contact->address, other->contact->address);

    order = order ? order : one->contact->port - other->contact->port;
    order = order ? order : strcmp(domain_of(one), domain_of(other));
    return order ? order : strcmp(one->contact->protocol.text, other->contact->protocol.text);
}

static int compare_times(const void *left, const void *right)
{
    int64_t one = *(const int64_t *)left, other = *(const int64_t *)right;

    return (one > other) - (one < other);
}

static int compare_utterances(const void *left, const void *right)
{
    const struct utterance *one = left, *other = right;
    int order = compare_places(one, other);

    return order ? order : compare_times(&one->time, &other->time);
}

/* The median gap between calls, if three in four are within a quarter of it; else 0. */
static int64_t find_period(const struct utterance *utterances, size_t count, size_t *calls)
{
    int64_t *gaps = xcalloc(count, sizeof *gaps), last_call = utterances->time;
    size_t gap_count = 0, regular = 0;

    for (size_t i = 1; i < count; i++) {
        if (utterances[i].time - utterances[i - 1].time >= utterances[i - 1].pause) {
            gaps[gap_count++] = utterances[i].time - last_call;
            last_call = utterances[i].time;
        }
    }
    qsort(gaps, gap_count, sizeof *gaps, compare_times);

    int64_t median = gaps[gap_count / 2];

    for (size_t i = 0; i < gap_count; i++)
        regular += imaxabs(gaps[i] - median) <= median / 4;
    free(gaps);
    *calls = gap_count + 1;
    return *calls >= LEAST_CALLS && 4 * regular >= 3 * gap_count ? median : 0;
}

static void describe(json_object *rows, const struct utterance *first, size_t count,
                     const struct processes *processes)
{
    size_t calls;
    int64_t period = count >= LEAST_CALLS ? find_period(first, count, &calls) : 0;

    if (!period || json_count(rows) == LIMIT_REPORT_ITEMS)
        return;

    json_object *row = json_append(rows, json_object_new_object());

    json_set_text(row, "proto", first->contact->protocol.text);
    json_set_bytes(row, "dst", first->contact->address);
    json_set_int(row, "dport", first->contact->port);
    if (first->query)
        json_set_bytes(row, "name",
                       strcmp(first->query, first[count - 1].query ? first[count - 1].query : "") == 0
                           ? first->query
                           : domain_of(first));
    else
        json_set_text(row, "name", first->contact->name);
    json_set_int(row, "count", (int64_t)calls);
    json_set(row, "period", json_seconds(period));
    json_set(row, "process", processes_reference(first->contact->process));
    json_set(row, "t", processes_time(processes, first->time));
}

/* Most beacons look their server up each time, so the name server counts only when nothing else does. */
json_object *beacons_finish(struct beacons *beacons, const struct processes *processes)
{
    json_object *rows = json_object_new_array();
    const struct utterance *all = beacons->utterances;

    if (beacons->count)
        qsort(beacons->utterances, beacons->count, sizeof *all, compare_utterances);
    for (int pass = 0; pass < 2 && !json_count(rows); pass++) {
        for (size_t first = 0, past = 0; first < beacons->count; first = past) {
            while (past < beacons->count && compare_places(all + first, all + past) == 0)
                past++;
            if ((all[first].contact->port == DNS_PORT) == pass)
                describe(rows, all + first, past - first, processes);
        }
    }
    for (size_t i = 0; i < beacons->count; i++)
        free(all[i].query);
    free(beacons->utterances);
    return rows;
}
