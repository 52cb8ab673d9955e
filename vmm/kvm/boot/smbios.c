/* SMBIOS 3.0 tables (DMTF DSP0134), from which the guest learns its maker's name. */
#include <string.h>

#include "vmm/kvm/boot/boot.h"
#include "vmm/kvm/state/layout.h"
#include "vmm/machine.h"

#define TABLE_ADDRESS (LAYOUT_SMBIOS + 32)

/* In each structure, a string is named by its number among those that follow it. */
#define BIOS_STRINGS MACHINE_BIOS_VENDOR "\0" MACHINE_BIOS_VERSION "\0" MACHINE_BIOS_DATE "\0"
#define SYSTEM_STRINGS MACHINE_VENDOR "\0" MACHINE_PRODUCT "\0" MACHINE_PRODUCT_VERSION "\0"

static const struct __attribute__((packed)) {
    uint8_t bios[24]; /* section 7.1 */
    char bios_strings[sizeof BIOS_STRINGS];
    uint8_t system[27]; /* section 7.2 */
    char system_strings[sizeof SYSTEM_STRINGS];
    uint8_t end[6]; /* section 7.45 */
} table = {
    .bios = {0, sizeof table.bios, 0, 0, 1, 2, 0x00, 0xe8, 3, 0, 0x08, [22] = 0xff, 0xff},
    .bios_strings = BIOS_STRINGS,
    .system = {1, sizeof table.system, 1, 0, 1, 2, 3, [24] = 6},
    .system_strings = SYSTEM_STRINGS,
    .end = {127, 4, 2, 0},
};

void smbios_write_tables(const struct guest_memory *memory)
{
    struct __attribute__((packed)) { /* section 5.2.2 */
        char anchor[5];
        uint8_t checksum, length, major, minor, document, revision, reserved;
        uint32_t table_size;
        uint64_t table_address;
    } entry = {"_SM3_", 0, sizeof entry, 3, 0, 0, 1, 0, sizeof table, TABLE_ADDRESS};

    entry.checksum = boot_checksum(&entry, sizeof entry);
    memcpy(guest_memory_span(memory, LAYOUT_SMBIOS, sizeof entry), &entry, sizeof entry);
    memcpy(guest_memory_span(memory, TABLE_ADDRESS, sizeof table), &table, sizeof table);
}
