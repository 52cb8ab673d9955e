#include "capture/internet/server/dispatch.h"

#include <string.h>

#include "capture/internet/services/services.h"
#include "capture/internet/tls.h"
#include "common/clock.h"

/* A slow client may take seconds between connecting and speaking, so one counts as waiting when its guest is
 * idle. These are for a guest that never is. */
#define BUSY_ANSWER SECOND
#define BUSY_GREETING (3 * SECOND)
#define BUSY_GUESS (15 * SECOND)
#define FRESH_REPORT (50 * MILLISECOND) /* a report that comes sooner may be older than the last bytes */
#define IDLE_GUESS (500 * MILLISECOND)  /* these two: by the guest's clock */
#define IDLE_SINK (2500 * MILLISECOND)

#define SMTP_GREETING "220 %s ESMTP ready\r\n"

static const struct custom {
    uint16_t port;
    const char *greeting; /* the host's name fills its %s; NULL where the client speaks first */
} customs[] = {{21, "220 %s FTP server ready\r\n"},
               {990, "220 %s FTP server ready\r\n"},
               {22, "SSH-2.0-" SSH_SOFTWARE "\r\n"},
               {23, "%s " TELNET_LOGIN},
               {2323, "%s " TELNET_LOGIN},
               {25, SMTP_GREETING},
               {465, SMTP_GREETING},
               {587, SMTP_GREETING},
               {2525, SMTP_GREETING},
               {110, "+OK %s POP3 ready\r\n"},
               {143, "* OK %s IMAP4rev1 ready\r\n"},
               {53, NULL},
               {80, NULL},
               {443, NULL},
               {853, NULL},
               {6379, NULL},
               {6667, NULL},
               {6697, NULL},
               {8080, NULL},
               {8443, NULL}};

static const struct service {
    void (*serve)(struct session *session);
    void (*attend)(struct session *session); /* when the client waits */
    bool hangs_up;                           /* on a client that waits for more than it will ever say */
} services[APPLICATIONS] = {[APPLICATION_UNDECIDED] = {.hangs_up = true},
                            [APPLICATION_UNKNOWN] = {.hangs_up = true},
                            [APPLICATION_TLS] = {.hangs_up = true},
                            [APPLICATION_HTTP] = {.serve = serve_http},
                            [APPLICATION_HTTP2] = {.serve = serve_http2},
                            [APPLICATION_WEBSOCKET] = {.serve = serve_websocket},
                            [APPLICATION_DNS] = {.serve = serve_dns},
                            [APPLICATION_SMTP] = {.serve = serve_smtp},
                            [APPLICATION_FTP] = {.serve = serve_ftp},
                            [APPLICATION_IRC] = {.serve = serve_irc},
                            [APPLICATION_TELNET] = {.serve = serve_telnet},
                            [APPLICATION_SSH] = {serve_ssh, ssh_attend, true},
                            [APPLICATION_REDIS] = {.serve = serve_redis, .hangs_up = true},
                            [APPLICATION_STRATUM] = {.serve = serve_stratum, .hangs_up = true}};

static const struct service scripted = {.attend = scripted_attend};

static const struct service *service_of(const struct session *session)
{
    return scripted_owns(session) ? &scripted : &services[session->application];
}

struct session *session_begin(struct internet *internet, struct address_text address, uint16_t port,
                              uint16_t source_port, int64_t now)
{
    struct session *session = xcalloc(1, sizeof *session);

    *session = (struct session){.internet = internet,
                                .address = address,
                                .port = port,
                                .source_port = source_port,
                                .fd = -1,
                                .last_active = now};
    internet->sessions[internet->session_count++] = session;
    ftp_claim(session);
    scripted_claim(session);
    return session;
}

void session_end(struct session *session)
{
    struct internet *internet = session->internet;

    for (size_t i = 0; i < internet->session_count; i++)
        if (internet->sessions[i] == session)
            internet->sessions[i] = internet->sessions[--internet->session_count];
    ftp_release(session);
    tls_end(session);
    session_start_over(session);
    close_fd(&session->fd);
    buffer_free(&session->input);
    buffer_free(&session->output);
    free(session);
}

static const struct custom *custom_of(const struct session *session)
{
    for (const struct custom *custom = customs; custom < customs + COUNT_OF(customs); custom++)
        if (custom->port == session->port)
            return custom;
    return NULL;
}

static bool was_asked_to_log_in(const struct session *session)
{
    const struct custom *custom = custom_of(session);

    return custom ? session->greetings && custom->greeting && strstr(custom->greeting, TELNET_LOGIN)
                  : session->greetings == 2;
}

static void recognise(struct session *session)
{
    session->application = application_recognise(buffer_cursor(&session->input), session->port);
    if (scripted_owns(session))
        return;
    if (session->application == APPLICATION_UNKNOWN && was_asked_to_log_in(session))
        session->application = APPLICATION_TELNET;
    if (session->application == APPLICATION_TELNET && !was_asked_to_log_in(session))
        session_say(session, "%s " TELNET_LOGIN, session_host(session));
    /* A script may send its whole side at once, without waiting to be greeted. */
    if (!session->greetings &&
        (session->application == APPLICATION_SMTP || session->application == APPLICATION_FTP)) {
        session_say(session, "220 %s ready\r\n", session_host(session));
        session->greetings = 1;
    }
}

void session_hear(struct session *session, struct cursor bytes, int64_t now)
{
    session->last_active = now;
    session->idle_since = 0;
    if (!session->tls)
        buffer_add(&session->input, bytes.data, bytes.left);
    else if (!tls_hear(session, bytes))
        session_close(session);
    if (session->application == APPLICATION_UNDECIDED)
        recognise(session);
    if (session->application == APPLICATION_TLS && !session->tls) {
        session->application = APPLICATION_UNDECIDED;
        if (!tls_begin(session))
            session_close(session);
        recognise(session);
    }

    const struct service *service = service_of(session);

    if (service->serve && !session->closing)
        service->serve(session);
    else if (service != &scripted && session->application != APPLICATION_UNDECIDED)
        buffer_clear(&session->input);
    if (session->input.length > LIMIT_SESSION_INPUT_BYTES)
        buffer_drop(&session->input,
                    session->input.length - (service == &scripted ? LIMIT_SESSION_INPUT_BYTES : 0));
}

/*
 * Silence has no bytes to go by, so here the port is a hint. With none, the greeting is one that both mail
 * and FTP clients take, and a client that still waits is asked to log in.
 */
static int64_t greet_if_due(struct session *session, int64_t guest_time, int64_t silence)
{
    const struct custom *custom = custom_of(session);
    const char *greeting = custom               ? custom->greeting
                           : session->greetings ? "%s " TELNET_LOGIN
                                                : SMTP_GREETING;
    int64_t due = session->idle_since ? session->idle_since + (custom ? 0 : IDLE_GUESS) : INT64_MAX;

    if (!greeting || session->greetings >= (custom ? 1 : 2) || session->input.length ||
        tls_is_shaking_hands(session))
        return INT64_MAX;
    if (guest_time < due && silence < (custom ? BUSY_GREETING : BUSY_GUESS))
        return due;

    const char *slot = strchrnul(greeting, '%');

    session_say(session, "%.*s%s%s", (int)(slot - greeting), greeting, *slot ? session_host(session) : "",
                *slot ? slot + 2 : "");
    session->greetings++;
    session->idle_since = 0;
    session->last_active += silence;
    return 0;
}

/* A client that waits for an answer which no service has would otherwise hold the run up to its limit. */
int64_t session_attend(struct session *session, const struct internet_idleness *idleness, int64_t now)
{
    int64_t silence = now - session->last_active, guest_time = idleness ? idleness->guest_time : 0;

    if (!session->idle_since && idleness && (idleness->asks || silence >= FRESH_REPORT))
        session->idle_since = guest_time;

    const struct service *service = service_of(session);

    if (service->attend && !session->closing && (session->idle_since || silence >= BUSY_ANSWER))
        service->attend(session);

    int64_t due = session->application == APPLICATION_UNDECIDED && service != &scripted && !session->closing
                      ? greet_if_due(session, guest_time, silence)
                      : INT64_MAX;

    if (!service->hangs_up || !session->idle_since)
        return due;
    if (guest_time >= session->idle_since + IDLE_SINK)
        session_close(session);
    return due < session->idle_since + IDLE_SINK ? due : session->idle_since + IDLE_SINK;
}

bool internet_prepare(struct internet *internet, struct cursor keys, json_object *rules, struct cursor bodies,
                      struct error *error)
{
    internet->rules = rules;
    internet->bodies = bodies;
    internet->names = json_object_new_object();
    internet->playbacks = json_object_new_object();
    internet->date = clock_read(CLOCK_REALTIME);
    return authority_load(keys, &internet->authority, error) && tls_prepare(internet, error);
}

/* What was a stand-in then is one now. */
void internet_replay(struct internet *internet, struct cursor files)
{
    replay_load(&internet->replay, files);
    for (size_t i = 0; i < internet->replay.made_up.count && i < LIMIT_MARKED_STAND_INS / 2; i++)
        journal_note_made_up_hash(&internet->journal, internet->replay.made_up.items[i]);
}

void internet_end_sessions(struct internet *internet)
{
    for (size_t i = internet->session_count; i-- > 0;)
        session_end(internet->sessions[i]);
}

void internet_free(struct internet *internet)
{
    internet_end_sessions(internet);
    ssh_release_keys(internet);
    replay_free(&internet->replay);
    json_object_put(internet->playbacks);
    SSL_CTX_free(internet->tls);
    authority_free(&internet->authority);
    journal_free(&internet->journal);
    json_object_put(internet->names);
    json_object_put(internet->rules);
}
