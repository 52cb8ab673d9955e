#include "introspection/agent/gate.h"

#include <bpf/libbpf.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>
#include <x86intrin.h>

#include "common/clock.h"
#include "introspection/agent/disks.h"

#define STACK_BYTES 65536
#define SPINS 64

static bool count_tasks(int statistics, const char *expected)
{
    char text[8192];
    ssize_t count = pread(statistics, text, sizeof text, 0);

    return count > 0 && memmem(text, (size_t)count, expected, strlen(expected));
}

/* A gate that was open may have been woken, and not have run yet. */
bool gate_finds_idle(const struct gate *gate, int statistics)
{
    bool asleep = gate->waiting && (gate->mode == GATE_ABSENT || gate->shared->gate_is_open);

    return count_tasks(statistics,
                       asleep ? "procs_running 1\nprocs_blocked 0\n" : "procs_running 2\nprocs_blocked 0\n");
}

/* The file has the counts of reads and of writes that are under way. */
static bool disk_is_quiet(int disk)
{
    char text[32] = "";

    return pread(disk, text, sizeof text - 1, 0) <= 0 || !strpbrk(text, "123456789");
}

static bool disks_are_quiet(const struct gate *gate)
{
    return disk_is_quiet(gate->disks[0]) && disk_is_quiet(gate->disks[1]);
}

static bool network_is_quiet(const struct gate *gate)
{
    return gate->grant.frames == gate->shared->frames && clock_steady() < gate->grant.until;
}

/* The emulator's clock counts instructions, and this one is slow there, so little guest time goes by. */
static void spin(const struct gate *gate, uint64_t changes)
{
    for (int spin = 0; spin < SPINS && gate->changes == changes; spin++)
        __rdtsc();
}

static void sleep_until_stirred(struct gate *gate, int64_t until)
{
    struct pollfd fds[] = {{gate->bell, POLLIN, 0}, {ring_buffer__epoll_fd(gate->stirs), POLLIN, 0}};
    int64_t now = clock_steady(), left = until > now ? until - now : 0;
    eventfd_t rings;

    gate->waiting = true;
    ppoll(fds, 2, until == INT64_MAX ? NULL : &(struct timespec){left / SECOND, left % SECOND}, NULL);
    gate->waiting = false;
    if (fds[0].revents)
        eventfd_read(gate->bell, &rings);
    ring_buffer__consume(gate->stirs);
}

/* It counts as open before it looks, so whatever happens after that wakes it. */
static bool open_if_quiet(struct gate *gate)
{
    gate->shared->gate_is_open = true;

    bool quiet =
        gate->mode == GATE_WATCHFUL && !gate->stalled && network_is_quiet(gate) && disks_are_quiet(gate);

    gate->shared->skipping = quiet && !gate->grant.paced;
    if (quiet)
        sleep_until_stirred(gate, gate->grant.until);
    gate->shared->gate_is_open = gate->shared->skipping = false;
    return quiet;
}

static void *keep(void *context)
{
    struct gate *gate = context;

    gate->shared->gate_thread = (uint32_t)gettid();
    sched_setscheduler(0, SCHED_IDLE, &(struct sched_param){0});
    for (;;) {
        uint64_t changes = gate->changes;

        if (gate->mode == GATE_ABSENT) {
            sleep_until_stirred(gate, INT64_MAX);
        } else if (gate->mode == GATE_SHUT || gate->asked) {
            spin(gate, changes);
        } else if (!open_if_quiet(gate) && !network_is_quiet(gate) && disks_are_quiet(gate) &&
                   count_tasks(gate->statistics, "procs_running 1\n")) {
            gate->asked = true;
            eventfd_write(gate->asking, 1);
        }
    }
    return NULL;
}

static int ignore_stir(void *context, void *record, size_t size)
{
    (void)context, (void)record, (void)size;
    return 0;
}

bool gate_start(struct gate *gate, const struct monitor *monitor, int proc, struct error *error)
{
    pthread_attr_t small;
    pthread_t thread;

    gate->shared = monitor->shared;
    gate->stirs = ring_buffer__new(monitor->stirs, ignore_stir, NULL, NULL);
    gate->bell = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    gate->asking = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    gate->disks[0] = open("/sys/block/" DISK_ROOT "/inflight", O_RDONLY | O_CLOEXEC);
    gate->disks[1] = open("/sys/block/" DISK_SCRATCH "/inflight", O_RDONLY | O_CLOEXEC);
    gate->statistics = openat(proc, "stat", O_RDONLY | O_CLOEXEC);
    return (gate->stirs && gate->bell >= 0 && gate->asking >= 0 && gate->disks[0] >= 0 &&
            gate->disks[1] >= 0 && pthread_attr_init(&small) == 0 &&
            pthread_attr_setstacksize(&small, STACK_BYTES) == 0 &&
            pthread_create(&thread, &small, keep, gate) == 0) ||
           error_system(error, "cannot start the gate");
}

static void ring(struct gate *gate)
{
    gate->changes++;
    gate->shared->gate_is_open = false;
    eventfd_write(gate->bell, 1);
}

void gate_set_mode(struct gate *gate, enum gate_mode mode)
{
    eventfd_t questions;

    eventfd_read(gate->asking, &questions);
    gate->mode = mode;
    gate_grant(gate, (struct wire_grant){.frames = gate->shared->frames, .until = INT64_MAX});
}

void gate_grant(struct gate *gate, struct wire_grant grant)
{
    gate->grant = grant;
    gate->asked = false;
    ring(gate);
}

void gate_stall(void *context, bool stalled)
{
    struct gate *gate = context;

    gate->stalled = stalled;
    ring(gate);
}
