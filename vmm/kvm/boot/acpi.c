/* ACPI 6.4 tables for a hardware-reduced machine: it has no PIT, RTC or PM timer to wake an idle guest. */
#include <assert.h>
#include <string.h>

#include "common/embed.h"
#include "vmm/kvm/boot/boot.h"
#include "vmm/kvm/state/layout.h"
#include "vmm/machine.h"

#define PACKED __attribute__((packed))

extern const struct embedded acpi_dsdt;

struct PACKED header { /* section 5.2.6 */
    char signature[4];
    uint32_t length;
    uint8_t revision, checksum;
    char oem[6], oem_table[8];
    uint32_t oem_revision;
    char creator[4];
    uint32_t creator_revision;
};

struct PACKED rsdp { /* section 5.2.5.3 */
    char signature[8];
    uint8_t checksum;
    char oem[6];
    uint8_t revision;
    uint32_t rsdt, length;
    uint64_t xsdt;
    uint8_t extended_checksum, reserved[3];
};

struct PACKED io_register { /* section 5.2.3.2 */
    uint8_t space, bits, first_bit, access_size;
    uint64_t address;
};

struct PACKED fadt { /* section 5.2.9 */
    struct header header;
    uint8_t fixed_hardware[73];
    uint16_t boot_flags;
    uint8_t reserved;
    uint32_t flags;
    struct io_register reset;
    uint8_t reset_value, arm_flags[2], minor_version;
    uint64_t facs, dsdt;
    struct io_register fixed_registers[8], sleep_control, sleep_status;
    uint64_t hypervisor;
};

_Static_assert(sizeof(struct fadt) == 276, "the size of an FADT of revision 6");

enum {
    BOOT_NO_VGA = 1 << 2,
    BOOT_NO_RTC = 1 << 5
};
enum {
    NO_POWER_BUTTON = 1 << 4,
    NO_SLEEP_BUTTON = 1 << 5,
    HAS_RESET = 1 << 10,
    HARDWARE_REDUCED = 1 << 20
};

struct PACKED madt { /* section 5.2.12 */
    struct header header;
    uint32_t lapic_address, flags;
    struct PACKED {
        uint8_t type, length, processor, id;
        uint32_t enabled;
    } lapic;
    struct PACKED {
        uint8_t type, length, id, reserved;
        uint32_t address, first_interrupt;
    } ioapic;
};

struct PACKED xsdt { /* section 5.2.8 */
    struct header header;
    uint64_t tables[2];
};

struct area {
    const struct guest_memory *memory;
    uint64_t next;
};

/* Copies a table to the guest, with its header filled in. Returns its address. */
static uint64_t place(struct area *area, const char *signature, uint8_t revision, const void *table,
                      size_t size)
{
    uint64_t address = area->next;
    struct header *header = guest_memory_span(area->memory, address, size);

    area->next += (size + 15) & ~15UL;
    assert(header && area->next <= LAYOUT_SMBIOS);
    memcpy(header, table, size);
    *header =
        (struct header){"", (uint32_t)size, revision, 0, MACHINE_ACPI_OEM, MACHINE_ACPI_TABLE, 1, "AMI ", 1};
    memcpy(header->signature, signature, sizeof header->signature);
    header->checksum = boot_checksum(header, size);
    return address;
}

static struct io_register byte_port(uint16_t port)
{
    return (struct io_register){.space = 1, .bits = 8, .access_size = 1, .address = port};
}

void acpi_write_tables(const struct guest_memory *memory)
{
    struct area area = {memory, LAYOUT_ACPI + 64};
    const struct fadt fadt = {
        .boot_flags = BOOT_NO_VGA | BOOT_NO_RTC,
        .flags = NO_POWER_BUTTON | NO_SLEEP_BUTTON | HAS_RESET | HARDWARE_REDUCED,
        .reset = byte_port(PORT_RESET),
        .reset_value = RESET_VALUE,
        .minor_version = 4,
        .dsdt = place(&area, "DSDT", 2, acpi_dsdt.data, acpi_dsdt.size),
        .sleep_control = byte_port(PORT_SLEEP),
        .sleep_status = byte_port(PORT_SLEEP),
    };
    const struct madt madt = {
        .lapic_address = LAYOUT_LAPIC,
        .lapic = {.type = 0, .length = sizeof madt.lapic, .enabled = 1},
        .ioapic = {.type = 1, .length = sizeof madt.ioapic, .address = LAYOUT_IOAPIC},
    };
    struct xsdt xsdt = {0};
    struct rsdp rsdp = {
        .signature = "RSD PTR ", .oem = MACHINE_ACPI_OEM, .revision = 2, .length = sizeof rsdp};

    xsdt.tables[0] = place(&area, "FACP", 6, &fadt, sizeof fadt);
    xsdt.tables[1] = place(&area, "APIC", 5, &madt, sizeof madt);
    rsdp.xsdt = place(&area, "XSDT", 1, &xsdt, sizeof xsdt);
    rsdp.checksum = boot_checksum(&rsdp, offsetof(struct rsdp, length));
    rsdp.extended_checksum = boot_checksum(&rsdp, sizeof rsdp);
    memcpy(guest_memory_span(memory, LAYOUT_ACPI, sizeof rsdp), &rsdp, sizeof rsdp);
}
