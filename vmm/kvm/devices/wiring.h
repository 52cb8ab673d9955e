/*
 * What a device can reach outside itself. Devices know nothing of KVM, so tests can drive them without it.
 * They run only while the vCPU does not, so the guest cannot change memory under them.
 */
#pragma once

#include "common/error.h"
#include "vmm/kvm/state/guest_memory.h"

struct disk {
    int fd;
    uint64_t bytes;
    char serial[MACHINE_TEXT_BYTES];
};

struct wiring {
    struct guest_memory memory;
    struct disk disk, scratch;
    uint8_t mac[6];
    int tap, channel;

    void *context;
    void (*send_msi)(void *context, uint64_t address, uint32_t data);
    void (*pulse_irq)(void *context, uint32_t line);
    void (*print)(void *context, const uint8_t *bytes, size_t length);

    /* Set when the guest broke a device's rules, or the host's disk is full. The machine must not run on. */
    bool broken;
    struct error fault;
};

/* One read or write of a register. */
struct access {
    bool write;
    unsigned size; /* 1 to 8 bytes */
    uint64_t value;
};

/* Records the first fault. Returns false. */
static inline bool wiring_fault(struct wiring *wiring, const char *device, const char *what)
{
    if (!wiring->broken)
        error_set(&wiring->fault, "the guest gave its %s %s", device, what);
    wiring->broken = true;
    return false;
}
