#include "reports/network/network.h"

#include <string.h>

#include "capture/decode/tls.h"
#include "common/limits.h"
#include "reports/network/talk.h"

static void (*const decoders[APPLICATIONS])(const struct talk *) = {
    [APPLICATION_HTTP] = decode_http,      [APPLICATION_DNS] = decode_dns,
    [APPLICATION_SMTP] = decode_smtp,      [APPLICATION_FTP] = decode_ftp,
    [APPLICATION_IRC] = decode_irc,        [APPLICATION_HTTP2] = decode_http,
    [APPLICATION_SSH] = decode_ssh,        [APPLICATION_REDIS] = decode_redis,
    [APPLICATION_STRATUM] = decode_stratum};

static void offer_for_scanning(const struct talk *talk)
{
    char *name = xasprintf("%s port %u", talk_host(talk), talk->flow->port);

    contents_take_body(talk->model, name, stream_whole(talk->sides[SENT]));
    if (!text_is(talk->model->record.net, "simulated") || talk->model->network.replay)
        contents_take_body(talk->model, name, stream_whole(talk->sides[RECEIVED]));
    free(name);
}

static enum application decode_clear(const struct talk *talk)
{
    enum application application = application_recognise(stream_whole(talk->sides[SENT]), talk->flow->port);
    struct cursor greeting = cursor_first(stream_whole(talk->sides[RECEIVED]), LIMIT_REPORT_PAYLOAD_BYTES);

    if (application != APPLICATION_HTTP && application != APPLICATION_HTTP2 &&
        application != APPLICATION_DNS && application != APPLICATION_TLS)
        offer_for_scanning(talk);
    if (application != APPLICATION_DNS && application != APPLICATION_TLS)
        leaks_search(talk, application > APPLICATION_UNKNOWN ? application_name(application) : "tcp",
                     stream_whole(talk->sides[SENT]));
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
    alerts_add_clear_text(&inside);
    stream_free(&opening);
    stream_free(&clear[SENT]);
    stream_free(&clear[RECEIVED]);
    return application;
}

static enum application decode_datagrams(const struct talk *talk)
{
    const struct stream *sent = talk->sides[SENT];

    if (decode_dns_datagrams(talk))
        return APPLICATION_DNS;
    if (decode_quic(talk))
        return APPLICATION_QUIC;
    offer_for_scanning(talk);
    return sent->parts && application_is_ntp(stream_part(sent, 0), talk->flow->port) ? APPLICATION_NTP
                                                                                     : APPLICATION_UNKNOWN;
}

static void decode_flow(struct decoding *decoding, struct contacts *contacts, const struct flow *flow)
{
    struct contact *contact =
        contacts_take_flow(contacts, decoding->model, flow, talk_guest_time(decoding->model, flow->time));
    struct talk talk = {.decoding = decoding,
                        .model = decoding->model,
                        .arena = decoding->model->arena,
                        .flow = flow,
                        .contact = contact,
                        .name = dns_name_at(decoding, flow->address, flow->time),
                        .sides = {&flow->sides[SENT].stream, &flow->sides[RECEIVED].stream}};
    enum application application = APPLICATION_UNKNOWN;

    contact->is_routine = talk_is_routine(&talk, talk.name);
    if (contact->is_routine)
        return;
    if (flow->protocol == IPPROTO_TCP)
        application = decode_ftp_data(&talk) ? APPLICATION_FTP_DATA : decode_stream(&talk);
    else if (flow->protocol == IPPROTO_UDP)
        application = decode_datagrams(&talk);
    if (application == APPLICATION_FTP_DATA ||
        (flow->protocol != IPPROTO_TCP && application != APPLICATION_DNS))
        leaks_search(&talk, flow->protocol == IPPROTO_TCP ? "ftp" : contact->row.at.proto,
                     stream_whole(talk.sides[SENT]));
    contact->is_routine = application == APPLICATION_DNS && contact->row.at.process->duty == DUTY_MANAGER;
    beacons_take(&talk);
    contact->row.name = contact->row.name ?: talk.name;
    contact->row.service = contact->row.service ?: application_name(application);
}

static void read_journal(struct decoding *decoding)
{
    size_t damaged = 0;

    for (struct cursor rest = decoding->model->evidence->journal; rest.left;) {
        struct cursor text = cursor_trim(cursor_take_line(&rest));
        json_object *line = text.left <= MIB ? json_parse_object(text.data, text.left) : NULL;

        if (json_text_is(line, "event", "tls"))
            tls_note_session(decoding, line);
        else if (json_text_is(line, "event", "ssh"))
            logins_note_session(decoding, line);
        else if (json_text_is(line, "event", "replay"))
            decoding->model->network.replay =
                NEW(decoding->model->arena, struct replayed, record_amount(line, "answered"),
                    record_amount(line, "missed"), record_amount(line, "sealed"));
        else if (json_text_is(line, "event", "made_up"))
            contents_mark_made_up(decoding->model, json_text(line, "sha256"));
        else if (json_text_is(line, "event", "package"))
            package_add_dependency(decoding->model, (struct dependency){arena_text(decoding->model->arena,
                                                                                   json_text(line, "name")),
                                                                        "", "stand-in"});
        damaged += text.left && !*json_text(line, "event");
        json_object_put(line);
    }
    model_note_omitted(decoding->model, damaged, "damaged lines in simulated.jsonl");
}

/* A run that started no guest has no capture. */
static void decode_capture(struct decoding *decoding, struct contacts *contacts, struct flows *flows)
{
    struct model *model = decoding->model;
    struct error error = {.message = "it is empty"};
    size_t gaps = 0;

    if (model->evidence->capture.left ? !flows_read(model->evidence->capture, flows, &error)
                                      : model->record.had_guest) {
        error_prefix(&error, "capture.pcap is damaged");
        list_add(model->arena, &model->truncated, arena_bytes(model->arena, error.message));
    }
    for (size_t i = 0; i < flows->count; i++) {
        const struct flow *flow = flows->items[i];

        if (analyst_made_flow(&model->analyst, flow->protocol, flow->address, flow->port, flow->source_port))
            continue;
        decode_flow(decoding, contacts, flow);
        gaps += flow->sides[SENT].has_gap || flow->sides[RECEIVED].has_gap;
    }
    /* A connection that never left the guest has a name all the same. */
    FOR_EACH (struct contact, contact, contacts->table.rows)
        if (!contact->flows) {
            contact->row.name = dns_name_at(decoding, contact->row.at.dst, INT64_MAX);
            contact->is_routine = talk_is_routine(&(struct talk){.contact = contact}, contact->row.name);
        }
    model_note_omitted(model, gaps, "connections decoded only up to a gap in the capture");
}

void network_decode(struct model *model, struct contacts *contacts)
{
    const struct traffic *network = &model->network;
    struct decoding decoding = {.model = model};
    struct flows flows = {0};

    read_journal(&decoding);
    leaks_begin(&decoding);
    decode_capture(&decoding, contacts, &flows);
    leaks_finish(&decoding);
    connections_list(contacts, model);
    beacons_finish(&decoding);
    alerts_finish(&decoding);
    flows_free(&flows);
    model_note_omitted(model, network->listening.omitted, "listening ports not listed");
    model_note_omitted(model, decoding.requests_omitted, "connections with more requests than were decoded");
    model_note_omitted(model, decoding.streams_missing, "clear texts that streams/ lacks");
    model_note_omitted(model, network->dns.omitted, "DNS queries not listed");
    model_note_omitted(model, network->http.omitted, "HTTP requests not listed");
    model_note_omitted(model, network->tls.omitted, "TLS sessions not listed");
    model_note_omitted(model, network->mail.omitted, "mails not listed");
    model_note_omitted(model, network->irc.omitted, "IRC sessions not listed");
    model_note_omitted(model, network->ftp.omitted, "FTP sessions not listed");
    model_note_omitted(model, network->websockets.omitted, "WebSockets not listed");
    model_note_omitted(model, decoding.messages_omitted, "WebSocket messages not listed");
    model_note_omitted(model, network->logins.omitted, "logins not listed");
}
