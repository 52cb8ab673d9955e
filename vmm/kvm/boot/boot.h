/* Stands in for firmware and a boot loader: fills the memory of a machine that has not run yet. */
#pragma once

#include "common/buffer.h"
#include "vmm/kvm/state/guest_memory.h"

/*
 * Loads an uncompressed Linux kernel by the PVH protocol, with its initramfs and the tables below. The vCPU
 * is to start at `entry` in flat 32-bit protected mode, with LAYOUT_START_INFO in EBX.
 */
bool boot_load(const struct guest_memory *memory, const struct machine_shape *shape, struct cursor kernel,
               struct cursor initramfs, uint32_t *entry, struct error *error);

/* Both need the first MiB to be RAM. */
void acpi_write_tables(const struct guest_memory *memory);
void smbios_write_tables(const struct guest_memory *memory, const struct machine_shape *shape);

/* The byte that makes these add up to zero. */
static inline uint8_t boot_checksum(const void *bytes, size_t length)
{
    uint8_t sum = 0;

    for (size_t i = 0; i < length; i++)
        sum -= ((const uint8_t *)bytes)[i];
    return sum;
}
