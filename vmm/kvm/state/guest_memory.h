/* The guest's RAM, which starts at address 0 and has no holes. Nothing reaches it but through here. */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct guest_memory {
    uint8_t *base;
    uint64_t size;
};

/* Returns NULL unless all of [address, address + length) is guest RAM. */
static inline void *guest_memory_span(const struct guest_memory *memory, uint64_t address, uint64_t length)
{
    if (length > memory->size || address > memory->size - length)
        return NULL;
    return memory->base + address;
}
