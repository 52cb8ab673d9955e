/* The guest's three clocks: the TSC, the timer that waits for a TSC value, and kvmclock. */
#include "vmm/kvm/msr.h"

bool clocks_hold(struct vm *vm, struct error *error)
{
    struct vm_clocks *clocks = &vm->clocks;
    struct kvm_clock_data kvmclock = {0};
    int khz = ioctl(vm->vcpu, KVM_GET_TSC_KHZ, 0);

    if (khz <= 0)
        return error_system(error, "cannot learn the TSC's frequency");
    if (!msr_read(vm, MSR_TSC_DEADLINE, &clocks->tsc_deadline, error) ||
        !msr_read(vm, MSR_TSC, &clocks->tsc, error) || !VM_CALL(vm->fd, KVM_GET_CLOCK, &kvmclock, error))
        return false;
    clocks->tsc_khz = (uint32_t)khz;
    clocks->kvmclock = kvmclock.clock;
    /* Zero may mean that the timer has fired, undelivered. A spare tick is harmless; a lost one is fatal. */
    if (clocks->tsc_deadline == 0)
        clocks->tsc_deadline = clocks->tsc;
    return true;
}

/* KVM takes a write to the TSC that is within a second of its value for an attempt to synchronise vCPUs. */
static bool move_tsc(struct vm *vm, uint64_t step, struct error *error)
{
    uint64_t offset = 0;
    struct kvm_device_attr attribute = {
        .group = KVM_VCPU_TSC_CTRL, .attr = KVM_VCPU_TSC_OFFSET, .addr = (uintptr_t)&offset};

    if (!VM_CALL(vm->vcpu, KVM_GET_DEVICE_ATTR, &attribute, error))
        return false;
    offset += step;
    return VM_CALL(vm->vcpu, KVM_SET_DEVICE_ATTR, &attribute, error);
}

/* kvmclock is worked out from the TSC each time, so that the moments between these calls do not add up. */
static bool set_clocks(struct vm *vm, uint64_t now, uint64_t wanted, uint64_t deadline, struct error *error)
{
    const struct vm_clocks *held = &vm->clocks;
    struct kvm_clock_data kvmclock = {
        .clock =
            held->kvmclock + (uint64_t)((unsigned __int128)(wanted - held->tsc) * 1000000 / held->tsc_khz)};

    /* With no flags, KVM does not add the real time that has passed. The deadline is relative to the TSC. */
    return move_tsc(vm, wanted - now, error) && VM_CALL(vm->fd, KVM_SET_CLOCK, &kvmclock, error) &&
           msr_write(vm, MSR_TSC_DEADLINE, deadline, error);
}

bool clocks_release(struct vm *vm, struct error *error)
{
    uint64_t now;

    return msr_read(vm, MSR_TSC, &now, error) &&
           set_clocks(vm, now, vm->clocks.tsc, vm->clocks.tsc_deadline, error);
}

/* A wait of less than a millisecond is not worth it, and could turn kvmclock back. */
bool clocks_jump(struct vm *vm, struct error *error)
{
    uint64_t deadline, now;

    return msr_read(vm, MSR_TSC_DEADLINE, &deadline, error) && msr_read(vm, MSR_TSC, &now, error) &&
           (deadline <= now || deadline - now < vm->clocks.tsc_khz ||
            set_clocks(vm, now, deadline, deadline, error));
}
