/* The emulated engine: drives QEMU's software emulation, inside the same jail as QEMU itself. */
#include <string.h>
#include <sys/socket.h>

#include "common/io.h"
#include "common/jail/jail.h"
#include "common/limits.h"
#include "vmm/emulated/monitor.h"

#define RFLAGS_INTERRUPTS (1U << 9)
#define MAX_STATE_BYTES (64 * MIB)

/* RAM is in a file of its own, so a migration carries only the rest. */
#define CAPABILITIES                                                                                         \
    "{\"capabilities\": [{\"capability\": \"x-ignore-shared\", \"state\": true},"                            \
    " {\"capability\": \"events\", \"state\": true}]}"

/* Returns our end of a socket that carries the state, or -1. QEMU has deprecated a file's descriptor here. */
static int start_migration(struct monitor *monitor, const char *command, struct error *error)
{
    int pair[2] = {-1, -1};
    bool ok = (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, pair) == 0 ||
               error_system(error, "cannot make a socket for QEMU")) &&
              monitor_execute(monitor, "getfd", "{\"fdname\": \"state\"}", pair[1], error) &&
              monitor_execute(monitor, command, "{\"uri\": \"fd:state\"}", -1, error);

    close_fd(&pair[1]);
    if (!ok)
        close_fd(&pair[0]);
    return pair[0];
}

static bool restore(struct monitor *monitor, struct error *error)
{
    struct cursor state = {0};
    /* Otherwise QEMU announces the guest's address on the network, in packets that the guest never sent. */
    int stream =
        map_file(MACHINE_FD_STATE, &state, error) &&
                monitor_execute(monitor, "migrate-set-parameters", "{\"announce-rounds\": 0}", -1, error)
            ? start_migration(monitor, "migrate-incoming", error)
            : -1;
    bool started = stream >= 0;

    /* If QEMU stops reading, it says why. */
    if (started)
        send(stream, state.data, state.left, MSG_NOSIGNAL);
    close_fd(&stream);
    unmap_file(state);
    close(MACHINE_FD_STATE);
    return started && monitor_await_migration(monitor, error);
}

static bool save(struct monitor *monitor, struct error *error)
{
    struct buffer state = {0};
    int stream = start_migration(monitor, "migrate", error);
    bool ok =
        stream >= 0 &&
        (read_all(stream, MAX_STATE_BYTES, &state) || error_system(error, "cannot read QEMU's state")) &&
        monitor_await_migration(monitor, error) &&
        (write_all(MACHINE_FD_STATE, state.data, state.length) ||
         error_system(error, "cannot write the snapshot's state"));

    close_fd(&stream);
    buffer_free(&state);
    return ok;
}

/* A migration would carry all of a private mapping. This command is not only for Xen, whatever its name. */
static bool save_devices(struct monitor *monitor, int file, struct error *error)
{
    return monitor_execute(monitor, "add-fd", "{\"fdset-id\": 3}", file, error) &&
           monitor_execute(monitor, "xen-save-devices-state",
                           "{\"filename\": \"/dev/fdset/3\", \"live\": false}", -1, error) &&
           monitor_execute(monitor, "remove-fd", "{\"fdset-id\": 3}", -1, error);
}

static bool probe(struct monitor *monitor, struct error *error)
{
    if (!monitor_execute(monitor, "human-monitor-command", "{\"command-line\": \"info registers\"}", -1,
                         error))
        return false;

    jail_tell(MACHINE_ALIVE, NULL, 0);

    const char *registers = json_text(monitor->reply, "return"), *flags = strstr(registers, "FL=");

    if (!monitor->down && flags && strstr(registers, "HLT=1") &&
        !(strtoul(flags + strlen("FL="), NULL, 16) & RFLAGS_INTERRUPTS)) {
        monitor->down = true;
        monitor->cause = MACHINE_HALT;
    }
    return true;
}

static bool obey(struct monitor *monitor, struct error *error)
{
    struct message command;
    bool ok;

    if (!message_receive(ROLE_CONTROL_FD, &command, true, 0))
        return error_system(error, "cannot hear the supervisor");
    switch (command.type) {
    case MACHINE_RESUME:
        return monitor_execute(monitor, "cont", "{}", -1, error);
    case MACHINE_PROBE:
        return probe(monitor, error);
    case MACHINE_HOLD:
        ok = monitor_execute(monitor, "stop", "{}", -1, error);
        break;
    case MACHINE_SAVE:
        ok = save(monitor, error);
        break;
    case MACHINE_CHECKPOINT:
        ok = save_devices(monitor, command.fd, error);
        close_fd(&command.fd);
        break;
    default:
        return error_set(error, "there is no command %u", command.type);
    }
    if (ok)
        jail_tell(MESSAGE_DONE, NULL, 0);
    return ok;
}

static bool run(struct monitor *monitor, const struct machine_arguments *arguments, struct error *error)
{
    bool ok = qemu_start(&monitor->qemu, arguments, error) &&
              monitor_execute(monitor, "qmp_capabilities", "{}", -1, error) &&
              monitor_execute(monitor, "migrate-set-capabilities", CAPABILITIES, -1, error) &&
              machine_await_pages(arguments, error) &&
              (arguments->start == MACHINE_BOOT || restore(monitor, error));

    for (bool commanded; ok && !monitor->down;)
        ok =
            monitor_wait(monitor, ROLE_CONTROL_FD, &commanded, error) && (!commanded || obey(monitor, error));
    if (ok) {
        monitor_drain(monitor);
        jail_tell(MACHINE_DOWN, &(uint32_t){monitor->cause}, sizeof(uint32_t));
    }
    return ok;
}

/* This is the first process of its namespace, so QEMU ends with it. */
int main(int argc, char **argv)
{
    struct monitor monitor = {0};
    struct machine_arguments arguments;
    struct error error;
    bool ok = machine_parse_arguments(argc, argv, &arguments, &error) &&
              qemu_close_jail(&arguments, &error) && run(&monitor, &arguments, &error);

    return ok ? EXIT_SUCCESS : jail_fail(&error);
}
