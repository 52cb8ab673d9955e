/*
 * The guest agent, which is the initramfs's /init. It attaches the hooks before the root is entered, then
 * forks: the first process becomes the image's init, and the second serves the host.
 */
#include <fcntl.h>
#include <sched.h>
#include <stdio.h>

#include "common/clock.h"
#include "common/io.h"
#include "introspection/agent/card.h"
#include "introspection/agent/probes.h"
#include "introspection/agent/serve.h"
#include "introspection/agent/watch.h"

#define FIRMWARE_TIME (9 * SECOND) /* by which a reboot moves the date on */

static void take_carried(struct agent *agent, struct frame frame, void *arrival)
{
    if (frame.type == WIRE_CARRY)
        carry_in(arrival, frame.payload);
    else if (frame.type == WIRE_BOOT)
        agent->has_rebooted = cursor_copy(&frame.payload, &agent->plan, sizeof agent->plan);
}

/* The host takes a snapshot here, and restores it for each reboot. A sleep would be skipped, so this spins.
 */
static bool await_disk(struct agent *agent, struct error *error)
{
    struct arrival arrival = {.file = -1};

    if (chdir(BOOT_CHANGES) < 0)
        return error_system(error, "cannot enter " BOOT_CHANGES);
    serve_greet(agent);
    (void)!write_all(agent->outbox.channel, agent->outbox.frames.data, agent->outbox.frames.length);
    buffer_clear(&agent->outbox.frames);
    for (; !agent->has_rebooted; sched_yield())
        serve_hear_host(agent, take_carried, &arrival);
    close_fd(&arrival.file);
    free(arrival.path);
    agent->memento = arrival.memento;
    agent->plan.date = arrival.memento.date + FIRMWARE_TIME;
    serve_refresh(agent, &agent->plan);
    return true;
}

static void dress(struct agent *agent, const struct wire_machine *machine)
{
    volatile struct hooks_shared *shared = agent->monitor.shared;

    agent->view = view_cover(machine);
    shared->all_processors = agent->view.cpus > 1 ? UINT64_MAX >> (64 - agent->view.cpus) : 0;
    shared->more_blocks = (machine->disk_gib * GIB / 50 * 49 - LIMIT_SCRATCH_BYTES) / 4096;
}

/* Placing the probes runs the shell. That is done in the image, since a sample may have changed the root. */
static bool boot(struct agent *agent, struct error *error)
{
    struct wire_machine machine;
    char *layers = NULL;
    bool ok = boot_prepare(error) && (agent->outbox.channel = boot_open_channel(error)) >= 0 &&
              monitor_attach(&agent->monitor, agent->traits.has_wine, watch_take_event, agent, error) &&
              card_configure(error) && boot_read_machine(&machine, error) &&
              (layers = boot_mount_image(&machine, error));

    if (ok) {
        agent->random = open("/dev/urandom", O_WRONLY | O_CLOEXEC);
        boot_free_real_time();
        boot_visit_image(probes_attach, &agent->monitor);
        boot_calm();
        dress(agent, &machine);
    }
    ok =
        ok && (!machine.waits || await_disk(agent, error)) && boot_enter_root(layers, &agent->folders, error);
    free(layers);
    if (!ok)
        return false;
    init_furnish(&agent->traits);
    if (!agent->has_rebooted)
        boot_age(machine.age);
    agent->monitor.shared->learning = true;
    return true;
}

int main(void)
{
    struct agent agent = {.traits = init_read_traits()};
    struct error error;
    int ready[2];

    if (getpid() != 1) {
        fputs("this program runs only as a guest's first process\n", stderr);
        return EXIT_FAILURE;
    }
    if (boot(&agent, &error)) {
        pid_t pid = pipe2(ready, O_CLOEXEC) == 0 ? fork() : -1;

        if (pid == 0)
            serve(&agent, ready[1]);
        if (pid > 0 && close(ready[1]) == 0 && read(ready[0], &(char){0}, 1) == 0)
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
