#include "introspection/agent/serve.h"

#include <fcntl.h>
#include <linux/random.h>
#include <malloc.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>

#include "common/clock.h"
#include "common/io.h"
#include "common/windows.h"
#include "introspection/agent/disks.h"
#include "introspection/agent/watch.h"

/* At shutdown, systemd spares a process whose command line starts with "@". */
#define COVER_NAME "acpid"
#define COVER_COMMAND "@usr/sbin/" COVER_NAME

enum {
    POLL_HOST,
    POLL_VIEW,
    POLL_GATE, /* this and the rest: only during a job */
    POLL_EVENTS,
    POLL_CLOSINGS,
    POLL_OUTPUT,
    POLL_ERRORS,
    POLL_DESKTOP,
    POLL_SESSIONS
};

void serve_greet(struct agent *agent)
{
    outbox_add(&agent->outbox, WIRE_HELLO, &(uint32_t){WIRE_VERSION}, sizeof(uint32_t));
}

/* Every run starts from one snapshot, with the date and the random state of the day when it was taken. */
void serve_refresh(struct agent *agent, const struct wire_sync *plan)
{
    struct {
        int bits, size;
        uint8_t bytes[sizeof plan->seed];
    } entropy = {8 * sizeof plan->seed, sizeof plan->seed, {0}};

    memcpy(entropy.bytes, plan->seed, sizeof plan->seed);
    ioctl(agent->random, RNDADDENTROPY, &entropy);
    ioctl(agent->random, RNDRESEEDCRNG);
    if (plan->date)
        clock_settime(CLOCK_REALTIME, &(struct timespec){plan->date / SECOND, plan->date % SECOND});
}

static void synchronise(struct agent *agent, struct cursor payload)
{
    cursor_copy(&payload, &agent->plan, sizeof agent->plan);
    serve_refresh(agent, &agent->plan);
    disks_allow_swapping(agent->plan.record);
    job_clear(&agent->job);
    agent->outbox.sequence = 0;
    agent->monitor.shared->events_lost = agent->monitor.shared->skips = agent->monitor.shared->skipped = 0;
    serve_greet(agent);
}

static void begin(struct agent *agent, struct frame frame)
{
    agent->is_opening = frame.type == WIRE_OPEN;
    watch_begin(agent, frame.payload);
    if (agent->plan.pauses != WIRE_PAUSE_AT_START) {
        watch_start_job(agent, frame.payload);
        return;
    }
    agent->waiting_user = xasprintf("%.*s", (int)frame.payload.left, frame.payload.data);
    agent->halt = HALT_PAUSING;
}

/* With a plan, this is a new guest that was restored from a checkpoint. Nothing of the job's has run in it.
 */
static void wake(struct agent *agent, struct cursor payload)
{
    close_fd(&agent->job.file);
    if (cursor_copy(&payload, &agent->plan, sizeof agent->plan)) {
        serve_refresh(agent, &agent->plan);
        sessions_close_all(&agent->sessions);
        watch_limit_memory(agent);
        agent->deadline.triggers.wanted = agent->plan.triggers;
        if (agent->plan.prolongs)
            watch_prolong(agent, agent->plan.guest_time, false);
    }
    agent->halt = HALT_NONE;
    if (agent->waiting_user)
        watch_start_job(agent, cursor_of_text(agent->waiting_user));
    free(agent->waiting_user);
    agent->waiting_user = NULL;
    gate_set_mode(&agent->gate, agent->plan.real_time ? GATE_ABSENT : GATE_WATCHFUL);
    gate_grant(&agent->gate, (struct wire_grant){0});
    watch_send_status(agent, false);
}

static void take_session(struct agent *agent, struct cursor payload)
{
    bool was_running = agent->monitor.shared->job_processes;
    int opened = sessions_obey(&agent->sessions, payload);

    if (opened < 0)
        return;
    gate_grant(&agent->gate, (struct wire_grant){0});
    agent->is_interrupted = was_running;
    if (opened & SESSION_AS_SAMPLE) {
        watch_prolong(agent, agent->plan.guest_time, false);
        watch_send_status(agent, false);
    }
}

static void halt(struct agent *agent)
{
    watch_catch_up(agent);
    watch_send_status(agent, false);
    outbox_flush(&agent->outbox);
}

static void obey(struct agent *agent, struct frame frame, void *unused)
{
    struct wire_grant grant;
    int64_t guest_time;

    (void)unused;
    if (frame.type == WIRE_SYNC) {
        synchronise(agent, frame.payload);
    } else if (frame.type == WIRE_START || frame.type == WIRE_OPEN) {
        begin(agent, frame);
    } else if (frame.type < WIRE_START || frame.type == WIRE_ZEROS) {
        job_prepare(&agent->job, frame);
    } else if (frame.type == WIRE_GRANT && cursor_copy(&frame.payload, &grant, sizeof grant)) {
        gate_grant(&agent->gate, grant);
    } else if (frame.type == WIRE_REST) {
        agent->halt = HALT_RESTING;
        halt(agent);
    } else if (frame.type == WIRE_WAKE) {
        wake(agent, frame.payload);
    } else if (frame.type == WIRE_SESSION) {
        take_session(agent, frame.payload);
    } else if (frame.type == WIRE_GO && cursor_copy(&frame.payload, &guest_time, sizeof guest_time)) {
        watch_prolong(agent, guest_time, true);
        watch_send_status(agent, false);
    } else if (agent->watching && (!agent->halt || frame.type == WIRE_STOP)) {
        agent->halt = frame.type == WIRE_STOP ? HALT_NONE : agent->halt;
        watch_look(agent, frame.type == WIRE_STOP, true, true);
        if (frame.type == WIRE_POLL && agent->watching && !agent->halt)
            watch_send_status(agent, false);
    }
}

bool serve_hear_host(struct agent *agent, void (*take)(struct agent *, struct frame, void *), void *context)
{
    char block[65536];
    ssize_t count = read(agent->outbox.channel, block, sizeof block);
    struct frame frame;

    if (count <= 0)
        return count < 0;
    buffer_add(&agent->inbox, block, (size_t)count);

    struct cursor stream = {agent->inbox.data, agent->inbox.length};

    while (frame_take(&stream, &frame) == FRAME_WHOLE)
        take(agent, frame, context);
    buffer_drop(&agent->inbox, agent->inbox.length - stream.left);
    return true;
}

/* The port reads as ended while the host's side is not connected, as for a moment after a restore. */
static void hear_host(struct agent *agent)
{
    if (!serve_hear_host(agent, obey, NULL))
        usleep(1000);
}

/* It spins, so that nothing else runs between its last word and its first in a guest that is restored. */
static void stay_halted(struct agent *agent)
{
    if (agent->halt == HALT_PAUSING)
        halt(agent);
    while (agent->halt)
        hear_host(agent);
}

/* With one vCPU, a real-time agent whose memory is locked empties the ring before a sample can fill it. */
static void take_position(struct agent *agent)
{
    char *command = xstrdup(COVER_COMMAND);

    agent->monitor.shared->agent_pid = (uint32_t)getpid();
    /* A session's process could be made to write to it. */
    madvise((void *)agent->monitor.shared, sizeof *agent->monitor.shared, MADV_DONTFORK);
    agent->statistics = openat(agent->folders.proc, "stat", O_RDONLY | O_CLOEXEC);
    setsid();
    prctl(PR_SET_NAME, COVER_NAME);
    prctl(PR_SET_MM, PR_SET_MM_ARG_START, command, 0, 0);
    prctl(PR_SET_MM, PR_SET_MM_ARG_END, command + sizeof COVER_COMMAND, 0, 0);
    write_setting("/proc/self/oom_score_adj", "-1000");
    sched_setscheduler(0, SCHED_FIFO | SCHED_RESET_ON_FORK, &(struct sched_param){AGENT_PRIORITY});
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){DROPS_MAX_DESCRIPTORS, 1 << 20});
    malloc_trim(0);
    mlockall(MCL_CURRENT | MCL_FUTURE | MCL_ONFAULT);
}

/* Sending costs more than keeping a small file, so a burst of closed files goes together. */
static void flush_unless_in_burst(struct agent *agent, bool only_closings)
{
    volatile struct hooks_shared *shared = agent->monitor.shared;
    uint64_t now = (uint64_t)clock_steady();

    if (only_closings && agent->watching && !shared->is_urgent && now < shared->flushed + BURST_NANOSECONDS)
        return;
    shared->is_urgent = false;
    outbox_flush(&agent->outbox);
    shared->flushed = now;
}

static void prepare(struct agent *agent)
{
    struct error error;

    take_position(agent);
    if (!gate_start(&agent->gate, &agent->monitor, agent->folders.proc, &error))
        _exit(fprintf(stderr, "agent: %s\n", error.message));
    agent->outbox.stall = gate_stall;
    agent->outbox.context = &agent->gate;
    agent->deadline.triggers = (struct triggers){
        .outbox = &agent->outbox, .monitor = &agent->monitor, .folders = agent->folders, .job = &agent->job};
    agent->wine = (struct wine){
        .outbox = &agent->outbox, .take = watch_take_event, .context = agent, .proc = agent->folders.proc};
    wine_start(&agent->wine, agent->monitor.shared, agent->traits.has_wine_10);
    agent->scripts = (struct scripts){.outbox = &agent->outbox, .monitor = &agent->monitor};
    job_init(&agent->job);
    drops_init(&agent->drops, &agent->outbox, &agent->monitor, agent->folders);
    agent->drops.ignored = agent->traits.has_wine ? WINDOWS_SERVER_FOLDER : NULL;
    agent->dumps = (struct dumps){.outbox = &agent->outbox,
                                  .monitor = &agent->monitor,
                                  .proc = agent->folders.proc,
                                  .trace = agent->traits.has_wine_10 ? &agent->wine.trace : NULL,
                                  .only_job = agent->traits.has_desktop};
    agent->desktop = (struct desktop){.outbox = &agent->outbox, .driver = -1};
    agent->sessions = (struct sessions){.outbox = &agent->outbox, .monitor = &agent->monitor};
}

/* The job goes on with no process of its own, and whatever the boot starts is watched. */
static void resume_job(struct agent *agent)
{
    agent->outbox.sequence = agent->memento.sequence;
    agent->monitor.shared->last_instance += agent->memento.last_instance;
    agent->monitor.shared->learning = false;
    agent->stays = true;
    disks_allow_swapping(true);
    drops_watch(&agent->drops);
    watch_begin(agent, cursor_of_text("root"));
    gate_set_mode(&agent->gate, agent->plan.real_time ? GATE_ABSENT : GATE_WATCHFUL);
}

static bool take_turn(struct agent *agent)
{
    struct pollfd fds[POLL_SESSIONS + SESSIONS_POLLED] = {
        {agent->outbox.channel, POLLIN, 0},    {agent->view.readers, POLLIN, 0},
        {agent->gate.asking, POLLIN, 0},       {agent->monitor.events, POLLIN, 0},
        {agent->drops.closings, POLLIN, 0},    {agent->job.streams[0].fd, POLLIN, 0},
        {agent->job.streams[1].fd, POLLIN, 0}, {agent->desktop.driver, POLLIN, 0}};
    size_t count = agent->watching
                       ? POLL_SESSIONS + sessions_list_waits(&agent->sessions, fds + POLL_SESSIONS)
                       : POLL_GATE;
    int ready = poll(fds, count, watch_milliseconds_to_sleep(agent));
    eventfd_t questions;

    if (fds[POLL_VIEW].revents)
        view_refresh(&agent->view, agent->statistics);
    if (fds[POLL_HOST].revents)
        hear_host(agent);
    if (agent->watching && !agent->halt)
        watch_look(agent, false, fds[POLL_CLOSINGS].revents,
                   fds[POLL_OUTPUT].revents || fds[POLL_ERRORS].revents);
    stay_halted(agent);
    if (agent->plan.live)
        sessions_pump(&agent->sessions);
    if (agent->watching && fds[POLL_GATE].revents && eventfd_read(agent->gate.asking, &questions) == 0)
        watch_send_status(agent, true);
    return fds[POLL_CLOSINGS].revents && ready == 1 + (fds[POLL_EVENTS].revents != 0);
}

void serve(struct agent *agent, int init_waits)
{
    prepare(agent);
    if (agent->has_rebooted)
        resume_job(agent);
    else
        serve_greet(agent);
    close(init_waits);
    for (bool only_closings = false;; only_closings = take_turn(agent))
        flush_unless_in_burst(agent, only_closings);
}
