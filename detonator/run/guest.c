#include "detonator/run/guest.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>

#include "common/clock.h"
#include "common/limits.h"
#include "common/run_folder.h"
#include "common/stored/pages.h"
#include "common/text.h"
#include "detonator/run/scratch_disk.h"
#include "images/image.h"

#define CONSOLE_END_BYTES (32 * KIB)
#define POLL_INTERVAL (500 * MILLISECOND)
#define PROBE_INTERVAL (3 * POLL_INTERVAL)
#define LONGEST_TURN (3 * PROBE_INTERVAL)
#define PROBE_PATIENCE (LIMIT_SILENCE_SECONDS * SECOND - 3 * PROBE_INTERVAL)
#define COUNT_INTERVAL (200 * MILLISECOND)
#define CAPTURE_HEADER_BYTES 24
#define PANIC_LINE "Kernel panic - not syncing: "

struct ram guest_ram(struct guest *guest)
{
    if (!guest->process)
        guest->process = engine_find_process(guest->plan.engine, guest->machine);
    return (struct ram){guest->process, guest->plan.profile.shape.memory_mib * MIB};
}

static bool make_scratch_disk(struct guest *guest, struct error *error)
{
    struct guest_plan *plan = &guest->plan;

    guest->scratch = plan->start == MACHINE_BOOT ? scratch_disk_make_sealed(&plan->profile.inside, error)
                                                 : scratch_disk_make(plan->home, error);
    return guest->scratch >= 0 &&
           (plan->start != MACHINE_RESTORE_CHECKPOINT ||
            pages_unpack(&plan->scratch, LIMIT_SCRATCH_BYTES, pages_to_file(&guest->scratch)) ||
            error_system(error, "cannot load the checkpoint's scratch disk"));
}

static bool load_pages(struct guest *guest, struct error *error)
{
    const struct message *message = role_receive(guest->machine, role_answer_deadline(), error);

    return message && (message->type == MACHINE_MAPPED || role_misbehaved(guest->machine, error)) &&
           ram_load(guest_ram(guest), guest->plan.pages, error) &&
           role_send(guest->machine, MACHINE_LOAD, NULL, 0, error);
}

static bool start_receiver(struct guest *guest, struct error *error)
{
    const struct guest_plan *plan = &guest->plan;
    int folder = plan->folder ? plan->folder->fd : -1;
    char *shift = xasprintf("%llu", plan->before.time);
    bool is_resumed = plan->before.time || plan->start == MACHINE_RESTORE_CHECKPOINT;

    content_sink_free(&guest->contents);
    guest->contents = (struct content_sink){folder,
                                            RUN_DROPPED " " RUN_ORIGINALS " " RUN_MEMORY " " RUN_SCREENS,
                                            LIMIT_CONTENTS,
                                            LIMIT_CONTENTS_BYTES,
                                            {0}};
    guest->evidence_bytes[EVIDENCE_EVENTS] = 0;
    guest->receiver =
        role_spawn(ROLE_RECEIVER, (char *[]){is_resumed ? shift : NULL, NULL}, &guest->channel, 1, error);
    free(shift);
    return guest->receiver != NULL;
}

static bool start_machine(struct guest *guest, struct error *error)
{
    const struct guest_plan *plan = &guest->plan;
    const int *image = plan->image->fds, *snapshot = plan->snapshot->fds;
    int pair[2];

    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, pair) < 0)
        return error_system(error, "cannot make the agent's channel");
    guest->channel = pair[0];
    guest->process = 0;
    guest->pacing = (struct pacing){.mode = plan->network ? plan->network->mode : NET_AIR_GAPPED,
                                    .internet = &guest->network.internet,
                                    .outbox = &guest->outbox};
    if (make_scratch_disk(guest, error))
        guest->machine = engine_start(
            plan->engine, &(struct machine_arguments){plan->start, plan->real_time, plan->profile.shape},
            plan->cap,
            &(struct machine_files){snapshot[SNAPSHOT_MEMORY], snapshot[SNAPSHOT_STATE], image[IMAGE_ROOT],
                                    guest->scratch, guest->tap, pair[1], image[IMAGE_KERNEL],
                                    image[IMAGE_INITRAMFS]},
            error);
    close_fd(&pair[1]);

    bool ok = guest->machine && start_receiver(guest, error) &&
              (plan->start != MACHINE_RESTORE_CHECKPOINT || load_pages(guest, error)) &&
              guest_command(guest, MACHINE_RESUME, -1, error);

    guest->last_sign = clock_steady();
    guest->next_count = guest->last_sign + COUNT_INTERVAL;
    return ok;
}

bool guest_start(struct guest *guest, struct guest_plan plan, struct error *error)
{
    *guest = (struct guest){
        .plan = plan,
        .channel = -1,
        .tap = -1,
        .scratch = -1,
        .other_fd = -1,
        .streams = {
            plan.folder ? plan.folder->fd : -1, RUN_STREAMS, LIMIT_STREAMS, LIMIT_CLEAR_TEXT_BYTES, {0}}};
    if (plan.folder && lseek(plan.folder->files[EVIDENCE_CAPTURE], 0, SEEK_END) > 0)
        guest->capture_skipped = CAPTURE_HEADER_BYTES;

    int tap = network_start(plan.network ? plan.network : &(struct network_plan){0},
                            plan.profile.shape.texts[MACHINE_MAC], &guest->network, error);

    return tap >= 0 &&
           ((guest->tap = fcntl(tap, F_DUPFD_CLOEXEC, 0)) >= 0 ||
            error_system(error, "cannot keep the tap")) &&
           start_machine(guest, error);
}

bool guest_adopt(struct guest *guest, struct guest_plan plan, struct error *error)
{
    guest->plan = plan;
    guest->contents.run_folder = guest->streams.run_folder = plan.folder->fd;
    guest->last_sign = clock_steady();
    return guest_command(guest, MACHINE_RESUME, -1, error);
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

    struct cursor bytes = {(const uint8_t *)message->data, message->length};

    for (; file == EVIDENCE_CAPTURE && guest->capture_skipped && cursor_take(&bytes, 1);
         guest->capture_skipped--)
        continue;
    return !guest->plan.folder || write_all(guest->plan.folder->files[file], bytes.data, bytes.left) ||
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

void guest_set_down(struct guest *guest, const char *reason)
{
    set_condition(guest, GUEST_DOWN, reason, "");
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

/* Each boot has its own clock and counts. */
static void add_earlier_boots(struct wire_status *status, const struct wire_status *before)
{
    status->time += before->time;
    status->end += before->time;
    status->first_frame += status->first_frame ? before->time : 0;
    status->last_frame += before->time;
    status->started = before->started;
    status->wait_status = before->wait_status;
    status->events_lost += before->events_lost;
    status->skips += before->skips;
    status->skipped += before->skipped;
    status->files_omitted += before->files_omitted;
    status->dumps_omitted += before->dumps_omitted;
}

/* The simulated internet tells the time by the guest's clock, so that a skip does not show. */
static void pass_on_date(struct guest *guest)
{
    uint64_t now = guest->status.time + guest->plan.before.time;

    guest->dated = guest->dated ?: (int64_t)now;

    uint64_t date = (uint64_t)guest->date + now - (uint64_t)guest->dated;

    if (guest->date && guest->network.internet)
        role_send(guest->network.internet, INTERNET_DATE, &date, sizeof date, &(struct error){0});
}

static bool take_status(struct guest *guest, const struct message *message)
{
    if (!message_unpack(message, &guest->status, sizeof guest->status))
        return false;
    guest->next_poll = guest->status.last ? 0 : clock_steady() + POLL_INTERVAL;
    guest->rests += guest->status.halt == HALT_RESTING;
    pass_on_date(guest);
    if (guest->machine)
        pacing_take_status(&guest->pacing, &guest->status);
    if (guest->plan.before.time)
        add_earlier_boots(&guest->status, &guest->plan.before);
    if (guest->status.halt == HALT_TOO_LARGE)
        set_condition(guest, GUEST_DOWN, "the guest rebooted",
                      ", and its changes were too large to bring back");
    return true;
}

static bool take_carried(struct guest *guest, const struct message *message)
{
    if (message->length > WIRE_MAX_PAYLOAD || guest->carried.length > LIMIT_CARRIED_BYTES)
        return false;
    frame_add(&guest->carried, WIRE_CARRY, message->data, message->length, NULL, 0);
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
    if (message->type == RECEIVER_CARRY)
        return take_carried(guest, message) || role_misbehaved(guest->receiver, error);
    if (message->type == RECEIVER_SESSION && guest->hear_session)
        guest->hear_session(guest->context, (struct cursor){(const uint8_t *)message->data, message->length});
    else if (message->type == RECEIVER_SESSION)
        set_condition(guest, GUEST_LOST, "the agent ", "spoke of a session that nobody opened");
    else if (message->type == RECEIVER_HELLO)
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
    if (message->type == RECORDER_FLUSH && guest->flushes_due &&
        message_unpack(message, &guest->recorder_totals, sizeof guest->recorder_totals)) {
        guest->flushes_due--;
        return true;
    }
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
    if (count > 0 && guest->status.time <= guest->plan.before.time)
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

/* The guest holds its job well below the cap, but root can lift that limit. */
static void count_ram(struct guest *guest)
{
    size_t cap = guest->plan.cap;

    guest->next_count = cap && guest->machine ? clock_steady() + COUNT_INTERVAL : 0;
    if (!guest->next_count ||
        ram_count_touched(guest_ram(guest).process) <= cap + guest->plan.engine->own_bytes)
        return;

    char *rest = xasprintf(" than the %zu MiB that it may have (memory-cap)", cap / MIB);

    set_condition(guest, GUEST_DOWN, "the guest touched more memory", rest);
    free(rest);
}

/* Returns the time at which it is next due, if that is before the deadline. */
static int64_t do_what_is_due(struct guest *guest, int64_t deadline)
{
    int64_t now = clock_steady();

    if (guest->is_held) {
        guest->last_sign = now;
        return deadline;
    }
    if (guest->next_count && now >= guest->next_count)
        count_ram(guest);
    if (guest->next_poll && now >= guest->next_poll) {
        frame_add(&guest->outbox, WIRE_POLL, NULL, 0, NULL, 0);
        guest->next_poll = 0;
    }
    if (guest->pacing.answer_due && now >= guest->pacing.answer_due)
        pacing_answer_late(&guest->pacing);

    const int64_t times[] = {guest->next_probe, guest->next_poll, guest->next_count,
                             guest->pacing.answer_due};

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
    struct pollfd fds[COUNT_OF(speakers) + 2];
    int64_t began = clock_steady();

    for (size_t i = 0; i < COUNT_OF(speakers); i++)
        fds[i + 1] = (struct pollfd){*speakers[i].role ? role_fd(*speakers[i].role) : -1, POLLIN, 0};
    fds[COUNT_OF(speakers) + 1] = (struct pollfd){guest->other_fd, POLLIN, 0};
    if ((!guest->is_held && !probe_if_quiet(guest, error)) ||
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

bool guest_command(struct guest *guest, uint32_t type, int fd, struct error *error)
{
    int64_t deadline = role_answer_deadline();
    bool ok = type == MACHINE_CHECKPOINT ? role_send_fd(guest->machine, type, fd, error)
                                         : role_send(guest->machine, type, NULL, 0, error);

    guest->is_held = type != MACHINE_RESUME;
    guest->answers_due += type != MACHINE_RESUME;
    while (ok && guest->answers_due)
        ok = (guest->condition == GUEST_UP || error_set(error, "%s", guest->reason)) &&
             (clock_steady() < deadline || error_set(error, "the machine did not answer in time")) &&
             guest_wait(guest, deadline, error);
    return ok;
}

bool guest_replace_machine(struct guest *guest, struct error *error)
{
    int64_t deadline = role_answer_deadline();
    bool ok = true;

    role_end(guest->machine);
    guest->machine = NULL;
    while (ok && guest->receiver)
        ok = clock_steady() < deadline ? guest_wait(guest, deadline, error)
                                       : role_hung(guest->receiver, error);
    guest->events_dropped += guest->receiver_totals.events_dropped;
    guest->receiver_totals.events_dropped = guest->status.events_dropped = 0;
    guest->status.halt = HALT_NONE;
    guest->next_poll = guest->probed = 0;
    guest->sent = guest->answers_due = 0;
    buffer_free(&guest->outbox);
    close_fd(&guest->channel);
    close_fd(&guest->scratch);
    return ok && start_machine(guest, error);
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
    guest->other_fd = -1;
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
    close_fd(&guest->tap);
    close_fd(&guest->scratch);
    stored_close(&guest->boot_snapshot);
    buffer_free(&guest->carried);
    buffer_free(&guest->outbox);
    delivery_free(&guest->delivery);
    content_sink_free(&guest->contents);
    content_sink_free(&guest->streams);
    buffer_free(&guest->obtained);
    buffer_free(&guest->console);
    buffer_free(&guest->console_end);
}
