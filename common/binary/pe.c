/* Offsets are those of Microsoft's PE Format. */
#include "common/binary/pe.h"

#include <string.h>

#include "common/limits.h"

#define MACHINE_X86 0x14c
#define MACHINE_X86_64 0x8664
#define WIDE_MAGIC 0x20b
#define FILE_IS_DLL 0x2000
#define SUBSYSTEM_NATIVE 1
#define FILE_HEADER_BYTES 24
#define SECTION_BYTES 40
#define IMPORT_BYTES 20
#define MAX_NAME_BYTES 256
#define MOST_LIBRARIES 256

enum directory {
    DIRECTORY_EXPORTS = 0,
    DIRECTORY_IMPORTS = 1,
    DIRECTORY_CLR = 14
};

const char *pe_machine_name(unsigned machine)
{
    return machine == MACHINE_X86                 ? "x86"
           : machine == MACHINE_X86_64            ? "x86-64"
           : machine == 0xaa64                    ? "AArch64"
           : machine == 0x1c0 || machine == 0x1c4 ? "ARM"
                                                  : NULL;
}

bool pe_runs_in_guest(const struct pe_facts *facts)
{
    return facts->machine == MACHINE_X86 || facts->machine == MACHINE_X86_64;
}

/* An address that is in no section is one in the headers, which are mapped as they lie. */
struct cursor pe_at_address(struct cursor file, const struct pe_facts *facts, uint32_t address)
{
    for (const struct pe_section *section = facts->sections; section < facts->sections + facts->section_count;
         section++)
        if (address - section->address < section->content.left)
            return cursor_from(section->content, address - section->address);
    return cursor_from(file, address && address < 4 * KIB ? address : file.left);
}

static int name_length(struct cursor name)
{
    return (int)strnlen((const char *)name.data, cursor_first(name, MAX_NAME_BYTES).left);
}

static void read_sections(struct cursor file, struct cursor table, size_t count, struct pe_facts *facts)
{
    size_t end = 0;

    for (; facts->section_count < count && facts->section_count < PE_MOST_SECTIONS &&
           table.left >= SECTION_BYTES;
         cursor_take(&table, SECTION_BYTES)) {
        struct pe_section *section = &facts->sections[facts->section_count++];
        size_t stored = cursor_little(table, 16, 4);

        memcpy(section->name, table.data, sizeof section->name - 1);
        section->size = (uint32_t)cursor_little(table, 8, 4);
        section->address = (uint32_t)cursor_little(table, 12, 4);
        section->offset = (uint32_t)cursor_little(table, 20, 4);
        section->flags = (uint32_t)cursor_little(table, 36, 4);
        section->content = cursor_first(cursor_from(file, section->offset), stored);
        facts->is_cut_off |= section->content.left < stored;
        end = stored && section->offset + stored > end ? section->offset + stored : end;
    }
    facts->overlay_bytes = end && end < file.left ? file.left - end : 0;
}

static void read_imports(struct cursor file, struct cursor table, struct pe_facts *facts)
{
    size_t width = facts->bits / 8;

    for (size_t i = 0; i < MOST_LIBRARIES && cursor_little(table, 12, 4); i++) {
        struct cursor library = pe_at_address(file, facts, (uint32_t)cursor_little(table, 12, 4));
        uint64_t names = cursor_little(table, 0, 4), entry;
        struct cursor list =
            pe_at_address(file, facts, (uint32_t)(names ? names : cursor_little(table, 16, 4)));

        for (; facts->imports.count < LIMIT_REPORT_NAMES && (entry = cursor_little(list, 0, width));
             cursor_take(&list, width)) {
            struct cursor name = cursor_from(pe_at_address(file, facts, (uint32_t)entry), 2);

            if (entry >> (facts->bits - 1))
                strings_add(&facts->imports, "%.*s!#%lu", name_length(library), library.data, entry & 0xffff);
            else
                strings_add(&facts->imports, "%.*s!%.*s", name_length(library), library.data,
                            name_length(name), name.data);
        }
        table = cursor_from(table, IMPORT_BYTES);
    }
}

static void read_exports(struct cursor file, struct cursor table, struct pe_facts *facts)
{
    struct cursor names = pe_at_address(file, facts, (uint32_t)cursor_little(table, 32, 4));

    facts->first_ordinal = (uint32_t)cursor_little(table, 16, 4);
    facts->ordinals = (uint32_t)cursor_little(table, 20, 4);
    for (size_t i = 0; i < cursor_little(table, 24, 4) && i < LIMIT_REPORT_NAMES; i++) {
        struct cursor name = pe_at_address(file, facts, (uint32_t)cursor_little(names, 4 * i, 4));

        if (name_length(name))
            strings_add(&facts->exports, "%.*s", name_length(name), name.data);
    }
}

/* The count of directories comes just before them. */
static uint32_t directory_address(struct cursor optional, const struct pe_facts *facts, enum directory which)
{
    size_t start = facts->bits == 64 ? 112 : 96;

    return which < cursor_little(optional, start - 4, 4)
               ? (uint32_t)cursor_little(optional, start + 8UL * which, 4)
               : 0;
}

bool pe_examine(struct cursor file, struct pe_facts *facts)
{
    struct cursor header = cursor_from(file, cursor_little(file, 0x3c, 4));
    struct cursor optional = cursor_from(header, FILE_HEADER_BYTES);

    *facts = (struct pe_facts){0};
    if (header.left < FILE_HEADER_BYTES || memcmp(file.data, "MZ", 2) != 0 ||
        memcmp(header.data, "PE\0\0", 4) != 0)
        return false;
    facts->machine = (unsigned)cursor_little(header, 4, 2);
    facts->timestamp = (uint32_t)cursor_little(header, 8, 4);
    facts->is_library = cursor_little(header, 22, 2) & FILE_IS_DLL;
    facts->bits = cursor_little(optional, 0, 2) == WIDE_MAGIC ? 64 : 32;
    facts->entry = (uint32_t)cursor_little(optional, 16, 4);
    facts->subsystem = (unsigned)cursor_little(optional, 68, 2);
    facts->is_driver = facts->subsystem == SUBSYSTEM_NATIVE;
    facts->base = cursor_little(optional, facts->bits == 64 ? 24 : 28, facts->bits / 8);
    facts->export_table = directory_address(optional, facts, DIRECTORY_EXPORTS);
    facts->managed_header = directory_address(optional, facts, DIRECTORY_CLR);
    facts->is_dotnet = facts->managed_header;
    read_sections(file, cursor_from(optional, cursor_little(header, 20, 2)), cursor_little(header, 6, 2),
                  facts);
    read_imports(file, pe_at_address(file, facts, directory_address(optional, facts, DIRECTORY_IMPORTS)),
                 facts);
    read_exports(file, pe_at_address(file, facts, facts->export_table), facts);
    return true;
}

void pe_facts_free(struct pe_facts *facts)
{
    strings_free(&facts->imports);
    strings_free(&facts->exports);
}
