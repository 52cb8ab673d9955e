/* Talking to QEMU over QMP, while passing on what its serial port and its events tell of the guest. */
#pragma once

#include "common/stored/json.h"
#include "vmm/emulated/qemu.h"

struct monitor {
    struct qemu qemu;
    struct buffer input, log;
    json_object *reply; /* to the last command */
    bool migrated;
    bool down;
    enum machine_down cause;
};

/* Waits until QEMU has said something, or `other_fd` can be read, which sets `*other_ready`. */
bool monitor_wait(struct monitor *monitor, int other_fd, bool *other_ready, struct error *error);
/* `arguments` is JSON text. `fd` goes with the command unless it is negative. Sets `reply`. */
bool monitor_execute(struct monitor *monitor, const char *command, const char *arguments, int fd,
                     struct error *error);
bool monitor_await_migration(struct monitor *monitor, struct error *error);
/* Passes on what the serial port has printed so far, and takes in the log. */
void monitor_drain(struct monitor *monitor);
