/* SMBIOS 3.0 tables (DMTF DSP0134), from which the guest learns its maker's name. */
#include <string.h>

#include "vmm/kvm/boot/boot.h"
#include "vmm/kvm/state/layout.h"
#include "vmm/machine.h"

#define TABLE_ADDRESS (LAYOUT_SMBIOS + 32)

/* In each structure, a string is named by its number among those that follow it. */
static void add_structure(struct buffer *table, const uint8_t *fields, const struct machine_shape *shape,
                          enum machine_text first, enum machine_text last)
{
    buffer_add(table, fields, fields[1]);
    for (enum machine_text text = first; text <= last; text++)
        buffer_add(table, shape->texts[text], strlen(shape->texts[text]) + 1);
    buffer_add(table, "", 1);
}

void smbios_write_tables(const struct guest_memory *memory, const struct machine_shape *shape)
{
    static const uint8_t bios[24] = {0, 24, 0, 0, 1, 2, 0x00, 0xe8, 3, 0, 0x08, [22] = 0xff, 0xff}; /* 7.1 */
    static const uint8_t system[27] = {1, 27, 1, 0, 1, 2, 3, 4, [24] = 6};                          /* 7.2 */
    static const uint8_t end[6] = {127, 4, 2, 0};                                                   /* 7.45 */
    struct buffer table = {0};

    add_structure(&table, bios, shape, MACHINE_BIOS_VENDOR, MACHINE_BIOS_DATE);
    add_structure(&table, system, shape, MACHINE_VENDOR, MACHINE_SERIAL);
    buffer_add(&table, end, sizeof end);

    struct __attribute__((packed)) { /* section 5.2.2 */
        char anchor[5];
        uint8_t checksum, length, major, minor, document, revision, reserved;
        uint32_t table_size;
        uint64_t table_address;
    } entry = {"_SM3_", 0, sizeof entry, 3, 0, 0, 1, 0, (uint32_t)table.length, TABLE_ADDRESS};

    entry.checksum = boot_checksum(&entry, sizeof entry);
    memcpy(guest_memory_span(memory, LAYOUT_SMBIOS, sizeof entry), &entry, sizeof entry);
    memcpy(guest_memory_span(memory, TABLE_ADDRESS, table.length), table.data, table.length);
    buffer_free(&table);
}
