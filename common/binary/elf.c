#include "common/binary/elf.h"

#include <gelf.h>
#include <string.h>

#include "common/limits.h"

#define MACHINE_OFFSET 18
#define MAX_SEGMENTS 256
#define MAX_NAME_BYTES 256

struct reading {
    uint8_t *copy; /* what libelf reads: zeros, but for the parts that were filled */
    Elf *elf;
    struct cursor file;
    GElf_Phdr segments[MAX_SEGMENTS];
    size_t segment_count;
    uint64_t strings; /* the dynamic string table's offset */
};

const char *elf_machine_name(unsigned machine)
{
    static const char *const names[] = {[EM_SPARC] = "SPARC",      [EM_SPARC32PLUS] = "SPARC V8+",
                                        [EM_386] = "x86",          [EM_68K] = "m68k",
                                        [EM_MIPS] = "MIPS",        [EM_PPC] = "PowerPC",
                                        [EM_PPC64] = "PowerPC 64", [EM_S390] = "S/390",
                                        [EM_ARM] = "ARM",          [EM_SH] = "SuperH",
                                        [EM_SPARCV9] = "SPARC V9", [EM_X86_64] = "x86-64",
                                        [EM_ARC_COMPACT] = "ARC",  [EM_XTENSA] = "Xtensa",
                                        [EM_AARCH64] = "AArch64",  [EM_RISCV] = "RISC-V",
                                        [EM_BPF] = "BPF"};

    return machine < COUNT_OF(names) ? names[machine] : NULL;
}

bool elf_runs_in_guest(const struct elf_facts *facts)
{
    return !facts->big_endian && (facts->machine == EM_X86_64 || facts->machine == EM_386);
}

bool elf_has_emulator(const struct elf_facts *facts)
{
    static const unsigned machines[] = {EM_ARM, EM_AARCH64, EM_MIPS,  EM_PPC,         EM_PPC64,  EM_RISCV,
                                        EM_SH,  EM_68K,     EM_SPARC, EM_SPARC32PLUS, EM_SPARCV9};

    for (size_t i = 0; i < COUNT_OF(machines); i++)
        if (facts->machine == machines[i])
            return true;
    return false;
}

/* Linux on x86 ignores most of the identification, so malware garbles it to stop other readers. */
static void repair_identity(uint8_t *copy)
{
    uint16_t machine;

    memcpy(&machine, copy + MACHINE_OFFSET, sizeof machine);
    if (machine == EM_X86_64 || machine == EM_386) {
        copy[EI_CLASS] = machine == EM_X86_64 ? ELFCLASS64 : ELFCLASS32;
        copy[EI_DATA] = ELFDATA2LSB;
    }
    copy[EI_VERSION] = EV_CURRENT;
}

static uint64_t number_at(const uint8_t *bytes, size_t size, bool big_endian)
{
    uint64_t value = 0;

    for (size_t i = 0; i < size; i++)
        value = value << 8 | bytes[big_endian ? i : size - 1 - i];
    return value;
}

/* Says whether the section table is damaged, and hides it from libelf, which would refuse such a file. */
static bool remove_sections(uint8_t *copy, size_t size)
{
    bool wide = copy[EI_CLASS] == ELFCLASS64, big = copy[EI_DATA] == ELFDATA2MSB;
    uint8_t *offset_field = copy + (wide ? offsetof(Elf64_Ehdr, e_shoff) : offsetof(Elf32_Ehdr, e_shoff));
    uint8_t *count_field = copy + (wide ? offsetof(Elf64_Ehdr, e_shnum) : offsetof(Elf32_Ehdr, e_shnum));
    uint64_t offset = number_at(offset_field, wide ? 8 : 4, big), count = number_at(count_field, 2, big);
    uint64_t names = number_at(count_field + 2, 2, big);

    memset(offset_field, 0, wide ? 8 : 4);
    memset(count_field, 0, 4);
    return count &&
           (offset > size || count * (wide ? sizeof(Elf64_Shdr) : sizeof(Elf32_Shdr)) > size - offset ||
            names >= count);
}

/* The file's size stands for an address that is in no segment. */
static uint64_t offset_of_address(const struct reading *reading, uint64_t address)
{
    for (const GElf_Phdr *segment = reading->segments;
         segment && segment < reading->segments + reading->segment_count; segment++)
        if (segment->p_type == PT_LOAD && address - segment->p_vaddr < segment->p_filesz)
            return segment->p_offset + (address - segment->p_vaddr);
    return reading->file.left;
}

static void add_name(const struct reading *reading, uint64_t offset, struct strings *names)
{
    size_t left = offset < reading->file.left ? reading->file.left - offset : 0;

    if (left && reading->file.data[offset] && names->count < LIMIT_REPORT_NAMES)
        strings_add(names, "%.*s", (int)(left < MAX_NAME_BYTES ? left : MAX_NAME_BYTES),
                    reading->file.data + offset);
}

/* Only what libelf will read is copied, since the file may be huge. Its header is there already, repaired. */
static void fill_copy(const struct reading *reading, uint64_t offset, uint64_t size)
{
    struct cursor part = cursor_first(cursor_from(reading->file, offset), size);

    if (offset < sizeof(Elf64_Ehdr))
        part = cursor_from(part, sizeof(Elf64_Ehdr) - offset);
    memcpy(reading->copy + (part.data - reading->file.data), part.data, part.left);
}

static Elf_Data *table_at(const struct reading *reading, uint64_t offset, uint64_t size, Elf_Type type)
{
    size_t row = gelf_fsize(reading->elf, type, 1, EV_CURRENT);

    if (offset >= reading->file.left || offset % 4)
        return NULL;
    size = size < reading->file.left - offset ? size : reading->file.left - offset;
    fill_copy(reading, offset, size);
    return size >= row ? elf_getdata_rawchunk(reading->elf, (int64_t)offset, size / row * row, type) : NULL;
}

static bool next_entry(Elf_Data *dynamic, int index, GElf_Dyn *entry)
{
    return gelf_getdyn(dynamic, index, entry) && entry->d_tag != DT_NULL;
}

/* Nothing gives the symbol table's size, but it ends where the next table begins. */
static void read_symbols(const struct reading *reading, Elf_Data *dynamic, uint64_t start,
                         struct elf_facts *facts)
{
    uint64_t end = UINT64_MAX;
    GElf_Dyn entry;
    GElf_Sym symbol;

    for (int i = 0; next_entry(dynamic, i, &entry); i++)
        if ((entry.d_tag == DT_STRTAB || entry.d_tag == DT_HASH || entry.d_tag == DT_GNU_HASH ||
             entry.d_tag == DT_VERSYM || entry.d_tag == DT_RELA || entry.d_tag == DT_REL) &&
            entry.d_un.d_ptr > start && entry.d_un.d_ptr < end)
            end = entry.d_un.d_ptr;

    Elf_Data *symbols = table_at(reading, offset_of_address(reading, start), end - start, ELF_T_SYM);

    for (int i = 0; gelf_getsym(symbols, i, &symbol); i++)
        if (symbol.st_shndx == SHN_UNDEF && symbol.st_name)
            add_name(reading, reading->strings + symbol.st_name, &facts->imports);
        else if (GELF_ST_TYPE(symbol.st_info) == STT_FUNC && GELF_ST_BIND(symbol.st_info) != STB_LOCAL)
            add_name(reading, reading->strings + symbol.st_name, &facts->exports);
}

static void read_dynamic(struct reading *reading, const GElf_Phdr *segment, struct elf_facts *facts)
{
    Elf_Data *dynamic =
        table_at(reading, offset_of_address(reading, segment->p_vaddr), segment->p_filesz, ELF_T_DYN);
    bool program = false, named = false;
    uint64_t symbols = 0;
    GElf_Dyn entry;

    reading->strings = reading->file.left;
    for (int i = 0; next_entry(dynamic, i, &entry); i++) {
        if (entry.d_tag == DT_STRTAB)
            reading->strings = offset_of_address(reading, entry.d_un.d_ptr);
        symbols = entry.d_tag == DT_SYMTAB ? entry.d_un.d_ptr : symbols;
        program |= entry.d_tag == DT_FLAGS_1 && (entry.d_un.d_val & DF_1_PIE);
        named |= entry.d_tag == DT_NEEDED || entry.d_tag == DT_SONAME;
    }
    for (int i = 0; next_entry(dynamic, i, &entry); i++)
        if (entry.d_tag == DT_NEEDED)
            add_name(reading, reading->strings + entry.d_un.d_val, &facts->libraries);
    if (symbols)
        read_symbols(reading, dynamic, symbols, facts);
    facts->shared_object =
        facts->type == ET_DYN && !program && !facts->interpreter && (named || !facts->entry);
}

static void read_segments(struct reading *reading, struct elf_facts *facts)
{
    const GElf_Phdr *dynamic = NULL;
    struct strings interpreters = {0};

    for (GElf_Phdr *segment = reading->segments;
         reading->segment_count < MAX_SEGMENTS &&
         gelf_getphdr(reading->elf, (int)reading->segment_count, segment);
         segment++, reading->segment_count++) {
        uint64_t end = segment->p_offset + segment->p_filesz;

        if (segment->p_type == PT_LOAD && segment->p_filesz && end > facts->promised_bytes)
            facts->promised_bytes = end;
        if (segment->p_type == PT_INTERP)
            add_name(reading, segment->p_offset, &interpreters);
        dynamic = segment->p_type == PT_DYNAMIC ? segment : dynamic;
    }
    facts->interpreter = interpreters.count ? xstrdup(interpreters.items[0]) : NULL;
    strings_free(&interpreters);
    if (dynamic)
        read_dynamic(reading, dynamic, facts);
}

bool elf_examine(struct cursor file, struct elf_facts *facts)
{
    *facts = (struct elf_facts){.promised_bytes = sizeof(Elf32_Ehdr)};
    if (file.left < SELFMAG || memcmp(file.data, ELFMAG, SELFMAG) != 0)
        return false;

    size_t size = file.left > sizeof(Elf64_Ehdr) ? file.left : sizeof(Elf64_Ehdr);
    uint8_t *copy = memcpy(xcalloc(size, 1), file.data, cursor_first(file, sizeof(Elf64_Ehdr)).left);
    struct reading *reading = xcalloc(1, sizeof *reading);
    GElf_Ehdr header;

    repair_identity(copy);
    facts->sections_damaged = remove_sections(copy, file.left);
    elf_version(EV_CURRENT);
    reading->file = file;
    reading->copy = copy;
    reading->elf = elf_memory((char *)copy, size);
    if (gelf_getehdr(reading->elf, &header)) {
        facts->bits = header.e_ident[EI_CLASS] == ELFCLASS64 ? 64 : 32;
        facts->big_endian = header.e_ident[EI_DATA] == ELFDATA2MSB;
        facts->machine = header.e_machine;
        facts->type = header.e_type;
        facts->entry = header.e_entry;
        if (header.e_phnum)
            facts->promised_bytes = header.e_phoff + (uint64_t)header.e_phnum * header.e_phentsize;
        fill_copy(reading, header.e_phoff, header.e_phnum * sizeof(Elf64_Phdr));
        read_segments(reading, facts);
    }
    elf_end(reading->elf);
    free(reading);
    free(copy);
    return true;
}

void elf_facts_free(struct elf_facts *facts)
{
    free(facts->interpreter);
    strings_free(&facts->libraries);
    strings_free(&facts->imports);
    strings_free(&facts->exports);
}
