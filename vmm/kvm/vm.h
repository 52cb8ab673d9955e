/* A KVM virtual machine with one vCPU, in-kernel interrupt controllers, and the board's devices. */
#pragma once

#include <linux/kvm.h>
#include <sys/ioctl.h>

#include "vmm/kvm/devices/board.h"

#define VM_MAX_CPUID_ENTRIES 256

struct vm {
    int kvm, fd, vcpu;
    struct kvm_run *run;
    struct board board;
    struct {
        struct kvm_cpuid2 header;
        struct kvm_cpuid_entry2 entries[VM_MAX_CPUID_ENTRIES];
    } cpuid;

    /* The guest's clocks at the moment when it was held. They go on from these values. */
    struct vm_clocks {
        uint64_t tsc, tsc_deadline, kvmclock;
        uint32_t tsc_khz;
    } clocks;
};

/* An ioctl whose failure is an error that names it. */
#define VM_CALL(fd, request, argument, error)                                                                \
    (ioctl(fd, request, argument) >= 0 || error_system(error, "%s failed", #request))

/* The vCPU is interrupted by the signals in the mask, which the caller keeps blocked. The VM ends with us. */
bool vm_create(struct vm *vm, struct wiring wiring, uint64_t wake_signals, struct error *error);
/* Runs the guest until the signal is pending, or the board is down or broken. */
bool vm_run(struct vm *vm, struct error *error);
/* Whether the vCPU has halted, with no interrupt on its way. */
bool vm_is_waiting(const struct vm *vm);
/* Whether it has halted with interrupts off, which nothing can end. */
bool vm_has_halted(const struct vm *vm);

/* cpu.c: prepares a new vCPU to start a kernel that boot_load has loaded. */
bool cpu_prepare_boot(struct vm *vm, const struct machine_shape *shape, uint32_t entry, struct error *error);

/* clocks.c: KVM's clocks never stop, so holding a guest means reading them, to set them back later. */
bool clocks_hold(struct vm *vm, struct error *error);
bool clocks_release(struct vm *vm, struct error *error);
/* Moves every clock of a running guest on to its next timer, and no further. */
bool clocks_jump(struct vm *vm, struct error *error);

/* snapshot.c: everything but the memory. The guest is held before the one, and after the other. */
bool snapshot_save(struct vm *vm, int fd, struct error *error);
bool snapshot_restore(struct vm *vm, struct cursor contents, struct error *error);
