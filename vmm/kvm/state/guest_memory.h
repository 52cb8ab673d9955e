/* The guest's RAM, which starts at address 0. Nothing reaches it but through here. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "vmm/machine.h"

#define GUEST_MEMORY_HIGH (UINT64_C(4) << 30) /* the address of what does not fit below the devices */

struct guest_memory {
    uint8_t *base;
    uint64_t size;
};

static inline uint64_t guest_memory_low_bytes(const struct guest_memory *memory)
{
    uint64_t most = (uint64_t)MACHINE_LOW_MIB << 20;

    return memory->size < most ? memory->size : most;
}

/* Returns NULL unless all of [address, address + length) is guest RAM. */
static inline void *guest_memory_span(const struct guest_memory *memory, uint64_t address, uint64_t length)
{
    uint64_t start = 0, size = guest_memory_low_bytes(memory);

    if (address >= GUEST_MEMORY_HIGH && memory->size > size) {
        address -= GUEST_MEMORY_HIGH;
        start = size;
        size = memory->size - size;
    }
    if (length > size || address > size - length)
        return NULL;
    return memory->base + start + address;
}
