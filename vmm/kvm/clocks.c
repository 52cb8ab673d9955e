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

void clocks_advance(struct vm_clocks *clocks, uint64_t nanoseconds)
{
    clocks->tsc += (uint64_t)((unsigned __int128)nanoseconds * clocks->tsc_khz / 1000000);
    clocks->kvmclock += nanoseconds;
}

/* KVM takes a write to the TSC that is within a second of its value for an attempt to synchronise vCPUs. */
static bool set_tsc(const struct vm *vm, uint64_t wanted, struct error *error)
{
    uint64_t offset = 0, now;
    struct kvm_device_attr attribute = {
        .group = KVM_VCPU_TSC_CTRL, .attr = KVM_VCPU_TSC_OFFSET, .addr = (uintptr_t)&offset};

    if (!VM_CALL(vm->vcpu, KVM_GET_DEVICE_ATTR, &attribute, error) || !msr_read(vm, MSR_TSC, &now, error))
        return false;
    offset += wanted - now;
    return VM_CALL(vm->vcpu, KVM_SET_DEVICE_ATTR, &attribute, error);
}

/* With no flags, KVM does not add the real time that has passed. The deadline is relative to the TSC. */
bool clocks_release(struct vm *vm, struct error *error)
{
    struct kvm_clock_data kvmclock = {.clock = vm->clocks.kvmclock};

    return set_tsc(vm, vm->clocks.tsc, error) && VM_CALL(vm->fd, KVM_SET_CLOCK, &kvmclock, error) &&
           msr_write(vm, MSR_TSC_DEADLINE, vm->clocks.tsc_deadline, error);
}
