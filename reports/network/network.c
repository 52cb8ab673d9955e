#include "reports/network/network.h"

#include <string.h>

#include "capture/decode/tls.h"
#include "common/limits.h"
#include "introspection/receiver/events.h"
#include "reports/network/beacons.h"
#include "reports/network/connections.h"
#include "reports/network/talk.h"

static const struct {
    const char *key, *omission;
    size_t limit;
} lists[LISTS] = {[LIST_DNS] = {"dns", "DNS queries not listed", LIMIT_REPORT_NAMES},
                  [LIST_HTTP] = {"http", "HTTP requests not listed", LIMIT_REPORT_EXCHANGES},
                  [LIST_TLS] = {"tls", "TLS sessions not listed", LIMIT_REPORT_EXCHANGES},
                  [LIST_MAIL] = {"mail", "mails not listed", LIMIT_REPORT_EXCHANGES},
                  [LIST_IRC] = {"irc", "IRC sessions not listed", LIMIT_REPORT_EXCHANGES},
                  [LIST_FTP] = {"ftp", "FTP sessions not listed", LIMIT_REPORT_EXCHANGES}};

static void (*const decoders[APPLICATIONS])(const struct talk *) = {[APPLICATION_HTTP] = decode_http,
                                                                    [APPLICATION_DNS] = decode_dns,
                                                                    [APPLICATION_SMTP] = decode_smtp,
                                                                    [APPLICATION_FTP] = decode_ftp,
                                                                    [APPLICATION_IRC] = decode_irc};

static void offer_for_scanning(const struct talk *talk)
{
    char *name = xasprintf("%s port %u", talk_host(talk), talk->flow->port);

    contents_take_body(talk->decoding->contents, name, stream_whole(talk->sides[SENT]));
    if (!talk->decoding->simulated)
        contents_take_body(talk->decoding->contents, name, stream_whole(talk->sides[RECEIVED]));
    free(name);
}

static enum application decode_clear(const struct talk *talk)
{
    enum application application = application_recognise(stream_whole(talk->sides[SENT]));
    struct cursor greeting = cursor_first(stream_whole(talk->sides[RECEIVED]), LIMIT_REPORT_PAYLOAD_BYTES);

    if (application != APPLICATION_HTTP && application != APPLICATION_DNS && application != APPLICATION_TLS)
        offer_for_scanning(talk);
    /* A client that only answers a prompt has no bytes of its own to go by. */
    if (application <= APPLICATION_UNKNOWN &&
        memmem(greeting.data, greeting.left, "ogin: ", strlen("ogin: ")))
        return APPLICATION_TELNET;
    if (decoders[application])
        decoders[application](talk);
    return application;
}

/* What came before the handshake, such as STARTTLS or a proxy's CONNECT, is a conversation of its own. */
static enum application decode_stream(const struct talk *talk)
{
    struct cursor sent = stream_whole(talk->sides[SENT]);
    const uint8_t *start = tls_find(sent);
    size_t before = start ? (size_t)(start - sent.data) : 0;
    struct stream opening = {0}, clear[DIRECTIONS] = {0};
    struct talk outside = *talk, inside = *talk;

    inside.encrypted = true;
    if (!start || !decode_tls(&inside, (struct cursor){start, sent.left - before}, clear))
        return decode_clear(talk);
    stream_add(&opening, cursor_first(sent, before), talk->flow->time);
    outside.sides[SENT] = &opening;
    inside.sides[SENT] = &clear[SENT];
    inside.sides[RECEIVED] = &clear[RECEIVED];

    enum application application = before ? decode_clear(&outside) : APPLICATION_TLS;

    inside.tunnelled = application == APPLICATION_HTTP;
    decode_clear(&inside);
    stream_free(&opening);
    stream_free(&clear[SENT]);
    stream_free(&clear[RECEIVED]);
    return application;
}

static void decode_flow(struct decoding *decoding, struct contacts *contacts, struct beacons *beacons,
                        const struct flow *flow)
{
    struct contact *contact =
        contacts_take_flow(contacts, flow, talk_guest_time(decoding->evidence, flow->time));
    struct talk talk = {.decoding = decoding,
                        .flow = flow,
                        .contact = contact,
                        .name = dns_name_at(decoding, flow->address, flow->time),
                        .sides = {&flow->sides[SENT].stream, &flow->sides[RECEIVED].stream}};
    enum application application = APPLICATION_UNKNOWN;

    if (flow->protocol == IPPROTO_TCP)
        application = decode_ftp_data(&talk) ? APPLICATION_FTP_DATA : decode_stream(&talk);
    else if (flow->protocol == IPPROTO_UDP && decode_dns_datagrams(&talk))
        application = APPLICATION_DNS;
    else if (flow->protocol == IPPROTO_UDP)
        offer_for_scanning(&talk);
    beacons_take(beacons, &talk);
    contact->name = contact->name ? contact->name : talk.name;
    contact->service = contact->service ? contact->service : application_name(application);
}

static void take_journal_line(void *context, json_object *line)
{
    struct decoding *decoding = context;

    if (json_text_is(line, "event", "tls"))
        tls_note_session(decoding, line);
    else if (json_text_is(line, "event", "made_up"))
        contents_mark_made_up(decoding->contents, json_text(line, "sha256"));
}

/* Returns how many flows have a gap. A run that started no guest has no capture. */
static size_t decode_capture(struct decoding *decoding, struct contacts *contacts, struct flows *flows,
                             struct beacons *beacons, json_object *truncated)
{
    const struct evidence *evidence = decoding->evidence;
    struct error error = {.message = "it is empty"};
    size_t gaps = 0;

    if (evidence->capture.left ? !flows_read(evidence->capture, flows, &error)
                               : json_member(evidence->record, "snapshot") != NULL) {
        error_prefix(&error, "capture.pcap is damaged");
        json_append(truncated, json_bytes(error.message, strlen(error.message)));
    }
    for (size_t i = 0; i < flows->count; i++) {
        decode_flow(decoding, contacts, beacons, flows->items[i]);
        gaps += flows->items[i]->sides[SENT].has_gap || flows->items[i]->sides[RECEIVED].has_gap;
    }
    /* A connection that never left the guest, as one over IPv6, has a name all the same. */
    for (size_t i = 0; i < contacts->count; i++)
        if (!contacts->items[i]->flows)
            contacts->items[i]->name = dns_name_at(decoding, contacts->items[i]->address, INT64_MAX);
    return gaps;
}

json_object *network_describe(const struct evidence *evidence, const struct processes *processes,
                              struct contacts *contacts, struct contents *contents, json_object *truncated)
{
    struct decoding decoding = {
        .evidence = evidence,
        .processes = processes,
        .contents = contents,
        .simulated = json_text_is(json_member(evidence->record, "options"), "net", "simulated"),
        .names = json_object_new_object(),
        .sessions = json_object_new_object(),
        .ftp_files = json_object_new_object(),
        .body_room = 2 * LIMIT_TRANSFERS_BYTES};
    json_object *section = json_object_new_object();
    struct flows flows = {0};
    struct beacons beacons = {0};

    for (enum talk_list list = 0; list < LISTS; list++)
        decoding.lists[list] = table_make(lists[list].limit);
    table_note_omitted(truncated, events_read(evidence->journal, take_journal_line, &decoding),
                       "damaged lines in simulated.jsonl");
    table_note_omitted(truncated, decode_capture(&decoding, contacts, &flows, &beacons, truncated),
                       "connections decoded only up to a gap in the capture");
    table_note_omitted(truncated, connections_describe(contacts, processes, decoding.simulated, section),
                       "connections not listed");
    json_set(section, "beacons", beacons_finish(&beacons, processes));
    json_set(section, "listening", json_object_get(contacts->listening.rows));
    table_note_omitted(truncated, contacts->listening.omitted, "listening ports not listed");
    table_note_omitted(truncated, decoding.requests_omitted,
                       "connections with more requests than were decoded");
    table_note_omitted(truncated, decoding.streams_missing, "clear texts that streams/ lacks");
    for (enum talk_list list = 0; list < LISTS; list++) {
        json_set(section, lists[list].key, json_object_get(decoding.lists[list].rows));
        table_note_omitted(truncated, decoding.lists[list].omitted, lists[list].omission);
        table_free(&decoding.lists[list]);
    }
    flows_free(&flows);
    json_object_put(decoding.ftp_files);
    json_object_put(decoding.sessions);
    json_object_put(decoding.names);
    return section;
}
