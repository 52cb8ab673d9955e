/*
 * The one machine that both engines present: a small cloud server with one vCPU, a serial port, and five
 * virtio devices on PCI, with no network offloads. Its RAM is the image's choice.
 */
#pragma once

#include "common/guest.h"

#define MACHINE_MIN_MIB 128
#define MACHINE_MAX_MIB 3072 /* RAM ends below the devices' addresses */

enum machine_slot {
    MACHINE_SLOT_NET = 3,
    MACHINE_SLOT_DISK,
    MACHINE_SLOT_CHANNEL,
    MACHINE_SLOT_ENTROPY,
    MACHINE_SLOT_SCRATCH
};

/* The agent's channel is this port of the virtio console. Port 0 would be a terminal, which drops bytes. */
#define MACHINE_CHANNEL_PORT 1

#define MACHINE_BIOS_VENDOR "American Megatrends Inc."
#define MACHINE_BIOS_VERSION "2.3"
#define MACHINE_BIOS_DATE "06/14/2022"
#define MACHINE_VENDOR "OpenStack Foundation"
#define MACHINE_PRODUCT "OpenStack Nova"
#define MACHINE_PRODUCT_VERSION "26.2.0"
#define MACHINE_ACPI_OEM "ALASKA"
#define MACHINE_ACPI_TABLE "A M I   "
#define MACHINE_DISK_SERIAL "5b1f0c7e-93d4-4a6e-b"
#define MACHINE_SCRATCH_SERIAL "c82d41a9-07be-4f35-9"

/* The name follows the vendor of the real processor, which a guest cannot be misled about. */
#define MACHINE_AMD_CPU "AMD EPYC 7282 16-Core Processor"
#define MACHINE_INTEL_CPU "Intel(R) Xeon(R) Gold 6140 CPU @ 2.30GHz"

/* A panic resets the machine at once, and nothing wakes an idle guest to check on its clocks. */
#define MACHINE_COMMAND_LINE                                                                                 \
    "root=/dev/vda ro quiet console=ttyS0 net.ifnames=0 panic=-1 reboot=pci mitigations=off "                \
    "tsc=reliable clocksource=tsc nowatchdog psi=0 no_timer_check cryptomgr.notests"
