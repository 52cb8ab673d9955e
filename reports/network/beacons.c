/* Finds the places that the sample called at regular times. */

#include <inttypes.h>
#include <netinet/in.h>
#include <string.h>

#include "capture/decode/dns.h"
#include "common/clock.h"
#include "common/limits.h"
#include "reports/network/talk.h"

#define PAUSE (2 * SECOND) /* what is closer together is one call */
#define RETRY (6 * SECOND) /* and so is a lookup that follows the resolver's time-out of 5 s */
#define LEAST_CALLS 4
#define DNS_PORT 53

struct utterance {
    const struct connection *to;
    int64_t time, pause; /* the second must pass for the next to be a new call */
    const char *query;   /* the name that it looked up, or NULL */
};

static void add(const struct talk *talk, int64_t host_time, char *query)
{
    struct decoding *decoding = talk->decoding;
    bool is_unanswered = query && !talk->flow->sides[RECEIVED].stream.parts;

    decoding->utterances =
        array_grow(decoding->utterances, decoding->utterance_count, sizeof *decoding->utterances);
    decoding->utterances[decoding->utterance_count++] =
        (struct utterance){&talk->contact->row, talk_guest_time(talk->model, host_time),
                           is_unanswered ? RETRY : PAUSE, arena_take(talk->arena, query)};
}

static char *read_query(struct cursor datagram)
{
    ldns_pkt *query = dns_parse(datagram, false);
    char *name = query ? dns_name_text(ldns_rr_owner(dns_question(query))) : NULL;

    ldns_pkt_free(query);
    return name;
}

void beacons_take(const struct talk *talk)
{
    const struct stream *sent = &talk->flow->sides[SENT].stream;
    bool may_look_up = talk->flow->protocol == IPPROTO_UDP && talk->flow->port == DNS_PORT;

    if (!may_look_up)
        add(talk, talk->flow->time, NULL);
    for (size_t i = 0; i < sent->parts; i++)
        add(talk, sent->marks[i].time, may_look_up ? read_query(stream_part(sent, i)) : NULL);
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
    int order = strcmp(one->to->at.dst, other->to->at.dst);

    order = order ? order : (int)(one->to->at.dport - other->to->at.dport);
    order = order ? order : strcmp(domain_of(one), domain_of(other));
    return order ? order : strcmp(one->to->at.proto, other->to->at.proto);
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

static void describe(struct model *model, const struct utterance *first, size_t count)
{
    size_t calls;
    int64_t period = count >= LEAST_CALLS ? find_period(first, count, &calls) : 0;

    if (!period || list_count(model->network.beacons) == LIMIT_REPORT_ITEMS)
        return;

    struct beacon *beacon =
        list_add(model->arena, &model->network.beacons,
                 NEW(model->arena, struct beacon, first->to->at, first->to->name, period));

    if (first->query)
        beacon->name = arena_bytes(
            model->arena, text_is(first->query, first[count - 1].query) ? first->query : domain_of(first));
    beacon->at.count = (int64_t)calls;
    beacon->at.time = model_time(model, first->time);
}

/* Most beacons look their server up each time, so the name server counts only when nothing else does. */
void beacons_finish(struct decoding *decoding)
{
    struct utterance *all = decoding->utterances;
    size_t count = decoding->utterance_count;

    if (count)
        qsort(all, count, sizeof *all, compare_utterances);
    for (int pass = 0; pass < 2 && !decoding->model->network.beacons; pass++) {
        for (size_t first = 0, past = 0; first < count; first = past) {
            while (past < count && compare_places(all + first, all + past) == 0)
                past++;
            if ((all[first].to->at.dport == DNS_PORT) == pass)
                describe(decoding->model, all + first, past - first);
        }
    }
    free(all);
}
