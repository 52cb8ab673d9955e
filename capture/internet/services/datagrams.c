/* What is answered over UDP. Anything else is left to the capture. */
#include <endian.h>
#include <string.h>

#include "capture/decode/quic.h"
#include "capture/internet/script/matching.h"
#include "capture/internet/services/services.h"
#include "common/clock.h"

#define DNS_DATAGRAM_BYTES 512
#define SECONDS_FROM_1900 2208988800U
#define NTP_VERSION 0x38U
#define NTP_SERVER 4U

/* RFC 5905, section 7.3. */
struct ntp {
    uint8_t kind, stratum, poll, precision;
    uint32_t delay, dispersion, reference;
    uint64_t set, asked, received, sent;
};

struct sender {
    void (*send)(void *context, struct cursor bytes);
    void *context;
};

static void tell_time(const struct internet *internet, struct cursor request, struct buffer *response)
{
    uint64_t now = (uint64_t)(internet->date / SECOND + SECONDS_FROM_1900) << 32 |
                   ((uint64_t)(internet->date % SECOND) << 32) / SECOND;
    struct ntp asked = {0};

    cursor_copy(&request, &asked, sizeof asked);
    buffer_add(response,
               &(struct ntp){(uint8_t)((asked.kind & NTP_VERSION) | NTP_SERVER), 2, asked.poll, (uint8_t)-23,
                             htobe32(700), htobe32(1200), address_of(INTERNET_OWN_ADDRESS).s_addr,
                             htobe64(now - (UINT64_C(64) << 32)), asked.sent, htobe64(now), htobe64(now)},
               sizeof asked);
}

static void send_chosen(void *context, struct cursor bytes, bool is_text)
{
    const struct sender *sender = context;

    (void)is_text;
    sender->send(sender->context, bytes);
}

static bool follow_rules(struct internet *internet, const struct packet *packet, struct sender *sender)
{
    const char *const hosts[] = {json_text(internet->names, packet->destination), packet->destination};

    for (size_t i = !*hosts[0]; i < COUNT_OF(hosts); i++) {
        struct resource place = {
            .scheme = "udp", .host = hosts[i], .port = packet->destination_port, .path = ""};

        if (script_covers(internet->rules, &place)) {
            scripted_answer(internet, place, &packet->payload, send_chosen, sender);
            return true;
        }
    }
    return false;
}

static void follow_replay(struct internet *internet, const struct packet *packet, const struct sender *sender)
{
    if (!internet->replay.dialogue_count)
        return;

    char *key = xasprintf("%s %u %u", packet->destination, packet->destination_port, packet->source_port);
    json_object *place = json_member(internet->playbacks, key);
    struct playback playback = {
        place ? &internet->replay.dialogues[json_int(place, "dialogue")]
              : replay_dialogue(&internet->replay, "udp", packet->destination, packet->destination_port),
        (size_t)json_int(place, "next")};

    if (playback.dialogue &&
        (place || json_object_object_length(internet->playbacks) < LIMIT_REPORT_CONNECTIONS)) {
        playback_turn(&playback, true, sender->send, sender->context);
        place = json_set_object(internet->playbacks, key);
        json_set_int(place, "dialogue", playback.dialogue - internet->replay.dialogues);
        json_set_int(place, "next", (int64_t)playback.next);
    }
    free(key);
}

void datagram_answer(struct internet *internet, const struct packet *packet,
                     void (*send)(void *context, struct cursor bytes), void *context)
{
    struct sender sender = {send, context};
    struct buffer response = {0};

    if (follow_rules(internet, packet, &sender))
        return;
    if (application_is_ntp(packet->payload, packet->destination_port))
        tell_time(internet, packet->payload, &response);
    else if (!dns_respond(internet, packet->payload, DNS_DATAGRAM_BYTES, &response) &&
             !quic_write_refusal(packet->payload, &response))
        follow_replay(internet, packet, &sender);
    if (response.length)
        send(context, buffer_cursor(&response));
    buffer_free(&response);
}
