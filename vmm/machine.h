/*
 * The one machine that both engines present: one vCPU whose CPUID tells of more, a serial port, and five
 * virtio devices on PCI, with no network offloads. Its size and its names come from a profile.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "common/guest.h"

#define MACHINE_MIN_MIB 128
#define MACHINE_LOW_MIB 3072 /* RAM stops here for the devices' addresses, and goes on from 4 GiB */
#define MACHINE_MAX_MIB 69632
#define MACHINE_MAX_CPUS 64

enum machine_text {
    MACHINE_BIOS_VENDOR,
    MACHINE_BIOS_VERSION,
    MACHINE_BIOS_DATE,
    MACHINE_VENDOR,
    MACHINE_PRODUCT,
    MACHINE_PRODUCT_VERSION,
    MACHINE_SERIAL,
    MACHINE_DISK_SERIAL,
    MACHINE_SCRATCH_SERIAL,
    MACHINE_AMD_CPU, /* the name follows the vendor of the real processor, which a guest always knows */
    MACHINE_INTEL_CPU,
    MACHINE_MAC, /* as in fa:16:3e:4b:7c:21 */
    MACHINE_TEXTS
};

#define MACHINE_TEXT_BYTES 48

struct machine_shape {
    size_t memory_mib;
    unsigned cpus;                                 /* by CPUID */
    char texts[MACHINE_TEXTS][MACHINE_TEXT_BYTES]; /* none is empty, or has a comma */
};

enum machine_slot {
    MACHINE_SLOT_NET = 3,
    MACHINE_SLOT_DISK,
    MACHINE_SLOT_CHANNEL,
    MACHINE_SLOT_ENTROPY,
    MACHINE_SLOT_SCRATCH
};

/* Why either engine stops when a write to the scratch disk fails with ENOSPC. */
#define MACHINE_NO_ROOM "the state folder had no room for the guest's scratch disk"

/* The agent's channel is this port of the virtio console. Port 0 would be a terminal, which drops bytes. */
#define MACHINE_CHANNEL_PORT 1

#define MACHINE_ACPI_OEM "ALASKA"
#define MACHINE_ACPI_TABLE "A M I   "

/* A panic resets the machine at once, and nothing wakes an idle guest to check on its clocks. */
#define MACHINE_COMMAND_LINE                                                                                 \
    "root=/dev/vda ro quiet console=ttyS0 net.ifnames=0 panic=-1 reboot=pci mitigations=off "                \
    "tsc=reliable clocksource=tsc nowatchdog psi=0 no_timer_check cryptomgr.notests"
