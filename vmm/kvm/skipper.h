/*
 * Skips idle time: whenever the vCPU has halted, its clocks jump to its next timer. A halt never leaves
 * KVM_RUN, so an alarm does, and it comes more often the more often it finds one.
 */
#pragma once

#include <signal.h>

#include "vmm/kvm/vm.h"

#define SKIPPER_SIGNAL SIGALRM

struct skipper {
    int timer; /* the kernel's number for it */
    int64_t interval;
};

bool skipper_start(struct skipper *skipper, struct error *error);
/* Call it for each alarm, while the guest is not held. */
bool skipper_look(struct skipper *skipper, struct vm *vm, struct error *error);
