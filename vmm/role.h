/*
 * What every engine's program does, as seen from the supervisor.
 *
 * Its arguments are a struct machine_arguments. It starts with the guest held. Unless it keeps real time, the
 * guest's clocks jump to its next timer whenever its processor halts.
 */
#pragma once

#include "common/jail/message.h"
#include "common/jail/roles.h"
#include "common/memory.h"
#include "vmm/machine.h"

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
    MACHINE_FAULT,   /* from the engine: a sentence about why the machine cannot run on */

    MACHINE_CHECKPOINT, /* as MACHINE_SAVE, for a live guest, to the file that comes with it */
    MACHINE_MAPPED,     /* from the engine, first: the supervisor may now write a checkpoint's pages */
    MACHINE_LOAD,       /* answers that; the state is read only then, since it may refer to them */
};

enum machine_down {
    MACHINE_RESET,
    MACHINE_POWER_OFF,
    MACHINE_HALT,
    MACHINE_TRIPLE_FAULT
};

enum machine_start {
    MACHINE_RESTORE,
    MACHINE_BOOT,
    MACHINE_RESTORE_LIVE, /* these two take MACHINE_CHECKPOINT */
    MACHINE_RESTORE_CHECKPOINT
};

struct machine_arguments {
    enum machine_start start;
    bool real_time;
    struct machine_shape shape;
};

void machine_list_arguments(const struct machine_arguments *arguments, struct strings *words);
/* Sends MACHINE_MAPPED and waits for its answer, if the start is from a checkpoint. */
bool machine_await_pages(const struct machine_arguments *arguments, struct error *error);
bool machine_parse_arguments(int argc, char **argv, struct machine_arguments *arguments, struct error *error);
