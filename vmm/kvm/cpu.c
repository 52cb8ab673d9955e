/* The processor that a new guest finds: its identity, and its registers at the kernel's entry. */
#include "vmm/kvm/boot/cpuid.h"
#include "vmm/kvm/msr.h"
#include "vmm/kvm/state/layout.h"

#define MSR_MISC_ENABLE 0x1a0
#define FAST_STRINGS 1
#define MTRR_ON_AND_WRITE_BACK 0x806

static bool set_identity(struct vm *vm, const struct machine_shape *shape, struct error *error)
{
    vm->cpuid.header.nent = VM_MAX_CPUID_ENTRIES;
    if (!VM_CALL(vm->kvm, KVM_GET_SUPPORTED_CPUID, &vm->cpuid, error))
        return false;
    vm->cpuid.header.nent = cpuid_make_table(vm->cpuid.entries, vm->cpuid.header.nent, shape);
    return VM_CALL(vm->vcpu, KVM_SET_CPUID2, &vm->cpuid, error);
}

static bool set_registers(const struct vm *vm, uint32_t entry, struct error *error)
{
    const struct kvm_segment code = {
        .limit = UINT32_MAX, .selector = 0x08, .type = 0xb, .present = 1, .db = 1, .s = 1, .g = 1};
    struct kvm_regs general = {.rip = entry, .rbx = LAYOUT_START_INFO, .rflags = 2};
    struct kvm_sregs special;

    if (!VM_CALL(vm->vcpu, KVM_GET_SREGS, &special, error))
        return false;
    special.cs = special.ds = code;
    special.ds.selector = 0x10;
    special.ds.type = 0x3;
    special.es = special.fs = special.gs = special.ss = special.ds;
    special.tr = (struct kvm_segment){.limit = 0x67, .selector = 0x18, .type = 0xb, .present = 1};
    special.cr0 = 0x11; /* protected mode, with no paging */
    special.cr4 = 0;
    return VM_CALL(vm->vcpu, KVM_SET_SREGS, &special, error) &&
           VM_CALL(vm->vcpu, KVM_SET_REGS, &general, error);
}

bool cpu_prepare_boot(struct vm *vm, const struct machine_shape *shape, uint32_t entry, struct error *error)
{
    uint64_t features;

    return set_identity(vm, shape, error) && set_registers(vm, entry, error) &&
           msr_write(vm, MSR_MTRR_DEFAULT_TYPE, MTRR_ON_AND_WRITE_BACK, error) &&
           msr_read(vm, MSR_MISC_ENABLE, &features, error) &&
           msr_write(vm, MSR_MISC_ENABLE, features | FAST_STRINGS, error);
}
