/* Starting QEMU as the machine of vmm/machine.h. */
#pragma once

#include <sys/types.h>

#include "vmm/role.h"

struct qemu {
    pid_t pid;
    int monitor; /* QMP */
    int serial;
    int log; /* its standard error */
};

/* Call before the jail closes: QEMU takes a kernel only by name, so this puts the files where it can see. */
bool qemu_stage_files(struct machine_arguments arguments, struct error *error);
bool qemu_start(struct qemu *qemu, struct machine_arguments arguments, struct error *error);
