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

/* Stands for jail_close, and gives the jail the files that QEMU wants by path. */
bool qemu_close_jail(const struct machine_arguments *arguments, struct error *error);
bool qemu_start(struct qemu *qemu, const struct machine_arguments *arguments, struct error *error);
