#include "vmm/kvm/msr.h"

#include <string.h>

#include "common/memory.h"

struct one_msr {
    struct kvm_msrs header;
    struct kvm_msr_entry entry;
};

bool msr_read(const struct vm *vm, uint32_t index, uint64_t *value, struct error *error)
{
    struct one_msr one = {.header.nmsrs = 1, .entry.index = index};
    bool ok = ioctl(vm->vcpu, KVM_GET_MSRS, &one) == 1;

    *value = one.entry.data;
    return ok || error_set(error, "cannot read the vCPU's MSR %#x", index);
}

bool msr_write(const struct vm *vm, uint32_t index, uint64_t value, struct error *error)
{
    struct one_msr one = {.header.nmsrs = 1, .entry = {.index = index, .data = value}};

    return ioctl(vm->vcpu, KVM_SET_MSRS, &one) == 1 ||
           error_set(error, "cannot set the vCPU's MSR %#x", index);
}

static bool is_wanted(uint32_t index)
{
    bool hyper_v = index >> 16 == 0x4000, nested_vmx = index >= 0x480 && index <= 0x491;

    return index != MSR_TSC && index != MSR_TSC_DEADLINE && !hyper_v && !nested_vmx;
}

/* KVM also lists registers of features that this vCPU was not given. Those cannot be read. */
static bool add_if_present(const struct vm *vm, struct msr_list *list, uint32_t index, struct error *error)
{
    uint64_t value;

    if (!is_wanted(index) || !msr_read(vm, index, &value, error))
        return true;
    if (list->header.nmsrs == MSR_MAX_SAVED)
        return error_set(error, "the vCPU has more MSRs than a snapshot holds");
    list->entries[list->header.nmsrs++] = (struct kvm_msr_entry){.index = index, .data = value};
    return true;
}

bool msr_read_all(const struct vm *vm, struct msr_list *list, struct error *error)
{
    /* Ranges that KVM keeps but leaves out of its list: the variable MTRRs, the fixed, and their default. */
    static const uint32_t unlisted[][2] = {
        {0x200, 0x20f}, {0x250, 0x250}, {0x258, 0x259}, {0x268, 0x26f}, {0x2ff, 0x2ff}};
    struct {
        struct kvm_msr_list header;
        uint32_t indices[1024];
    } known = {.header.nmsrs = COUNT_OF(known.indices)};
    bool ok = VM_CALL(vm->kvm, KVM_GET_MSR_INDEX_LIST, &known, error);

    list->header.nmsrs = 0;
    for (uint32_t i = 0; ok && i < known.header.nmsrs; i++)
        ok = add_if_present(vm, list, known.indices[i], error);
    for (size_t i = 0; i < COUNT_OF(unlisted); i++)
        for (uint32_t index = unlisted[i][0]; ok && index <= unlisted[i][1]; index++)
            ok = add_if_present(vm, list, index, error);
    return ok;
}

/* KVM stops at the first register that it refuses. That is harmless only if it has the value already. */
bool msr_write_all(const struct vm *vm, const struct msr_list *list, struct error *error)
{
    for (uint32_t done = 0; done < list->header.nmsrs; done++) {
        struct msr_list rest = {.header.nmsrs = list->header.nmsrs - done};
        uint64_t value;

        memcpy(rest.entries, list->entries + done, rest.header.nmsrs * sizeof *rest.entries);

        int count = ioctl(vm->vcpu, KVM_SET_MSRS, &rest);

        if (count < 0)
            return error_system(error, "cannot set the vCPU's MSRs");
        done += (uint32_t)count;
        if (done < list->header.nmsrs &&
            !(msr_read(vm, list->entries[done].index, &value, error) && value == list->entries[done].data))
            return error_set(error, "cannot restore the vCPU's MSR %#x", list->entries[done].index);
    }
    return true;
}
