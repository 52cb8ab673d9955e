/* The processor that a new guest finds: its identity, and its registers at the kernel's entry. */
#include <asm/kvm_para.h>
#include <cpuid.h>
#include <string.h>

#include "vmm/kvm/msr.h"
#include "vmm/kvm/state/layout.h"
#include "vmm/machine.h"

#define BIT(number) (1U << (number))
#define FIRST_NAME_LEAF 0x80000002
#define MSR_MISC_ENABLE 0x1a0
#define FAST_STRINGS 1
#define MTRR_ON_AND_WRITE_BACK 0x806

static void set_name(struct kvm_cpuid_entry2 *leaf, bool intel)
{
    uint32_t words[3][4] = {0};

    strncpy((char *)words, intel ? MACHINE_INTEL_CPU : MACHINE_AMD_CPU, sizeof words - 1);

    const uint32_t *part = words[leaf->function - FIRST_NAME_LEAF];

    leaf->eax = part[0];
    leaf->ebx = part[1];
    leaf->ecx = part[2];
    leaf->edx = part[3];
}

/* One core with no siblings, no nested virtualisation and no performance counters. */
static void adjust_leaf(struct kvm_cpuid_entry2 *leaf, bool intel)
{
    switch (leaf->function) {
    case 1:
        leaf->ebx = (leaf->ebx & 0xffff) | 1 << 16;
        leaf->ecx &= ~(BIT(5) | BIT(15)); /* VMX, PDCM */
        leaf->ecx |= BIT(24) | BIT(31);   /* TSC deadline, hypervisor */
        leaf->edx &= ~BIT(28);            /* HTT */
        break;
    case 4:
    case 0x8000001d:
        leaf->eax &= 0x3fff; /* no cache is shared */
        break;
    case 7:
        if (leaf->index == 0)
            leaf->ecx &= ~(BIT(5) | BIT(16)); /* WAITPKG, LA57 */
        break;
    case 0xa:
    case 0xb:
    case 0x1f:
    case 0x8000000a:
    case 0x8000001e:
    case 0x80000022:
        leaf->eax = leaf->ebx = leaf->ecx = leaf->edx = 0;
        break;
    case KVM_CPUID_FEATURES:
        leaf->eax &= BIT(KVM_FEATURE_NOP_IO_DELAY) | BIT(KVM_FEATURE_CLOCKSOURCE2) |
                     BIT(KVM_FEATURE_CLOCKSOURCE_STABLE_BIT);
        break;
    case 0x80000001:
        leaf->ecx &= ~(BIT(2) | BIT(22) | BIT(23)); /* SVM, TOPOEXT, PERFCTR_CORE */
        break;
    case FIRST_NAME_LEAF ... FIRST_NAME_LEAF + 2:
        set_name(leaf, intel);
        break;
    case 0x80000008:
        leaf->ecx = 0;
        break;
    default:
        break;
    }
}

static bool set_identity(struct vm *vm, bool intel, struct error *error)
{
    vm->cpuid.header.nent = VM_MAX_CPUID_ENTRIES;
    if (!VM_CALL(vm->kvm, KVM_GET_SUPPORTED_CPUID, &vm->cpuid, error))
        return false;
    for (uint32_t i = 0; i < vm->cpuid.header.nent; i++)
        adjust_leaf(&vm->cpuid.entries[i], intel);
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

bool cpu_prepare_boot(struct vm *vm, uint32_t entry, struct error *error)
{
    unsigned highest, vendor = 0, unused[2];
    uint64_t features;

    __get_cpuid(0, &highest, &vendor, &unused[0], &unused[1]);

    bool intel = vendor == signature_INTEL_ebx;

    return set_identity(vm, intel, error) && set_registers(vm, entry, error) &&
           msr_write(vm, MSR_MTRR_DEFAULT_TYPE, MTRR_ON_AND_WRITE_BACK, error) &&
           msr_read(vm, MSR_MISC_ENABLE, &features, error) &&
           msr_write(vm, MSR_MISC_ENABLE, features | FAST_STRINGS, error);
}
