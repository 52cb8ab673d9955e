#include "introspection/agent/watch.h"

#include <signal.h>
#include <string.h>

#include "common/clock.h"
#include "common/io.h"
#include "common/packages.h"
#include "common/text.h"
#include "introspection/agent/connections.h"
#include "introspection/agent/groups.h"
#include "introspection/agent/sleepers.h"

/* A job is over once the guest has also come to rest, since it may have asked init for a reboot, say. */
#define QUIET_CHECKS 3
#define QUIET_INTERVAL (10 * MILLISECOND)

#define INSTALLING "step\0install" /* the start of a notice */

#define SHUTDOWN_TIME (200 * SECOND) /* after which the guest is rebooted without init's help */
#define BOOT_TIME (30 * SECOND)      /* by which init has made the control groups */
#define REBOOT_SIGNAL (SIGRTMIN + 5) /* systemd(1) */

static void take_notice(struct agent *agent, const struct wire_event *event, struct cursor text)
{
    if (event->pid != agent->driver || agent->notices++ >= LIMIT_NOTICES)
        return;
    outbox_add_split(&agent->outbox, *event, text);
    agent->drops.awaits_installer |=
        text.left >= sizeof INSTALLING && memcmp(text.data, INSTALLING, sizeof INSTALLING) == 0;
}

/* The second number of an exec says that the image runs this command at every boot. */
static void add_event(struct agent *agent, struct wire_event event, const char *parts)
{
    if (agent->has_rebooted && event.kind == KIND_EXEC &&
        routine_has(&agent->memento.routine, &event, parts)) {
        event.numbers[1] = true;
        monitor_release(&agent->monitor, event.pid);
    }
    outbox_add_event(&agent->outbox, event, parts);
}

void watch_take_event(void *context, const struct wire_event *event, const char *parts)
{
    struct agent *agent = context;
    bool is_analysts = event->instance & WIRE_ANALYST;

    if (!agent->plan.record && event->kind == KIND_EXEC && event->result == 0)
        routine_learn(&agent->memento.routine, event, parts);
    if (wine_take_request(&agent->wine, event, parts) || !agent->plan.record)
        return;
    agent->quiet_checks = 0;
    agent->must_reboot |= event->kind == REQUEST_REBOOT && agent->plan.may_reboot;
    if (event->kind == REQUEST_PAUSE && agent->monitor.shared->pauses) {
        agent->monitor.shared->pauses = false;
        agent->halt = agent->halt ?: HALT_PAUSING;
    }
    wine_notice(&agent->wine, event, parts);
    if (event->kind == KIND_NOTICE)
        take_notice(agent, event, (struct cursor){(const uint8_t *)parts, event->lengths[0]});
    else if (!scripts_collect(&agent->scripts, event, parts) && event->kind < KIND_END)
        add_event(agent, *event, parts);
    if (event->kind == REQUEST_DUMP && event->pid != agent->driver && !is_analysts)
        dumps_take_request(&agent->dumps, event);
    drops_notice(&agent->drops, event, parts);
    if (!is_analysts)
        persistence_notice(&agent->deadline.persistence, event, parts);
}

void watch_send_status(struct agent *agent, bool asking)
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
        .last = !agent->watching && !agent->must_reboot,
        .settled = agent->is_settled,
        .attended = agent->is_settled || (!agent->stays && sessions_are_open(&agent->sessions)),
        .halt = agent->halt,
        .interrupted = agent->is_interrupted,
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

void watch_limit_memory(struct agent *agent)
{
    agent->memory_mib = agent->plan.memory_mib;
    groups_limit_memory(agent->memory_mib * MIB);
}

static void arrange_groups(struct agent *agent)
{
    groups_arrange();
    watch_limit_memory(agent);
    agent->is_arranged = true;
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
        agent->monitor.shared->learning = false;
        arrange_groups(agent);
        drops_watch(&agent->drops);
        schedule_learn(&agent->deadline.schedule);
    }
}

/* The host replaces the machine. Until then, nothing else may run. */
static _Noreturn void go_down(struct agent *agent)
{
    agent->must_reboot = true;
    job_collect(&agent->job, &agent->outbox, false);
    finish(agent);
    monitor_report_ends(&agent->monitor, &agent->outbox);
    agent->memento.date = clock_read(CLOCK_REALTIME);
    agent->memento.sequence = agent->outbox.sequence;
    agent->memento.last_instance = agent->monitor.shared->last_instance;
    agent->halt = fchdir(agent->folders.changes) == 0 && chdir(basename(BOOT_CHANGES)) == 0 &&
                          carry_out(&agent->outbox, &agent->memento)
                      ? HALT_REBOOTING
                      : HALT_TOO_LARGE;
    watch_send_status(agent, false);
    for (;;)
        outbox_flush(&agent->outbox);
}

/* An orderly shutdown lets the job do what it has saved for one. */
static void pull_reboot(struct agent *agent)
{
    if (agent->awaits_reboot)
        go_down(agent);
    agent->is_interrupted |= agent->monitor.shared->job_processes > 0;
    if (access("/run/systemd/system", F_OK) < 0 || kill(1, REBOOT_SIGNAL) < 0)
        go_down(agent);
    agent->awaits_reboot = true;
    watch_prolong(agent, SHUTDOWN_TIME, true);
}

void watch_prolong(struct agent *agent, int64_t guest_time, bool stays)
{
    agent->deadline.end = clock_steady() + guest_time;
    if (stays)
        agent->deadline.latest_end = 0;
    agent->stays = stays;
    agent->is_settled = false;
    agent->quiet_checks = 0;
}

void watch_catch_up(struct agent *agent)
{
    monitor_drain(&agent->monitor);
    scripts_flush(&agent->scripts);
    while (drops_keep_closed(&agent->drops))
        continue;
    job_collect(&agent->job, &agent->outbox, false);
}

/* The gate has to ask again, and is then told to keep the real pace. */
static void settle(struct agent *agent)
{
    agent->is_settled = true;
    agent->stays = false;
    agent->deadline.end = clock_steady();
    gate_grant(&agent->gate, (struct wire_grant){0});
    watch_send_status(agent, false);
}

/* The count is read first, so that every event of a job that has ended is in the ring already. */
void watch_look(struct agent *agent, bool stop, bool has_closings, bool has_output)
{
    bool ended = agent->monitor.shared->job_processes == 0;

    monitor_drain(&agent->monitor);
    if (agent->must_reboot)
        go_down(agent);
    wine_look(&agent->wine, false);
    if (has_closings)
        drops_keep_closed(&agent->drops);
    if (has_output)
        job_collect(&agent->job, &agent->outbox, ended);
    desktop_listen(&agent->desktop);
    if (agent->has_rebooted && !agent->is_arranged && clock_steady() > agent->deadline.started + BOOT_TIME)
        arrange_groups(agent);

    bool at_rest =
        ended && !agent->is_opening && !agent->is_settled && !agent->stays && has_come_to_rest(agent);
    bool is_over = !stop && !agent->is_settled &&
                   ((agent->is_opening && !agent->stays && agent->desktop.driver < 0) ||
                    !deadline_goes_on(&agent->deadline, at_rest));

    if (is_over && agent->plan.may_reboot && agent->plan.triggers & WIRE_TRIGGER_REBOOT) {
        pull_reboot(agent);
    } else if (is_over && agent->plan.live) {
        job_collect(&agent->job, &agent->outbox, ended);
        settle(agent);
    } else if (is_over || stop) {
        finish(agent);
        job_collect(&agent->job, &agent->outbox, ended);
        watch_send_status(agent, false);
    }
    wine_hold(&agent->wine,
              at_rest && agent->watching && persistence_awaits_only_tasks(&agent->deadline.persistence));
    /* What an image's ready script leaves running is part of the image. */
    if (!agent->plan.record && !agent->job.pid && agent->monitor.shared->job_processes)
        monitor_disown(&agent->monitor);
    if (agent->monitor.shared->job_processes)
        agent->quiet_checks = 0;
}

int watch_milliseconds_to_sleep(const struct agent *agent)
{
    bool settling = !agent->is_opening && !agent->stays && !agent->monitor.shared->job_processes &&
                    agent->quiet_checks < QUIET_CHECKS;

    int64_t next = settling ? agent->next_check : deadline_next(&agent->deadline);

    if (agent->wine.screens.due && agent->wine.screens.due < next)
        next = agent->wine.screens.due;
    return agent->watching && !agent->is_settled ? clock_milliseconds_until(next) : -1;
}

void watch_begin(struct agent *agent, struct cursor user)
{
    close_fd(&agent->job.file);
    agent->watching = true;
    agent->quiet_checks = 0;
    if (agent->is_arranged && agent->memory_mib != agent->plan.memory_mib)
        watch_limit_memory(agent);
    drops_begin(&agent->drops);
    dumps_begin(&agent->dumps);
    schedule_report(&agent->deadline.schedule, &agent->outbox);
    wine_begin(&agent->wine, &agent->plan);
    agent->monitor.shared->recording = agent->plan.record;
    agent->monitor.shared->pauses = agent->plan.pauses == WIRE_PAUSE_AT_NETWORK;
    deadline_begin(&agent->deadline, &agent->plan, user);
    watch_send_status(agent, false);
    outbox_flush(&agent->outbox);
}

void watch_start_job(struct agent *agent, struct cursor user)
{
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
