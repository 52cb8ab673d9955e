#include "introspection/agent/wine/carving.h"

#include <string.h>

#include "common/binary/pe.h"
#include "common/limits.h"

#define PAGE_BYTES 4096
#define PE_OFFSET_AT 0x3c
#define IMAGE_SIZE_AT 80 /* from the PE signature */

static struct cursor read_memory(const struct trace *trace, uint32_t pid, uint64_t address, uint8_t *room,
                                 size_t length)
{
    return (struct cursor){room,
                           trace->calls.read(trace->calls.exchanges->context, pid, address, room, length)};
}

static uint64_t image_bytes(const struct trace *trace, uint32_t pid, uint64_t address)
{
    uint8_t room[KIB];
    struct cursor start = read_memory(trace, pid, address, room, sizeof room),
                  header = cursor_from(start, cursor_little(start, PE_OFFSET_AT, 4));

    return header.left >= 4 && memcmp(header.data, "PE\0\0", 4) == 0 ? cursor_little(header, IMAGE_SIZE_AT, 4)
                                                                     : 0;
}

uint64_t carving_runtime_bytes(const struct trace *trace, uint32_t pid, uint64_t address)
{
    const struct module *module = trace_find_module(trace, pid, address);

    return module && module->is_runtime ? image_bytes(trace, pid, address) : 0;
}

/* In an image that is laid out to run, only zeros lie between the headers and the first section. */
static bool is_laid_out(struct cursor memory, const struct pe_section *first)
{
    if (first->offset >= first->address || first->address > memory.left)
        return false;
    for (size_t i = first->offset; i < first->address; i++)
        if (memory.data[i])
            return false;
    return true;
}

/* Returns the file's length. `file` has the memory's, and starts as a copy of it. */
static size_t restore_file(struct cursor memory, const struct pe_facts *facts, bool laid_out, uint8_t *file)
{
    size_t end = 0;

    for (const struct pe_section *section = facts->sections; section < facts->sections + facts->section_count;
         section++) {
        struct cursor content = cursor_first(cursor_from(memory, section->address), section->content.left);

        if (!section->content.left)
            continue;
        if (laid_out) {
            memset(file + section->offset, 0, section->content.left);
            memcpy(file + section->offset, content.data, content.left);
        }
        end = section->offset + section->content.left > end ? section->offset + section->content.left : end;
    }
    return end;
}

void carving_try(struct trace *trace, const struct wire_event *about, uint64_t address)
{
    const struct module *module = trace_find_module(trace, about->pid, address);
    bool is_loaded =
        module && !(module->is_program && exchanges_is_altered(trace->calls.exchanges, about->pid));
    uint64_t length = is_loaded ? 0 : image_bytes(trace, about->pid, address);

    if (!length || length > LIMIT_DROPPED_FILE_BYTES)
        return;

    uint8_t *room = xcalloc(length, 2), *file = room + length;
    struct cursor memory = read_memory(trace, about->pid, address, room, length);
    struct pe_facts facts;

    if (pe_examine(memory, &facts) && facts.section_count && pe_machine_name(facts.machine)) {
        bool laid_out = address % PAGE_BYTES == 0 && is_laid_out(memory, facts.sections);
        size_t end = restore_file(memory, &facts, laid_out, memcpy(file, room, memory.left));

        if (end)
            trace_keep(trace, about, laid_out ? "image" : "file", (struct cursor){file, end});
    }
    pe_facts_free(&facts);
    free(room);
}
