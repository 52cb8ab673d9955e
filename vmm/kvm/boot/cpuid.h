/* The processor that a guest is shown: a stated list of features, of which it gets those that the host has.
 */
#pragma once

#include <linux/kvm.h>
#include <stdint.h>

#include "vmm/machine.h"

/*
 * Reduces what KVM_GET_SUPPORTED_CPUID gave to the guest's table, in place, and returns its length. The
 * guest has the shape's count of cores, no nested virtualisation and no performance counters.
 */
uint32_t cpuid_make_table(struct kvm_cpuid_entry2 *leaves, uint32_t count, const struct machine_shape *shape);
