/* Moves the state of the vCPU, the interrupt controllers, the clocks and the devices to and from a file. */
#include "common/io.h"
#include "vmm/kvm/msr.h"

#define MAX_XSAVE_BYTES 16384

struct kvm_state {
    struct kvm_mp_state mp_state;
    struct kvm_regs regs;
    struct kvm_sregs sregs;
    uint32_t xsave_size;
    uint64_t xsave[MAX_XSAVE_BYTES / 8];
    struct kvm_xcrs xcrs;
    struct kvm_debugregs debugregs;
    struct kvm_lapic_state lapic;
    struct msr_list msrs;
    struct kvm_vcpu_events events;
    struct kvm_irqchip chips[3];
};

static void describe(struct vm *vm, struct kvm_state *state, struct state_file *file)
{
    uint64_t memory_size = vm->board.wiring.memory.size;

    state_section(file, "memory");
    STATE_FIELD(file, memory_size);
    state_require(file, memory_size == vm->board.wiring.memory.size);

    state_section(file, "cpuid");
    state_count(file, &vm->cpuid.header.nent, VM_MAX_CPUID_ENTRIES);
    state_bytes(file, vm->cpuid.entries, vm->cpuid.header.nent * sizeof *vm->cpuid.entries);

    state_section(file, "vcpu");
    STATE_FIELD(file, state->mp_state);
    STATE_FIELD(file, state->regs);
    STATE_FIELD(file, state->sregs);
    state_count(file, &state->xsave_size, MAX_XSAVE_BYTES);
    state_bytes(file, state->xsave, state->xsave_size);
    STATE_FIELD(file, state->xcrs);
    STATE_FIELD(file, state->debugregs);
    state_count(file, &state->msrs.header.nmsrs, MSR_MAX_SAVED);
    state_bytes(file, state->msrs.entries, state->msrs.header.nmsrs * sizeof *state->msrs.entries);

    state_section(file, "interrupts");
    STATE_FIELD(file, state->lapic);
    STATE_FIELD(file, state->events);
    STATE_FIELD(file, state->chips);

    state_section(file, "clocks");
    STATE_FIELD(file, vm->clocks.tsc);
    STATE_FIELD(file, vm->clocks.tsc_deadline);
    STATE_FIELD(file, vm->clocks.kvmclock);
    STATE_FIELD(file, vm->clocks.tsc_khz);
    state_require(file, vm->clocks.tsc_khz != 0);

    board_state(&vm->board, file);
}

static bool read_xsave(const struct vm *vm, struct kvm_state *state, struct error *error)
{
    int size = ioctl(vm->fd, KVM_CHECK_EXTENSION, KVM_CAP_XSAVE2);

    if (size > MAX_XSAVE_BYTES)
        return error_set(error, "the vCPU has more extended state than a snapshot holds");
    state->xsave_size = size > 0 ? (uint32_t)size : sizeof(struct kvm_xsave);
    return size > 0 ? VM_CALL(vm->vcpu, KVM_GET_XSAVE2, state->xsave, error)
                    : VM_CALL(vm->vcpu, KVM_GET_XSAVE, state->xsave, error);
}

/* Reading MP_STATE can change the APIC, so it comes first. */
static bool read_from_kvm(const struct vm *vm, struct kvm_state *state, struct error *error)
{
    bool ok = VM_CALL(vm->vcpu, KVM_GET_MP_STATE, &state->mp_state, error) &&
              VM_CALL(vm->vcpu, KVM_GET_REGS, &state->regs, error) &&
              VM_CALL(vm->vcpu, KVM_GET_SREGS, &state->sregs, error) && read_xsave(vm, state, error) &&
              VM_CALL(vm->vcpu, KVM_GET_XCRS, &state->xcrs, error) &&
              VM_CALL(vm->vcpu, KVM_GET_DEBUGREGS, &state->debugregs, error) &&
              VM_CALL(vm->vcpu, KVM_GET_LAPIC, &state->lapic, error) &&
              msr_read_all(vm, &state->msrs, error) &&
              VM_CALL(vm->vcpu, KVM_GET_VCPU_EVENTS, &state->events, error);

    for (uint32_t i = 0; ok && i < COUNT_OF(state->chips); i++) {
        state->chips[i].chip_id = i;
        ok = VM_CALL(vm->fd, KVM_GET_IRQCHIP, &state->chips[i], error);
    }
    return ok;
}

/* A host calibrates its TSC at each boot, and KVM accepts so small a difference without scaling. */
static bool match_tsc_frequency(const struct vm *vm, struct error *error)
{
    return ioctl(vm->vcpu, KVM_GET_TSC_KHZ, 0) == (int)vm->clocks.tsc_khz ||
           VM_CALL(vm->vcpu, KVM_SET_TSC_KHZ, (unsigned long)vm->clocks.tsc_khz, error);
}

/* SREGS holds the APIC's base, so it precedes LAPIC. Setting REGS clears what EVENTS then restores. */
static bool write_to_kvm(const struct vm *vm, const struct kvm_state *state, struct error *error)
{
    bool ok = match_tsc_frequency(vm, error) && VM_CALL(vm->vcpu, KVM_SET_CPUID2, &vm->cpuid, error) &&
              VM_CALL(vm->vcpu, KVM_SET_MP_STATE, &state->mp_state, error) &&
              VM_CALL(vm->vcpu, KVM_SET_REGS, &state->regs, error) &&
              VM_CALL(vm->vcpu, KVM_SET_SREGS, &state->sregs, error) &&
              VM_CALL(vm->vcpu, KVM_SET_XSAVE, state->xsave, error) &&
              VM_CALL(vm->vcpu, KVM_SET_XCRS, &state->xcrs, error) &&
              VM_CALL(vm->vcpu, KVM_SET_DEBUGREGS, &state->debugregs, error) &&
              VM_CALL(vm->vcpu, KVM_SET_LAPIC, &state->lapic, error) &&
              msr_write_all(vm, &state->msrs, error) &&
              VM_CALL(vm->vcpu, KVM_SET_VCPU_EVENTS, &state->events, error);

    for (size_t i = 0; ok && i < COUNT_OF(state->chips); i++)
        ok = VM_CALL(vm->fd, KVM_SET_IRQCHIP, &state->chips[i], error);
    return ok;
}

bool snapshot_save(struct vm *vm, int fd, struct error *error)
{
    struct kvm_state *state = xcalloc(1, sizeof *state);
    struct state_file file = state_file_for_saving(error);
    bool ok = read_from_kvm(vm, state, error);

    if (ok) {
        describe(vm, state, &file);
        ok = state_file_finish(&file) && (write_all(fd, file.saved.data, file.saved.length) ||
                                          error_system(error, "cannot write the snapshot"));
    }
    buffer_free(&file.saved);
    free(state);
    return ok;
}

bool snapshot_restore(struct vm *vm, struct cursor contents, struct error *error)
{
    struct kvm_state *state = xcalloc(1, sizeof *state);
    struct state_file file = state_file_for_loading(contents, error);

    describe(vm, state, &file);

    bool ok = state_file_finish(&file) && write_to_kvm(vm, state, error);

    free(state);
    return ok;
}
