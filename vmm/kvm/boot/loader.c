/* The PVH boot protocol, as Xen's docs/misc/pvh and start_info.h define it. */
#include <elf.h>
#include <string.h>

#include "vmm/kvm/boot/boot.h"
#include "vmm/kvm/state/layout.h"
#include "vmm/machine.h"

#define NOTE_PHYS32_ENTRY 18
#define START_INFO_MAGIC 0x336ec578
#define PAGE_BYTES 4096UL

enum {
    RANGE_RAM = 1,
    RANGE_RESERVED
};

/* The protocol's start_info, followed by what it points at. */
struct start_info {
    uint32_t magic, version, flags, module_count;
    uint64_t modules_address, command_line_address, rsdp_address, ranges_address;
    uint32_t range_count, reserved;

    struct {
        uint64_t address, size, command_line_address, reserved;
    } initramfs;
    struct {
        uint64_t address, size;
        uint32_t type, reserved;
    } ranges[4];
    char command_line[sizeof MACHINE_COMMAND_LINE];
};

static const uint8_t *part_of(struct cursor file, uint64_t offset, uint64_t length)
{
    return cursor_take(&file, offset) ? cursor_take(&file, length) : NULL;
}

static size_t padded(uint32_t size)
{
    return ((size_t)size + 3) & ~3UL;
}

static void find_entry(struct cursor notes, uint32_t *entry)
{
    for (Elf64_Nhdr note; cursor_copy(&notes, &note, sizeof note);) {
        const uint8_t *name = cursor_take(&notes, padded(note.n_namesz));
        const uint8_t *value = cursor_take(&notes, padded(note.n_descsz));

        if (!name || !value)
            return;
        if (note.n_type == NOTE_PHYS32_ENTRY && note.n_namesz == 4 && memcmp(name, "Xen", 4) == 0 &&
            note.n_descsz >= sizeof *entry)
            memcpy(entry, value, sizeof *entry);
    }
}

static bool load_kernel(const struct guest_memory *room, struct cursor kernel, uint32_t *entry,
                        struct error *error)
{
    struct cursor rest = kernel;
    Elf64_Ehdr header;

    if (!cursor_copy(&rest, &header, sizeof header) || memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 ||
        header.e_ident[EI_CLASS] != ELFCLASS64 || header.e_machine != EM_X86_64)
        return error_set(error, "the kernel is not an uncompressed x86-64 ELF file");

    const uint8_t *segments = part_of(kernel, header.e_phoff, header.e_phnum * sizeof(Elf64_Phdr));

    *entry = 0;
    for (size_t i = 0; segments && i < header.e_phnum; i++) {
        Elf64_Phdr segment;

        memcpy(&segment, segments + i * sizeof segment, sizeof segment);

        const uint8_t *bytes = part_of(kernel, segment.p_offset, segment.p_filesz);
        void *place = guest_memory_span(room, segment.p_paddr, segment.p_memsz);

        if (!bytes)
            return error_set(error, "the kernel is cut short");
        if (segment.p_type == PT_NOTE)
            find_entry((struct cursor){bytes, segment.p_filesz}, entry);
        if (segment.p_type != PT_LOAD)
            continue;
        if (!place || segment.p_paddr < LAYOUT_HIGH_RAM || segment.p_filesz > segment.p_memsz)
            return error_set(error, "the kernel does not fit in the guest's memory");
        memcpy(place, bytes, segment.p_filesz);
    }
    return *entry || error_set(error, "the kernel has no PVH entry point");
}

static void write_start_info(const struct guest_memory *memory, uint64_t initramfs, uint64_t initramfs_size)
{
    uint64_t low = guest_memory_low_bytes(memory);
    const struct start_info info = {
        .magic = START_INFO_MAGIC,
        .version = 1,
        .module_count = 1,
        .modules_address = LAYOUT_START_INFO + offsetof(struct start_info, initramfs),
        .command_line_address = LAYOUT_START_INFO + offsetof(struct start_info, command_line),
        .rsdp_address = LAYOUT_ACPI,
        .ranges_address = LAYOUT_START_INFO + offsetof(struct start_info, ranges),
        .range_count = memory->size > low ? 4 : 3,
        .initramfs = {.address = initramfs, .size = initramfs_size},
        .ranges = {{0, LAYOUT_LOW_RAM_END, RANGE_RAM, 0},
                   {LAYOUT_LOW_RAM_END, LAYOUT_HIGH_RAM - LAYOUT_LOW_RAM_END, RANGE_RESERVED, 0},
                   {LAYOUT_HIGH_RAM, low - LAYOUT_HIGH_RAM, RANGE_RAM, 0},
                   {GUEST_MEMORY_HIGH, memory->size - low, RANGE_RAM, 0}},
        .command_line = MACHINE_COMMAND_LINE,
    };

    memcpy(guest_memory_span(memory, LAYOUT_START_INFO, sizeof info), &info, sizeof info);
}

bool boot_load(const struct guest_memory *memory, const struct machine_shape *shape, struct cursor kernel,
               struct cursor initramfs, uint32_t *entry, struct error *error)
{
    if (initramfs.left + LAYOUT_HIGH_RAM > guest_memory_low_bytes(memory))
        return error_set(error, "the initramfs does not fit in the guest's memory");

    /* The initramfs goes at the top, and the kernel anywhere below it. */
    const struct guest_memory room = {memory->base,
                                      (guest_memory_low_bytes(memory) - initramfs.left) & ~(PAGE_BYTES - 1)};

    if (!load_kernel(&room, kernel, entry, error))
        return false;
    memcpy(guest_memory_span(memory, room.size, initramfs.left), initramfs.data, initramfs.left);
    write_start_info(memory, room.size, initramfs.left);
    acpi_write_tables(memory);
    smbios_write_tables(memory, shape);
    return true;
}
