/* What an ELF file says of itself. Like the kernel, this reads only program headers, never sections. */
#pragma once

#include "common/buffer.h"
#include "common/memory.h"

struct elf_facts {
    unsigned bits, machine, type;
    bool big_endian;
    bool shared_object;    /* as against a position-independent program */
    bool sections_damaged; /* their table lies outside the file, or makes no sense */
    uint64_t entry;
    uint64_t promised_bytes; /* above the file's size if it was cut off */
    char *interpreter;       /* may be NULL */
    struct strings libraries, imports;
    struct strings exports; /* its functions */
};

/* Returns false for a file that does not start as ELF does. Call elf_facts_free in either case. */
bool elf_examine(struct cursor file, struct elf_facts *facts);
void elf_facts_free(struct elf_facts *facts);

/* NULL for a machine with no name here. */
const char *elf_machine_name(unsigned machine);
bool elf_runs_in_guest(const struct elf_facts *facts);
/* Whether an image for other processors has an emulator for it. */
bool elf_has_emulator(const struct elf_facts *facts);
