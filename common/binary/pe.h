/* What a Windows program or library says of itself. */
#pragma once

#include "common/buffer.h"
#include "common/memory.h"

#define PE_MOST_SECTIONS 96

struct pe_section {
    char name[9];
    uint32_t address, size; /* in memory */
    struct cursor content;  /* as much of it as the file has */
    uint32_t offset, flags;
};

enum {
    PE_SECTION_EXECUTE = 1U << 29,
    PE_SECTION_READ = 1U << 30
};
#define PE_SECTION_WRITE (1U << 31)

struct pe_facts {
    unsigned bits, machine, subsystem;
    uint32_t timestamp, entry;
    uint64_t base;                         /* where it would like to be loaded */
    uint32_t export_table, managed_header; /* their addresses, or 0; the second is .NET's */
    bool is_library, is_driver, is_dotnet, is_cut_off;
    struct pe_section sections[PE_MOST_SECTIONS];
    size_t section_count, overlay_bytes;
    struct strings imports; /* each "LIBRARY!FUNCTION" or "LIBRARY!#NUMBER" */
    struct strings exports; /* those that have names */
    uint32_t first_ordinal, ordinals;
};

/* Returns false for a file that has no PE header. Call pe_facts_free in either case. */
bool pe_examine(struct cursor file, struct pe_facts *facts);
void pe_facts_free(struct pe_facts *facts);

/* The file from that address in memory on. It is empty if the file has nothing there. */
struct cursor pe_at_address(struct cursor file, const struct pe_facts *facts, uint32_t address);

/* NULL for a machine with no name here. */
const char *pe_machine_name(unsigned machine);
bool pe_runs_in_guest(const struct pe_facts *facts);
