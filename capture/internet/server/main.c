/* The simulated internet's role: moves bytes between the run's sockets and the services, in a jail. */
#include <errno.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

#include "capture/internet/role.h"
#include "capture/internet/server/dispatch.h"
#include "capture/internet/server/sockets.h"
#include "common/clock.h"
#include "common/jail/jail.h"
#include "common/run_folder.h"

#define ATTEND_MILLISECONDS 250
#define LATEST_DATE (UINT64_C(9000000000) * SECOND) /* a guest can say anything */
#define DATE_MILLISECONDS 50 /* for which a request waits to be dated, if the guest may have skipped time */

/* The sockets lie between these, in the order of role.h. */
enum {
    POLL_CONTROL,
    POLL_SESSIONS = 1 + INTERNET_AUTHORITY
};

struct serving {
    struct internet internet;
    struct message message;
    bool stirred;          /* something was sent since the guest last asked, which may not have reached it */
    bool may_have_skipped; /* since it last gave its date */
    int64_t date_offset;   /* from clock_steady */
};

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

/* Returns whether there is any. */
static bool wait_for_work(const struct internet *internet, struct pollfd *fds)
{
    fds[POLL_CONTROL] = (struct pollfd){ROLE_CONTROL_FD, POLLIN, 0};
    for (int i = 0; i < INTERNET_AUTHORITY; i++)
        fds[1 + i] = (struct pollfd){ROLE_FIRST_FD + i, POLLIN, 0};
    for (size_t i = 0; i < internet->session_count; i++) {
        const struct session *session = internet->sessions[i];

        fds[POLL_SESSIONS + i] =
            (struct pollfd){session->fd, session->output.length || session->closing ? POLLOUT : POLLIN, 0};
    }
    return poll(fds, POLL_SESSIONS + internet->session_count,
                internet->session_count ? ATTEND_MILLISECONDS : -1) > 0;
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

/* Returns false if the supervisor has said to stop. */
static bool hear_supervisor(struct serving *serving, struct internet_idleness *idleness)
{
    int64_t date;

    if (!message_receive(ROLE_CONTROL_FD, &serving->message, false, 0))
        return false;
    if (serving->message.type != INTERNET_DATE)
        return message_unpack(&serving->message, idleness, sizeof *idleness);
    if (message_unpack(&serving->message, &date, sizeof date))
        serving->date_offset = (int64_t)((uint64_t)date % LATEST_DATE) - clock_steady();
    serving->may_have_skipped = false;
    return true;
}

/* Connections are accepted first, so that FTP's data connection is there for the command that follows it. */
static bool take_turn(struct serving *serving)
{
    struct internet *internet = &serving->internet;
    struct pollfd fds[POLL_SESSIONS + LIMIT_SESSIONS];
    struct internet_idleness idleness = {0};
    int64_t silent_until = INT64_MAX;

    if (wait_for_work(internet, fds) && serving->may_have_skipped) {
        poll(&fds[POLL_CONTROL], 1, DATE_MILLISECONDS);
        serving->may_have_skipped = false;
    }
    if (fds[POLL_CONTROL].revents && !hear_supervisor(serving, &idleness))
        return false;
    internet->date = clock_steady() + serving->date_offset;
    serving->stirred |= sockets_hear_datagrams(internet, ROLE_FIRST_FD + INTERNET_DATAGRAMS);
    serving->stirred |= sockets_hear_datagrams(internet, ROLE_FIRST_FD + INTERNET_DATAGRAMS6);
    sockets_accept(internet, ROLE_FIRST_FD + INTERNET_LISTENER);
    sockets_accept(internet, ROLE_FIRST_FD + INTERNET_LISTENER6);
    for (size_t i = internet->session_count; i-- > 0;) {
        bool idle = idleness.guest_time && !(idleness.asks && serving->stirred);
        int64_t due = serve_session(internet->sessions[i], idle ? &idleness : NULL);

        serving->stirred |= !due;
        silent_until = due < silent_until ? due : silent_until;
    }
    pass_on_journal(&internet->journal);
    if (idleness.asks) {
        jail_tell(INTERNET_SILENT, serving->stirred ? &(int64_t){0} : &silent_until, sizeof silent_until);
        serving->may_have_skipped = !serving->stirred;
        serving->stirred = false;
    }
    return true;
}

static void note_replay(struct internet *internet)
{
    json_object *line = json_object_new_object();

    json_set_text(line, "event", "replay");
    json_set_int(line, "answered", internet->replay.answered);
    json_set_int(line, "missed", internet->replay.missed);
    json_set_int(line, "sealed", internet->replay.sealed);
    journal_add(&internet->journal, line);
}

/* The machine has ended, so what the sockets hold is all that there will be. */
static void finish(struct internet *internet)
{
    for (size_t i = 0; i < internet->session_count; i++)
        while ((internet->sessions[i]->tls || internet->sessions[i]->application == APPLICATION_SSH) &&
               read_from(internet->sessions[i]))
            buffer_clear(&internet->sessions[i]->output);
    internet_end_sessions(internet);
    if (internet->replay.is_loaded)
        note_replay(internet);
    pass_on_journal(&internet->journal);
    jail_tell(MESSAGE_DONE, &(struct internet_totals){internet->journal.omitted},
              sizeof(struct internet_totals));
}

static void keep_stream(struct cursor clear_text)
{
    jail_tell_content(RUN_STREAMS, clear_text.data, clear_text.left);
}

static bool load(struct internet *internet, struct cursor *replayed, struct error *error)
{
    struct cursor keys, rules, bodies;

    if (!map_file(ROLE_FIRST_FD + INTERNET_AUTHORITY, &keys, error) ||
        !map_file(ROLE_FIRST_FD + INTERNET_RESPONSES, &rules, error) ||
        !map_file(ROLE_FIRST_FD + INTERNET_BODIES, &bodies, error) ||
        !map_file(ROLE_FIRST_FD + INTERNET_REPLAY, replayed, error))
        return false;

    json_object *responses = json_parse_object(rules.data, rules.left);
    bool ok =
        internet_prepare(internet, keys, json_object_get(json_member(responses, "rules")), bodies, error);

    json_object_put(responses);
    close_range(ROLE_FIRST_FD + INTERNET_AUTHORITY, ROLE_FIRST_FD + INTERNET_REPLAY, 0);
    return ok;
}

int main(void)
{
    static struct serving serving = {.internet.journal.keep = keep_stream};
    struct cursor replayed;
    struct error error;

    if (!load(&serving.internet, &replayed, &error) || !jail_close(ROLE_INTERNET, &error))
        return jail_fail(&error);
    serving.date_offset = serving.internet.date - clock_steady();
    internet_replay(&serving.internet, replayed);
    unmap_file(replayed);
    while (take_turn(&serving))
        continue;
    finish(&serving.internet);
    return EXIT_SUCCESS;
}
