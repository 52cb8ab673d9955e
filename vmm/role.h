/*
 * What every engine's program does, as seen from the supervisor.
 *
 * Its arguments are "boot" or "restore", the RAM size in MiB, and "skip" or "real-time". It starts with the
 * guest held. With "skip", the guest's clocks jump to its next timer whenever its processor halts.
 */
#pragma once

#include "common/jail/message.h"
#include "common/jail/roles.h"

enum {
    MACHINE_FD_MEMORY = ROLE_FIRST_FD, /* written through on a boot; read-only, and copied on write, after */
    MACHINE_FD_STATE,                  /* everything else that a snapshot holds */
    MACHINE_FD_DISK,
    MACHINE_FD_SCRATCH, /* a second disk, of LIMIT_SCRATCH_BYTES, which the guest may write */
    MACHINE_FD_TAP,
    MACHINE_FD_CHANNEL, /* a stream socket to the agent */
    MACHINE_FD_KERNEL,  /* these two: only on a boot */
    MACHINE_FD_INITRAMFS,
    MACHINE_FD_END,
};

enum {
    MACHINE_RESUME = MESSAGE_OF_ROLE,
    MACHINE_PROBE, /* answered by MACHINE_ALIVE, and then MACHINE_DOWN if the guest has halted for good */
    MACHINE_HOLD,  /* stops the vCPU and the guest's clocks; this and the next get MESSAGE_DONE */
    MACHINE_SAVE,  /* writes the state of a held guest */

    MACHINE_ALIVE,
    MACHINE_CONSOLE, /* from the engine: bytes of the serial port */
    MACHINE_DOWN,    /* from the engine: a uint32_t of enum machine_down */
    MACHINE_FAULT,   /* from the engine: a sentence about how the guest broke the machine's rules */
};

enum machine_down {
    MACHINE_RESET,
    MACHINE_POWER_OFF,
    MACHINE_HALT,
    MACHINE_TRIPLE_FAULT
};

struct machine_arguments {
    bool boot;
    size_t memory_mib;
    bool real_time;
};

bool machine_parse_arguments(int argc, char **argv, struct machine_arguments *arguments, struct error *error);
