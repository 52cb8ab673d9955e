/*
 * The guest agent, which is the initramfs's /init. It attaches the hooks before the root is entered, then
 * forks: the first process becomes the image's init, and the second serves the host.
 */
#include <fcntl.h>
#include <linux/random.h>
#include <malloc.h>
#include <poll.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include "common/clock.h"
#include "common/io.h"
#include "common/limits.h"
#include "common/packages.h"
#include "common/text.h"
#include "common/windows.h"
#include "introspection/agent/boot.h"
#include "introspection/agent/connections.h"
#include "introspection/agent/deadline.h"
#include "introspection/agent/desktop.h"
#include "introspection/agent/disks.h"
#include "introspection/agent/drops.h"
#include "introspection/agent/dumps.h"
#include "introspection/agent/gate.h"
#include "introspection/agent/groups.h"
#include "introspection/agent/init.h"
#include "introspection/agent/job.h"
#include "introspection/agent/probes.h"
#include "introspection/agent/scripts.h"
#include "introspection/agent/sleepers.h"
#include "introspection/agent/wine/wine.h"

/* At shutdown, systemd spares a process whose command line starts with "@". */
#define COVER_NAME "acpid"
#define COVER_COMMAND "@usr/sbin/" COVER_NAME

/* A job is over once the guest has also come to rest, since it may have asked init for a reboot, say. */
#define QUIET_CHECKS 3
#define QUIET_INTERVAL (10 * MILLISECOND)

#define INSTALLING "step\0install" /* the start of a notice */

struct agent {
    struct outbox outbox;
    struct monitor monitor;
    struct job job;
    struct boot_folders folders;
    struct drops drops;
    struct dumps dumps;
    struct scripts scripts;
    struct gate gate;
    struct deadline deadline;
    struct traits traits;
    struct wine wine;
    struct desktop desktop;
    struct wire_sync plan;
    struct buffer inbox;
    int random, statistics;
    uint32_t driver; /* the pid of the package driver, if that runs the job */
    size_t notices;
    bool watching, ended_idle;
    bool is_opening;       /* the job is the desktop's, and lasts as long as its driver is at work */
    unsigned quiet_checks; /* in a row, since the job's last process ended */
    int64_t next_check;
};

static void take_notice(struct agent *agent, const struct wire_event *event, struct cursor text)
{
    if (event->pid != agent->driver || agent->notices++ >= LIMIT_NOTICES)
        return;
    outbox_add_split(&agent->outbox, *event, text);
    agent->drops.awaits_installer |=
        text.left >= sizeof INSTALLING && memcmp(text.data, INSTALLING, sizeof INSTALLING) == 0;
}

static void take_event(void *context, const struct wire_event *event, const char *parts)
{
    struct agent *agent = context;

    if (wine_take_request(&agent->wine, event, parts) || !agent->plan.record)
        return;
    agent->quiet_checks = 0;
    wine_notice(&agent->wine, event, parts);
    if (event->kind == KIND_NOTICE)
        take_notice(agent, event, (struct cursor){(const uint8_t *)parts, event->lengths[0]});
    else if (!scripts_collect(&agent->scripts, event, parts) && event->kind < KIND_END)
        outbox_add_event(&agent->outbox, *event, parts);
    if (event->kind == REQUEST_DUMP && event->pid != agent->driver)
        dumps_take_request(&agent->dumps, event);
    drops_notice(&agent->drops, event, parts);
    persistence_notice(&agent->deadline.persistence, event, parts);
}

static void say_hello(struct agent *agent)
{
    outbox_add(&agent->outbox, WIRE_HELLO, &(uint32_t){WIRE_VERSION}, sizeof(uint32_t));
}

/* Every run starts from one snapshot, with the date and the random state of the day when it was taken. */
static void synchronise(struct agent *agent, struct cursor payload)
{
    struct wire_sync sync = {0};
    struct {
        int bits, size;
        uint8_t bytes[sizeof sync.seed];
    } entropy = {8 * sizeof sync.seed, sizeof sync.seed, {0}};

    cursor_copy(&payload, &sync, sizeof sync);
    memcpy(entropy.bytes, sync.seed, sizeof sync.seed);
    ioctl(agent->random, RNDADDENTROPY, &entropy);
    ioctl(agent->random, RNDRESEEDCRNG);
    clock_settime(CLOCK_REALTIME, &(struct timespec){sync.date / SECOND, sync.date % SECOND});
    disks_allow_swapping(sync.record);
    agent->plan = sync;
    job_clear(&agent->job);
    agent->outbox.sequence = 0;
    agent->monitor.shared->events_lost = agent->monitor.shared->skips = agent->monitor.shared->skipped = 0;
    say_hello(agent);
}

static void send_status(struct agent *agent, bool asking)
{
    volatile struct hooks_shared *shared = agent->monitor.shared;
    struct wire_status status = {
        .time = (uint64_t)clock_steady(),
        .started = (uint64_t)agent->deadline.started,
        .end = (uint64_t)agent->deadline.end,
        .events_lost = shared->events_lost,
        .skips = shared->skips,
        .skipped = shared->skipped,
        .frames = shared->frames,
        .first_frame = shared->first_frame,
        .last_frame = shared->last_frame,
        .files_omitted = agent->drops.omitted,
        .dumps_omitted = agent->dumps.omitted,
        .processes = agent->is_opening ? agent->desktop.driver >= 0 : shared->job_processes,
        .start_error = agent->job.start_error,
        .wait_status = agent->job.wait_status,
        .idle = agent->watching
                    ? !asking && shared->frames && gate_finds_idle(&agent->gate, agent->statistics)
                    : agent->ended_idle,
        .last = !agent->watching,
        .asking = asking,
        .connected = asking && agent->plan.lab && connections_await_outside(agent->folders.proc),
    };

    shared->first_frame = 0;
    outbox_add(&agent->outbox, WIRE_STATUS, &status, sizeof status);
}

static bool has_come_to_rest(struct agent *agent)
{
    if (agent->quiet_checks < QUIET_CHECKS && clock_steady() >= agent->next_check) {
        agent->quiet_checks = gate_finds_idle(&agent->gate, agent->statistics) ? agent->quiet_checks + 1 : 0;
        agent->next_check = clock_steady() + QUIET_INTERVAL;
    }
    return agent->quiet_checks == QUIET_CHECKS;
}

static void report_hindrances(struct agent *agent)
{
    uint32_t shortages = agent->monitor.shared->shortages;

    if (shortages & SHORT_OF_MEMORY)
        outbox_report(&agent->outbox, (struct wire_event){.kind = KIND_SHORTAGE}, "memory", strlen("memory"));
    if (shortages & SHORT_OF_DISK)
        outbox_report(&agent->outbox, (struct wire_event){.kind = KIND_SHORTAGE}, "disk", strlen("disk"));
    sleepers_report(&agent->monitor, &agent->outbox);
}

static void finish(struct agent *agent)
{
    agent->ended_idle = gate_finds_idle(&agent->gate, agent->statistics);
    agent->monitor.shared->recording = false;
    agent->watching = false;
    gate_set_mode(&agent->gate, GATE_SHUT);
    monitor_drain(&agent->monitor);
    scripts_flush(&agent->scripts);
    report_hindrances(agent);
    wine_look(&agent->wine, true);
    drops_keep_rest(&agent->drops);
    dumps_take_living(&agent->dumps);
    if (!agent->plan.record) {
        groups_arrange();
        drops_watch(&agent->drops);
        schedule_learn(&agent->deadline.schedule);
    }
}

/* The count is read first, so that every event of a job that has ended is in the ring already. */
static void watch(struct agent *agent, bool stop, bool has_closings, bool has_output)
{
    bool ended = agent->monitor.shared->job_processes == 0;

    monitor_drain(&agent->monitor);
    wine_look(&agent->wine, false);
    if (has_closings)
        drops_keep_closed(&agent->drops);
    if (has_output)
        job_collect(&agent->job, &agent->outbox, ended);
    desktop_listen(&agent->desktop);

    bool at_rest = ended && !agent->is_opening && has_come_to_rest(agent);

    if (stop || (agent->is_opening && agent->desktop.driver < 0) ||
        !deadline_goes_on(&agent->deadline, at_rest)) {
        finish(agent);
        job_collect(&agent->job, &agent->outbox, ended);
        send_status(agent, false);
    }
    wine_hold(&agent->wine,
              at_rest && agent->watching && persistence_awaits_only_tasks(&agent->deadline.persistence));
    /* What an image's ready script leaves running is part of the image. */
    if (!agent->plan.record && !agent->job.pid && agent->monitor.shared->job_processes)
        monitor_disown(&agent->monitor);
    if (agent->monitor.shared->job_processes)
        agent->quiet_checks = 0;
}

static int milliseconds_to_sleep(const struct agent *agent)
{
    bool settling =
        !agent->is_opening && !agent->monitor.shared->job_processes && agent->quiet_checks < QUIET_CHECKS;

    int64_t next = settling ? agent->next_check : deadline_next(&agent->deadline);

    if (agent->wine.screens.due && agent->wine.screens.due < next)
        next = agent->wine.screens.due;
    return agent->watching ? clock_milliseconds_until(next) : -1;
}

static void begin(struct agent *agent, struct frame frame)
{
    struct cursor user = frame.payload;

    agent->is_opening = frame.type == WIRE_OPEN;
    close_fd(&agent->job.file);
    agent->watching = true;
    agent->quiet_checks = 0;
    drops_begin(&agent->drops);
    dumps_begin(&agent->dumps);
    schedule_report(&agent->deadline.schedule, &agent->outbox);
    wine_begin(&agent->wine, &agent->plan);
    agent->monitor.shared->recording = agent->plan.record;
    deadline_begin(&agent->deadline, &agent->plan, user);
    send_status(agent, false);
    outbox_flush(&agent->outbox);
    if (agent->is_opening)
        agent->job.start_error =
            agent->job.start_error ?: desktop_open(&agent->desktop, &agent->job.arguments);
    else
        job_start(&agent->job, user, &agent->outbox);
    if (agent->job.arguments.count > PACKAGE_DRIVER_WORD &&
        text_is(agent->job.arguments.items[PACKAGE_DRIVER_WORD], PACKAGE_DRIVER))
        agent->driver = (uint32_t)agent->job.pid;
    gate_set_mode(&agent->gate, agent->plan.real_time ? GATE_ABSENT : GATE_WATCHFUL);
}

static void obey(struct agent *agent, struct frame frame)
{
    struct wire_grant grant;

    if (frame.type == WIRE_SYNC)
        synchronise(agent, frame.payload);
    else if (frame.type == WIRE_START || frame.type == WIRE_OPEN)
        begin(agent, frame);
    else if (frame.type < WIRE_START || frame.type == WIRE_ZEROS)
        job_prepare(&agent->job, frame);
    else if (frame.type == WIRE_GRANT && cursor_copy(&frame.payload, &grant, sizeof grant))
        gate_grant(&agent->gate, grant);
    else if (agent->watching)
        watch(agent, frame.type == WIRE_STOP, true, true);
    if (frame.type == WIRE_POLL && agent->watching)
        send_status(agent, false);
}

static void hear_host(struct agent *agent)
{
    char block[65536];
    ssize_t count = read(agent->outbox.channel, block, sizeof block);
    struct frame frame;

    /* The port reads as ended while the host's side is not connected, as for a moment after a restore. */
    if (count <= 0) {
        usleep(1000);
        return;
    }
    buffer_add(&agent->inbox, block, (size_t)count);

    struct cursor stream = {agent->inbox.data, agent->inbox.length};

    while (frame_take(&stream, &frame) == FRAME_WHOLE)
        obey(agent, frame);
    buffer_drop(&agent->inbox, agent->inbox.length - stream.left);
}

/* With one vCPU, a real-time agent whose memory is locked empties the ring before a sample can fill it. */
static void take_position(struct agent *agent)
{
    char *command = xstrdup(COVER_COMMAND);

    agent->monitor.shared->agent_pid = (uint32_t)getpid();
    agent->random = open("/dev/urandom", O_WRONLY | O_CLOEXEC);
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

static _Noreturn void serve(struct agent *agent)
{
    struct error error;
    eventfd_t questions;

    take_position(agent);
    if (!gate_start(&agent->gate, &agent->monitor, agent->folders.proc, &error))
        _exit(fprintf(stderr, "agent: %s\n", error.message));
    agent->outbox.stall = gate_stall;
    agent->outbox.context = &agent->gate;
    agent->deadline.triggers = (struct triggers){
        .outbox = &agent->outbox, .monitor = &agent->monitor, .folders = agent->folders, .job = &agent->job};
    agent->wine = (struct wine){
        .outbox = &agent->outbox, .take = take_event, .context = agent, .proc = agent->folders.proc};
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
    say_hello(agent);
    for (bool only_closings = false;;) {
        struct pollfd fds[] = {{agent->outbox.channel, POLLIN, 0},    {agent->gate.asking, POLLIN, 0},
                               {agent->monitor.events, POLLIN, 0},    {agent->drops.closings, POLLIN, 0},
                               {agent->job.streams[0].fd, POLLIN, 0}, {agent->job.streams[1].fd, POLLIN, 0},
                               {agent->desktop.driver, POLLIN, 0}};

        flush_unless_in_burst(agent, only_closings);
        poll(fds, agent->watching ? COUNT_OF(fds) : 1, milliseconds_to_sleep(agent));
        only_closings = fds[3].revents && !fds[0].revents && !fds[1].revents && !fds[4].revents &&
                        !fds[5].revents && !fds[6].revents;
        if (fds[0].revents)
            hear_host(agent);
        if (agent->watching)
            watch(agent, false, fds[3].revents, fds[4].revents || fds[5].revents);
        if (agent->watching && fds[1].revents && eventfd_read(agent->gate.asking, &questions) == 0)
            send_status(agent, true);
    }
}

int main(void)
{
    struct agent agent = {.traits = init_read_traits()};
    struct error error;

    if (getpid() != 1) {
        fputs("this program runs only as a guest's first process\n", stderr);
        return EXIT_FAILURE;
    }
    if (boot_prepare(&error) && (agent.outbox.channel = boot_open_channel(&error)) >= 0 &&
        monitor_attach(&agent.monitor, agent.traits.has_wine, take_event, &agent, &error) &&
        boot_configure_network(&error) && (boot_free_real_time(), boot_enter_root(&agent.folders, &error))) {
        init_furnish(&agent.traits);
        probes_attach(&agent.monitor);
        boot_calm();
        boot_age();

        pid_t pid = fork();

        if (pid == 0)
            serve(&agent);
        if (pid > 0)
            init_become(agent.traits);
        error_system(&error, "cannot start init");
    }
    fprintf(stderr, "agent: %s\n", error.message);
    sleep(1); /* for the console to print it before the kernel panics */
    return EXIT_FAILURE;
}

/*
 * The static libelf of elfutils 0.192, as in Debian 13, lacks these two (sourceware bug 32293). They look
 * after a tree that only elf_getdata_rawchunk fills, and libbpf does not call that.
 */
__attribute__((weak)) void eu_search_tree_init(void *tree);
__attribute__((weak)) void eu_search_tree_fini(void *tree, void (*free_node)(void *));

void eu_search_tree_init(void *tree)
{
    (void)tree;
}

void eu_search_tree_fini(void *tree, void (*free_node)(void *))
{
    (void)tree;
    (void)free_node;
}
