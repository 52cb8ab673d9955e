/* The vCPU's model-specific registers. */
#pragma once

#include "vmm/kvm/vm.h"

#define MSR_TSC 0x10
#define MSR_MTRR_DEFAULT_TYPE 0x2ff
#define MSR_TSC_DEADLINE 0x6e0

#define MSR_MAX_SAVED 255 /* the most that KVM takes in one call */

struct msr_list {
    struct kvm_msrs header;
    struct kvm_msr_entry entries[MSR_MAX_SAVED];
};

bool msr_read(const struct vm *vm, uint32_t index, uint64_t *value, struct error *error);
bool msr_write(const struct vm *vm, uint32_t index, uint64_t value, struct error *error);

/* All that the vCPU has, but for the clocks. */
bool msr_read_all(const struct vm *vm, struct msr_list *list, struct error *error);
bool msr_write_all(const struct vm *vm, const struct msr_list *list, struct error *error);
