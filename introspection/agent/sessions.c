#include "introspection/agent/sessions.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "common/io.h"
#include "introspection/agent/job.h"
#include "introspection/agent/machine/errands.h"

static void tell(struct outbox *outbox, struct wire_session head, const void *bytes, size_t length)
{
    frame_add(&outbox->frames, WIRE_SESSION, &head, sizeof head, bytes, length);
    outbox->last_event = 0;
}

static void release(struct session *session)
{
    int *fds[] = {&session->end, &session->input, &session->reader, &session->outputs[0],
                  &session->outputs[1]};

    for (size_t i = 0; i < COUNT_OF(fds); i++)
        close_fd(fds[i]);
    buffer_free(&session->pending);
    session->id = 0;
}

/* `theirs` are the child's three streams. */
static bool open_terminal(struct session *session, int theirs[3])
{
    session->input = open("/dev/ptmx", O_RDWR | O_NOCTTY | O_CLOEXEC | O_NONBLOCK);
    session->outputs[0] = fcntl(session->input, F_DUPFD_CLOEXEC, 0);
    ioctl(session->input, TIOCSPTLCK, &(int){0});
    ioctl(session->input, TIOCSWINSZ, &(struct winsize){.ws_row = 24, .ws_col = 80});
    for (int i = 0; i < 3; i++)
        theirs[i] = ioctl(session->input, TIOCGPTPEER, O_RDWR | O_NOCTTY | O_CLOEXEC);
    return theirs[2] >= 0;
}

static bool open_pipes(struct session *session, int theirs[3])
{
    int *ours[] = {&session->input, &session->outputs[0], &session->outputs[1]}, ends[2];

    for (int i = 0; i < 3; i++) {
        if (pipe2(ends, O_CLOEXEC) < 0)
            return false;
        theirs[i] = ends[i != 0];
        *ours[i] = ends[i == 0];
        fcntl(*ours[i], F_SETFL, O_NONBLOCK);
    }
    session->reader = fcntl(theirs[0], F_DUPFD_CLOEXEC, 0);
    return true;
}

/* Returns the user, as a new string. */
static char *read_job(struct job *job, struct cursor texts)
{
    struct strings *list = &job->variables;
    char *user = NULL;

    job_init(job);
    job->folder = xstrdup(WIRE_JOB_FOLDER);
    for (size_t length; texts.left; texts = cursor_from(texts, length + 1)) {
        length = strnlen((const char *)texts.data, texts.left);
        if (!user)
            user = xasprintf("%.*s", (int)length, texts.data);
        else if (!length && list == &job->variables)
            list = &job->arguments;
        else
            strings_add(list, "%.*s", (int)length, texts.data);
    }
    return user;
}

static bool start(struct sessions *sessions, struct session *session, unsigned kind, struct cursor texts)
{
    static int (*const errands[SESSION_KINDS])(char **) = {errand_run, errand_run_on_terminal, errand_put,
                                                           errand_get, errand_touch};
    volatile struct hooks_shared *shared = sessions->monitor->shared;
    int theirs[] = {-1, -1, -1};
    struct job job;
    char *user = read_job(&job, texts);

    errno = EINVAL;
    if (kind < SESSION_KINDS && job.arguments.count &&
        (session->is_terminal ? open_terminal : open_pipes)(session, theirs)) {
        if (session->is_samples)
            outbox_report(sessions->outbox,
                          (struct wire_event){.kind = KIND_TRIGGER,
                                              .instance = shared->last_instance + 1,
                                              .numbers = {WIRE_CAUSE_ANALYST}},
                          "", 0);
        shared->triggering = session->is_samples ? FORK_FOR_TRIGGER : FORK_FOR_ANALYST;
        session->pid = job_start_attached(&job, user, theirs, errands[kind]);
        shared->triggering = FORK_FOR_SAMPLE;
    }
    session->status = -errno;
    if (session->pid > 0)
        session->end = (int)syscall(SYS_pidfd_open, session->pid, 0);
    for (size_t i = 0; i < COUNT_OF(theirs); i++)
        close_fd(&theirs[i]);
    job_clear(&job);
    free(user);
    return session->pid > 0;
}

static struct session *find(struct sessions *sessions, uint32_t id)
{
    for (size_t i = 0; i < COUNT_OF(sessions->places); i++)
        if (sessions->places[i].id == id && !(id && sessions->places[i].is_closed))
            return &sessions->places[i];
    return NULL;
}

static void open_session(struct sessions *sessions, struct wire_session head, struct cursor texts)
{
    struct session *session = find(sessions, 0);
    unsigned kind = (unsigned)head.number & ~SESSION_AS_SAMPLE;

    if (!session) {
        tell(sessions->outbox, (struct wire_session){head.id, SESSION_ENDED, -EBUSY}, NULL, 0);
        return;
    }
    *session = (struct session){head.id,
                                .end = -1,
                                .input = -1,
                                .outputs = {-1, -1},
                                .reader = -1,
                                .is_terminal = kind == SESSION_SHELL,
                                .is_samples = head.number & SESSION_AS_SAMPLE,
                                .may_send = true};
    if (!start(sessions, session, kind, texts)) {
        tell(sessions->outbox, (struct wire_session){head.id, SESSION_ENDED, session->status}, NULL, 0);
        release(session);
    }
}

/* What counts as the sample's goes on, with nobody to hear it. */
static void close_session(struct session *session)
{
    session->is_closed = session->may_send = true;
    close_fd(&session->input);
    if (session->pid && (!session->is_samples || session->is_terminal)) {
        kill(-session->pid, SIGHUP);
        kill(session->pid, SIGKILL);
    }
}

int sessions_obey(struct sessions *sessions, struct cursor payload)
{
    struct wire_session head;

    if (!cursor_copy(&payload, &head, sizeof head) || !head.id)
        return -1;
    if (head.step == SESSION_OPEN) {
        open_session(sessions, head, payload);
        return head.number;
    }

    struct session *session = find(sessions, head.id);

    if (session && head.step == SESSION_INPUT) {
        buffer_add(&session->pending, payload.data, payload.left);
        session->owes_taken = true;
        if (!payload.left && !session->is_terminal)
            close_fd(&session->input);
    } else if (session && head.step == SESSION_RESIZE) {
        ioctl(session->input, TIOCSWINSZ,
              &(struct winsize){.ws_row = (uint16_t)(head.number >> 16), .ws_col = (uint16_t)head.number});
    } else if (session && head.step == SESSION_MORE) {
        session->may_send = true;
    } else if (session) {
        close_session(session);
    }
    return -1;
}

size_t sessions_list_waits(const struct sessions *sessions, struct pollfd *fds)
{
    size_t count = 0;

    for (const struct session *it = sessions->places; it < sessions->places + COUNT_OF(sessions->places);
         it++) {
        if (!it->id)
            continue;
        fds[count++] = (struct pollfd){it->pid ? it->end : -1, POLLIN, 0};
        fds[count++] = (struct pollfd){it->pending.length ? it->input : -1, POLLOUT, 0};
        fds[count++] = (struct pollfd){it->may_send ? it->outputs[0] : -1, POLLIN, 0};
        fds[count++] = (struct pollfd){it->may_send ? it->outputs[1] : -1, POLLIN, 0};
    }
    return count;
}

static void give_input(struct outbox *outbox, struct session *session)
{
    ssize_t count =
        session->pending.length ? write(session->input, session->pending.data, session->pending.length) : 0;

    if (count)
        buffer_drop(&session->pending, count > 0         ? (size_t)count
                                       : errno == EAGAIN ? 0
                                                         : session->pending.length);
    if (session->owes_taken && !session->pending.length && !session->is_closed)
        tell(outbox, (struct wire_session){session->id, SESSION_TAKEN, 0}, NULL, 0);
    session->owes_taken &= session->pending.length > 0;
}

/* Returns whether there was any. */
static bool pass_output(struct outbox *outbox, struct session *session, unsigned stream)
{
    char block[WIRE_SESSION_BYTES];
    ssize_t count = read(session->outputs[stream], block, sizeof block);

    if (count == 0 || (count < 0 && errno != EAGAIN))
        close_fd(&session->outputs[stream]);
    if (count <= 0 || session->is_closed)
        return false;
    tell(outbox, (struct wire_session){session->id, SESSION_OUTPUT + stream, 0}, block, (size_t)count);
    session->may_send = false;
    return true;
}

/* A session ends with its own process, whatever that has left running. */
void sessions_pump(struct sessions *sessions)
{
    for (struct session *it = sessions->places; it < sessions->places + COUNT_OF(sessions->places); it++) {
        if (!it->id)
            continue;
        give_input(sessions->outbox, it);
        if (it->pid && waitpid(it->pid, &it->status, WNOHANG) != 0)
            it->pid = 0;
        if (!it->may_send || pass_output(sessions->outbox, it, 0) || pass_output(sessions->outbox, it, 1) ||
            it->pid)
            continue;
        if (!it->is_closed)
            tell(sessions->outbox, (struct wire_session){it->id, SESSION_ENDED, it->status}, NULL, 0);
        release(it);
    }
}

bool sessions_are_open(const struct sessions *sessions)
{
    for (size_t i = 0; i < COUNT_OF(sessions->places); i++)
        if (sessions->places[i].id && !sessions->places[i].is_closed)
            return true;
    return false;
}

void sessions_close_all(struct sessions *sessions)
{
    for (size_t i = 0; i < COUNT_OF(sessions->places); i++)
        if (sessions->places[i].id)
            close_session(&sessions->places[i]);
}
