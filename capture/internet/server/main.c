/* The simulated internet's role: moves bytes between the run's sockets and the services, in a jail. */
#include <errno.h>
#include <netinet/udp.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

#include "capture/decode/packets.h"
#include "capture/internet/role.h"
#include "capture/internet/server/dispatch.h"
#include "capture/internet/services/services.h"
#include "common/clock.h"
#include "common/guest.h"
#include "common/jail/jail.h"
#include "common/run_folder.h"

#define LISTENER_FD (ROLE_FIRST_FD + INTERNET_LISTENER)
#define DATAGRAMS_FD (ROLE_FIRST_FD + INTERNET_DATAGRAMS)
#define DNS_DATAGRAM_BYTES 512
#define ATTEND_MILLISECONDS 250
#define BURST 32 /* connections or datagrams that are taken before the rest get their turn */

enum {
    POLL_CONTROL,
    POLL_LISTENER,
    POLL_DATAGRAMS,
    POLL_SESSIONS
};

/* The kernel adds the IP header, with the source that it is told. A checksum of 0 means that there is none.
 */
static void send_datagram(const struct packet *request, const struct buffer *payload)
{
    struct udphdr header = {.uh_sport = htons(request->destination_port),
                            .uh_dport = htons(request->source_port),
                            .uh_ulen = htons((uint16_t)(sizeof header + payload->length))};
    struct sockaddr_in guest = {.sin_family = AF_INET, .sin_addr = address_of(GUEST_ADDRESS)};
    struct in_pktinfo source = {.ipi_spec_dst = address_of(request->destination)};
    union {
        struct cmsghdr header;
        char space[CMSG_SPACE(sizeof source)];
    } control = {.space = {0}};
    struct iovec parts[] = {{&header, sizeof header}, {payload->data, payload->length}};

    control.header = (struct cmsghdr){CMSG_LEN(sizeof source), IPPROTO_IP, IP_PKTINFO};
    memcpy(control.space + CMSG_LEN(0), &source, sizeof source);
    sendmsg(DATAGRAMS_FD, &(struct msghdr){&guest, sizeof guest, parts, 2, &control, sizeof control, 0}, 0);
}

/* What is not DNS goes unanswered; the capture has it. Returns whether there were any. */
static bool hear_datagrams(struct internet *internet)
{
    uint8_t bytes[UINT16_MAX];
    struct buffer response = {0};
    struct packet packet;
    int taken = 0;

    for (ssize_t count; taken < BURST && (count = read(DATAGRAMS_FD, bytes, sizeof bytes)) > 0; taken++) {
        buffer_clear(&response);
        if (packet_decode_bare((struct cursor){bytes, (size_t)count}, &packet) &&
            dns_respond(internet, packet.payload, DNS_DATAGRAM_BYTES, &response))
            send_datagram(&packet, &response);
    }
    buffer_free(&response);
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

static void accept_connections(struct internet *internet)
{
    for (int i = 0; i < BURST; i++) {
        struct sockaddr_in from = {0}, to = {0};
        int fd = accept4(LISTENER_FD, (struct sockaddr *)&from, &(socklen_t){sizeof from}, SOCK_NONBLOCK);

        if (fd < 0)
            return;
        getsockname(fd, (struct sockaddr *)&to, &(socklen_t){sizeof to});
        if (internet->session_count == LIMIT_SESSIONS)
            make_room(internet);
        session_begin(internet, to, ntohs(from.sin_port), clock_steady())->fd = fd;
    }
}

/* Returns whether there were bytes. */
static bool read_from(struct session *session)
{
    uint8_t bytes[16 * KIB];
    ssize_t count = read(session->fd, bytes, sizeof bytes);

    if (count > 0)
        session_hear(session, (struct cursor){bytes, (size_t)count}, clock_steady());
    else if (count == 0 || errno != EAGAIN)
        session_close(session);
    return count > 0;
}

/* Returns false when the session is over. */
static bool write_to(struct session *session)
{
    struct buffer *output = &session->output;
    ssize_t count = output->length ? send(session->fd, output->data + session->output_sent,
                                          output->length - session->output_sent, MSG_NOSIGNAL)
                                   : 0;

    if (count < 0)
        return errno == EAGAIN;
    session->output_sent += (size_t)count;
    if (session->output_sent < output->length)
        return true;
    buffer_free(output);
    session->output_sent = 0;
    return !session->closing;
}

static void pass_on(uint32_t type, struct buffer *text)
{
    jail_tell_stream(type, text->data, text->length);
    buffer_clear(text);
}

static void pass_on_journal(struct journal *journal)
{
    pass_on(INTERNET_KEYS, &journal->keys);
    pass_on(INTERNET_JOURNAL, &journal->lines);
}

static void wait_for_work(const struct internet *internet, struct pollfd *fds)
{
    fds[POLL_CONTROL] = (struct pollfd){ROLE_CONTROL_FD, POLLIN, 0};
    fds[POLL_LISTENER] = (struct pollfd){LISTENER_FD, POLLIN, 0};
    fds[POLL_DATAGRAMS] = (struct pollfd){DATAGRAMS_FD, POLLIN, 0};
    for (size_t i = 0; i < internet->session_count; i++) {
        const struct session *session = internet->sessions[i];

        fds[POLL_SESSIONS + i] =
            (struct pollfd){session->fd, session->output.length || session->closing ? POLLOUT : POLLIN, 0};
    }
    poll(fds, POLL_SESSIONS + internet->session_count, internet->session_count ? ATTEND_MILLISECONDS : -1);
}

/* Returns the guest time at which it has more to do, which is 0 if it has just done something. */
static int64_t serve_session(struct session *session, const struct internet_idleness *idleness)
{
    bool heard = !session->output.length && !session->closing && read_from(session);

    if (session->output.length)
        session->last_active = clock_steady();

    int64_t due = session_attend(session, heard ? NULL : idleness, clock_steady());
    size_t unsent = session->output.length - session->output_sent;
    bool goes_on = write_to(session);

    if (heard || !goes_on || unsent != session->output.length - session->output_sent)
        due = 0;
    if (!goes_on)
        session_end(session);
    return due;
}

/*
 * Connections are accepted first, so that FTP's data connection is there for the command that follows it.
 * `*stirred` says that something was sent since the guest last asked, which may not have reached it.
 */
static bool take_turn(struct internet *internet, struct message *message, bool *stirred)
{
    struct pollfd fds[POLL_SESSIONS + LIMIT_SESSIONS];
    struct internet_idleness idleness = {0};
    int64_t silent_until = INT64_MAX;

    wait_for_work(internet, fds);
    if (fds[POLL_CONTROL].revents && (!message_receive(ROLE_CONTROL_FD, message, false, 0) ||
                                      !message_unpack(message, &idleness, sizeof idleness)))
        return false;
    *stirred |= hear_datagrams(internet);
    accept_connections(internet);
    for (size_t i = internet->session_count; i-- > 0;) {
        bool idle = idleness.guest_time && !(idleness.asks && *stirred);
        int64_t due = serve_session(internet->sessions[i], idle ? &idleness : NULL);

        *stirred |= !due;
        silent_until = due < silent_until ? due : silent_until;
    }
    pass_on_journal(&internet->journal);
    if (idleness.asks) {
        jail_tell(INTERNET_SILENT, *stirred ? &(int64_t){0} : &silent_until, sizeof silent_until);
        *stirred = false;
    }
    return true;
}

/* The machine has ended, so what the sockets hold is all that there will be. */
static void finish(struct internet *internet)
{
    for (size_t i = 0; i < internet->session_count; i++)
        while (internet->sessions[i]->tls && read_from(internet->sessions[i]))
            buffer_clear(&internet->sessions[i]->output);
    internet_end_sessions(internet);
    pass_on_journal(&internet->journal);
    jail_tell(MESSAGE_DONE, &(struct internet_totals){internet->journal.omitted},
              sizeof(struct internet_totals));
}

static void keep_stream(struct cursor clear_text)
{
    jail_tell_content(RUN_STREAMS, clear_text.data, clear_text.left);
}

static bool load(struct internet *internet, struct error *error)
{
    struct cursor keys, rules, bodies;

    if (!map_file(ROLE_FIRST_FD + INTERNET_AUTHORITY, &keys, error) ||
        !map_file(ROLE_FIRST_FD + INTERNET_RESPONSES, &rules, error) ||
        !map_file(ROLE_FIRST_FD + INTERNET_BODIES, &bodies, error))
        return false;

    json_object *responses = json_parse_object(rules.data, rules.left);
    bool ok =
        internet_prepare(internet, keys, json_object_get(json_member(responses, "rules")), bodies, error);

    json_object_put(responses);
    close_range(ROLE_FIRST_FD + INTERNET_AUTHORITY, ROLE_FIRST_FD + INTERNET_BODIES, 0);
    return ok;
}

int main(void)
{
    static struct message message;
    struct internet internet = {.journal.keep = keep_stream};
    struct error error;

    if (!load(&internet, &error) || !jail_close(ROLE_INTERNET, &error))
        return jail_fail(&error);
    for (bool stirred = false; take_turn(&internet, &message, &stirred);)
        continue;
    finish(&internet);
    return EXIT_SUCCESS;
}
