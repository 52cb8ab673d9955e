#include "detonator/run/guest.h"

#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>

#include "common/clock.h"
#include "common/limits.h"
#include "common/run_folder.h"
#include "common/text.h"
#include "detonator/run/scratch_disk.h"
#include "images/image.h"

#define CONSOLE_END_BYTES (32 * KIB)
#define POLL_INTERVAL (500 * MILLISECOND)
#define PROBE_INTERVAL (3 * POLL_INTERVAL)
#define LONGEST_TURN (3 * PROBE_INTERVAL)
#define PROBE_PATIENCE (LIMIT_SILENCE_SECONDS * SECOND - 3 * PROBE_INTERVAL)
#define PANIC_LINE "Kernel panic - not syncing: "

static bool start_machine(struct guest *guest, int tap, struct error *error)
{
    const struct guest_plan *plan = &guest->plan;
    const int *image = plan->image->fds;
    int pair[2];

    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, pair) < 0)
        return error_system(error, "cannot make the agent's channel");
    guest->channel = pair[0];

    int scratch = plan->boot ? scratch_disk_make_sealed(error) : scratch_disk_make(plan->home, error);

    if (scratch >= 0)
        guest->machine = engine_start(
            plan->engine,
            (struct machine_arguments){plan->boot, (size_t)json_int(plan->image->manifest, "memory_mib"),
                                       plan->real_time},
            &(struct machine_files){plan->memory, plan->state, image[IMAGE_ROOT], scratch, tap, pair[1],
                                    image[IMAGE_KERNEL], image[IMAGE_INITRAMFS]},
            error);
    close_fd(&scratch);
    close_fd(&pair[1]);
    return guest->machine != NULL;
}

bool guest_start(struct guest *guest, struct guest_plan plan, struct error *error)
{
    int folder = plan.folder ? plan.folder->fd : -1;

    *guest = (struct guest){.plan = plan,
                            .pacing = {.mode = plan.network ? plan.network->mode : NET_AIR_GAPPED,
                                       .internet = &guest->network.internet,
                                       .outbox = &guest->outbox},
                            .channel = -1,
                            .contents = {folder,
                                         RUN_DROPPED " " RUN_ORIGINALS " " RUN_MEMORY " " RUN_SCREENS,
                                         LIMIT_CONTENTS,
                                         LIMIT_CONTENTS_BYTES,
                                         {0}},
                            .streams = {folder, RUN_STREAMS, LIMIT_STREAMS, LIMIT_CLEAR_TEXT_BYTES, {0}}};

    int tap = network_start(plan.network ? plan.network : &(struct network_plan){0}, &guest->network, error);
    bool ok = tap >= 0 && start_machine(guest, tap, error) &&
              (guest->receiver = role_spawn(ROLE_RECEIVER, NULL, &guest->channel, 1, error)) &&
              guest_command(guest, MACHINE_RESUME, NULL, 0, error);

    guest->last_sign = clock_steady();
    return ok;
}

/* The roles keep to the limits themselves. One that does not has been taken over. */
static bool keep_evidence(struct guest *guest, enum evidence_file file, const struct message *message,
                          struct error *error)
{
    static const size_t limits[EVIDENCE_FILES] = {[EVIDENCE_EVENTS] = LIMIT_EVENT_BYTES,
                                                  [EVIDENCE_CAPTURE] = LIMIT_CAPTURE_BYTES,
                                                  [EVIDENCE_JOURNAL] = 2 * LIMIT_JOURNAL_BYTES,
                                                  [EVIDENCE_KEYS] = LIMIT_JOURNAL_BYTES};

    guest->evidence_bytes[file] += message->length;
    if (guest->evidence_bytes[file] > limits[file])
        return error_set(error, "a role sent more evidence than its limit");
    return !guest->plan.folder ||
           write_all(guest->plan.folder->files[file], message->data, message->length) ||
           error_system(error, "cannot write the evidence");
}

static void keep_console(struct guest *guest, const struct message *message)
{
    size_t room = LIMIT_CONSOLE_BYTES - guest->console.length;
    size_t kept = message->length < room ? message->length : room;

    buffer_add(&guest->console, message->data, kept);
    guest->console_dropped += message->length - kept;
    buffer_add(&guest->console_end, message->data, message->length);
    if (guest->console_end.length > 2 * CONSOLE_END_BYTES)
        buffer_drop(&guest->console_end, guest->console_end.length - CONSOLE_END_BYTES);
}

static void set_condition(struct guest *guest, enum guest_condition condition, const char *start,
                          const char *end)
{
    if (guest->condition != GUEST_UP)
        return;
    guest->condition = condition;
    snprintf(guest->reason, sizeof guest->reason, "%s%.*s", start, (int)strcspn(end, "\r\n"), end);
}

/* To the machine, a panic is only the reset or the halt that follows it. */
static bool take_down(struct guest *guest, const struct message *message)
{
    static const char *const causes[] = {[MACHINE_RESET] = "rebooted",
                                         [MACHINE_POWER_OFF] = "powered off",
                                         [MACHINE_HALT] = "halted",
                                         [MACHINE_TRIPLE_FAULT] = "had a triple fault"};
    const char *panic =
        memmem(buffer_text(&guest->console_end), guest->console_end.length, PANIC_LINE, strlen(PANIC_LINE));
    uint32_t cause;

    if (!message_unpack(message, &cause, sizeof cause) || cause >= COUNT_OF(causes))
        return false;
    if (panic)
        set_condition(guest, GUEST_DOWN, "the guest's kernel panicked: ", panic + strlen(PANIC_LINE));
    else
        set_condition(guest, GUEST_DOWN, "the guest ", causes[cause]);
    return true;
}

static bool hear_machine(struct guest *guest, const struct message *message, struct error *error)
{
    if (message->type == MACHINE_CONSOLE)
        keep_console(guest, message);
    else if (message->type == MACHINE_ALIVE)
        guest->probed = 0;
    else if (message->type == MACHINE_FAULT)
        set_condition(guest, GUEST_DOWN, "", message->data);
    else if (message->type == MESSAGE_DONE && guest->answers_due)
        guest->answers_due--;
    else if (message->type != MACHINE_DOWN || !take_down(guest, message))
        return role_misbehaved(guest->machine, error);
    return true;
}

static bool take_status(struct guest *guest, const struct message *message)
{
    if (!message_unpack(message, &guest->status, sizeof guest->status))
        return false;
    guest->next_poll = guest->status.last ? 0 : clock_steady() + POLL_INTERVAL;
    if (guest->machine)
        pacing_take_status(&guest->pacing, &guest->status);
    return true;
}

static bool take_obtained(struct guest *guest, const struct message *message)
{
    struct obtained it;

    if (!message_unpack(message, &it, sizeof it))
        return false;
    it.sha256[sizeof it.sha256 - 1] = it.how[sizeof it.how - 1] = it.name[sizeof it.name - 1] =
        it.hints[sizeof it.hints - 1] = '\0';
    if (guest->obtained.length < LIMIT_OBTAINED * sizeof it &&
        text_fits_any(it.how, "downloaded assembled pasted commanded written"))
        buffer_add(&guest->obtained, &it, sizeof it);
    return run_is_content_name(it.sha256) && !strchr(it.name, '/') && it.name[strspn(it.name, ".")];
}

static bool hear_receiver(struct guest *guest, const struct message *message, struct error *error)
{
    guest->last_sign = clock_steady();
    if (message->type == RECEIVER_EVENTS)
        return keep_evidence(guest, EVIDENCE_EVENTS, message, error);
    if (is_content(message))
        return content_sink_take(&guest->contents, guest->receiver, message, error);
    if (message->type == RECEIVER_HELLO)
        guest->greetings++;
    else if (message->type == RECEIVER_BROKEN)
        set_condition(guest, GUEST_LOST, "the agent ", message->data);
    else if (message->type == RECEIVER_OBTAINED
                 ? !take_obtained(guest, message)
                 : message->type != RECEIVER_STATUS || !take_status(guest, message))
        return role_misbehaved(guest->receiver, error);
    return true;
}

static bool hear_recorder(struct guest *guest, const struct message *message, struct error *error)
{
    return message->type == RECORDER_PCAP ? keep_evidence(guest, EVIDENCE_CAPTURE, message, error)
                                          : role_misbehaved(guest->network.recorder, error);
}

static bool hear_internet(struct guest *guest, const struct message *message, struct error *error)
{
    int64_t until;

    if (is_content(message))
        return content_sink_take(&guest->streams, guest->network.internet, message, error);
    if (message->type == INTERNET_SILENT && message_unpack(message, &until, sizeof until)) {
        pacing_take_silence(&guest->pacing, until);
        return true;
    }
    if (message->type != INTERNET_JOURNAL && message->type != INTERNET_KEYS)
        return role_misbehaved(guest->network.internet, error);
    return keep_evidence(guest, message->type == INTERNET_KEYS ? EVIDENCE_KEYS : EVIDENCE_JOURNAL, message,
                         error);
}

struct speaker {
    struct role **role;
    bool (*hear)(struct guest *, const struct message *, struct error *);
    bool may_finish; /* by sending its totals */
    void *totals;
    size_t totals_size;
};

/* A role that has failed is ended too, so that the evidence of the others can still be taken in. */
static bool listen_to(struct guest *guest, const struct speaker *speaker, struct error *error)
{
    const struct message *message = role_receive(*speaker->role, role_answer_deadline(), error);
    bool finished = message && message->type == MESSAGE_DONE && speaker->may_finish &&
                    message_unpack(message, speaker->totals, speaker->totals_size);
    bool ok = finished || (message && speaker->hear(guest, message, error));

    if (finished || !ok) {
        role_end(*speaker->role);
        *speaker->role = NULL;
    }
    return ok;
}

static void send_frames(struct guest *guest)
{
    ssize_t count = send(guest->channel, guest->outbox.data + guest->sent, guest->outbox.length - guest->sent,
                         MSG_DONTWAIT | MSG_NOSIGNAL);

    if (count > 0)
        guest->sent += (size_t)count;
    if (count > 0 && !guest->status.time)
        guest->last_sign = clock_steady();
    if (guest->sent == guest->outbox.length || (count < 0 && errno != EAGAIN)) {
        buffer_free(&guest->outbox);
        guest->sent = 0;
    }
}

/* A halted guest tells nobody, so the machine is asked about one that has gone quiet. */
static bool probe_if_quiet(struct guest *guest, struct error *error)
{
    int64_t now = clock_steady();

    if (now < guest->next_probe)
        return true;
    guest->next_probe = now + PROBE_INTERVAL;
    if (!guest->machine || guest->answers_due || guest->probed || now < guest->last_sign + PROBE_INTERVAL)
        return true;
    guest->probed = now;
    return role_send(guest->machine, MACHINE_PROBE, NULL, 0, error);
}

/* Returns the time at which it is next due, if that is before the deadline. */
static int64_t do_what_is_due(struct guest *guest, int64_t deadline)
{
    int64_t now = clock_steady();

    if (guest->next_poll && now >= guest->next_poll) {
        frame_add(&guest->outbox, WIRE_POLL, NULL, 0, NULL, 0);
        guest->next_poll = 0;
    }
    if (guest->pacing.answer_due && now >= guest->pacing.answer_due)
        pacing_answer_late(&guest->pacing);

    const int64_t times[] = {guest->next_probe, guest->next_poll, guest->pacing.answer_due};

    for (size_t i = 0; i < COUNT_OF(times); i++)
        deadline = times[i] && times[i] < deadline ? times[i] : deadline;
    return deadline;
}

bool guest_wait(struct guest *guest, int64_t deadline, struct error *error)
{
    /* The receiver finishes when the machine has gone, which will say why. */
    const struct speaker speakers[] = {
        {&guest->machine, hear_machine, false, NULL, 0},
        {&guest->receiver, hear_receiver, true, &guest->receiver_totals, sizeof guest->receiver_totals},
        {&guest->network.recorder, hear_recorder, !guest->machine, &guest->recorder_totals,
         sizeof guest->recorder_totals},
        {&guest->network.internet, hear_internet, !guest->machine, &guest->internet_totals,
         sizeof guest->internet_totals}};
    struct pollfd fds[COUNT_OF(speakers) + 1];
    int64_t began = clock_steady();

    for (size_t i = 0; i < COUNT_OF(speakers); i++)
        fds[i + 1] = (struct pollfd){*speakers[i].role ? role_fd(*speakers[i].role) : -1, POLLIN, 0};
    if (!probe_if_quiet(guest, error) ||
        (guest->machine && !guest->sent && !delivery_give(&guest->delivery, &guest->outbox, error)))
        return false;
    deadline = do_what_is_due(guest, deadline);
    fds[0] = (struct pollfd){guest->outbox.length ? guest->channel : -1, POLLOUT, 0};
    poll(fds, COUNT_OF(fds), clock_milliseconds_until(deadline));
    if (fds[0].revents)
        send_frames(guest);
    for (size_t i = 0; i < COUNT_OF(speakers); i++)
        if (fds[i + 1].revents && !listen_to(guest, &speakers[i], error))
            return false;
    /* The host stood still, or its disk did. Nobody was listening, so that is no silence of the agent's. */
    if (clock_steady() - began > LONGEST_TURN)
        guest->last_sign = clock_steady();
    return true;
}

bool guest_command(struct guest *guest, uint32_t type, const void *data, size_t length, struct error *error)
{
    int64_t deadline = role_answer_deadline();
    bool ok = role_send(guest->machine, type, data, length, error);

    guest->answers_due += type != MACHINE_RESUME;
    while (ok && guest->answers_due)
        ok = (guest->condition == GUEST_UP || error_set(error, "%s", guest->reason)) &&
             (clock_steady() < deadline || error_set(error, "the machine did not answer in time")) &&
             guest_wait(guest, deadline, error);
    return ok;
}

static struct role *unfinished(const struct guest *guest)
{
    return guest->receiver           ? guest->receiver
           : guest->network.recorder ? guest->network.recorder
                                     : guest->network.internet;
}

/*
 * The receiver finishes when the machine's end of the channel closes. A stuck one holds up the machine too.
 */
bool guest_stop(struct guest *guest, struct error *error)
{
    int64_t deadline = role_answer_deadline();
    struct error stuck, later;
    bool ok = true, answered = !guest->machine || !guest->probed ||
                               clock_steady() - guest->probed < PROBE_PATIENCE ||
                               role_hung(guest->machine, &stuck);

    role_end(guest->machine);
    guest->machine = NULL;
    if (guest->network.recorder)
        role_send(guest->network.recorder, RECORDER_STOP, NULL, 0, &later);
    if (guest->network.internet)
        role_send(guest->network.internet, INTERNET_STOP, NULL, 0, &later);
    while (unfinished(guest) && clock_steady() < deadline)
        ok = guest_wait(guest, deadline, ok ? error : &later) && ok;
    return ok && (!unfinished(guest) || role_hung(unfinished(guest), error)) &&
           (answered || error_set(error, "%s", stuck.message));
}

void guest_close(struct guest *guest)
{
    role_end(guest->machine);
    role_end(guest->receiver);
    role_end(guest->network.internet);
    role_end(guest->network.recorder);
    close_fd(&guest->channel);
    buffer_free(&guest->outbox);
    delivery_free(&guest->delivery);
    content_sink_free(&guest->contents);
    content_sink_free(&guest->streams);
    buffer_free(&guest->obtained);
    buffer_free(&guest->console);
    buffer_free(&guest->console_end);
}
