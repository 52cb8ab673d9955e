/*
 * As each process starts, Wine compares every export of its libraries with every name that is to be traced,
 * which takes several times as long as the rest of the start. It passes over an export that has no offset in
 * the library's relay table.
 */
#include "introspection/agent/wine/relay.h"

#include <string.h>

#include "common/binary/pe.h"
#include "introspection/agent/wine/calls.h"

#define RELAY_MAGIC 0xdeb90002 /* it and the table's address come just before the library's name */
#define OFFSETS_FIELD 4        /* which of the table's pointers leads to the offsets */

/* Offsets in the export directory. */
enum {
    LIBRARY_NAME = 12,
    FUNCTION_COUNT = 20,
    NAME_COUNT = 24,
    NAMES = 32,
    ORDINALS = 36
};

static struct cursor follow(struct cursor file, const struct pe_facts *pe, struct cursor table, size_t offset)
{
    return pe_at_address(file, pe, (uint32_t)cursor_little(table, offset, 4));
}

static void keep_traced(struct cursor file, const struct pe_facts *pe, struct cursor offsets, uint8_t *kept)
{
    struct cursor exports = pe_at_address(file, pe, pe->export_table);
    struct cursor names = follow(file, pe, exports, NAMES), ordinals = follow(file, pe, exports, ORDINALS);

    for (size_t i = 0; i < cursor_little(exports, NAME_COUNT, 4) && 4 * i < names.left; i++) {
        struct cursor name = follow(file, pe, names, 4 * i);
        size_t at = 4 * cursor_little(ordinals, 2 * i, 2);

        if (at + 4 <= offsets.left && name.left && memchr(name.data, 0, name.left) &&
            calls_has((const char *)name.data))
            memcpy(kept + at, offsets.data + at, 4);
    }
}

bool relay_narrow(uint8_t *library, size_t size)
{
    struct cursor file = {library, size}, offsets = {0};
    struct pe_facts pe;

    if (pe_examine(file, &pe)) {
        struct cursor exports = pe_at_address(file, &pe, pe.export_table);
        struct cursor mark = pe_at_address(file, &pe, (uint32_t)cursor_little(exports, LIBRARY_NAME, 4) - 8);
        uint64_t address =
            cursor_little(follow(file, &pe, mark, 4), OFFSETS_FIELD * pe.bits / 8, pe.bits / 8);

        if (cursor_little(mark, 0, 4) == RELAY_MAGIC)
            offsets = cursor_first(pe_at_address(file, &pe, (uint32_t)(address - pe.base)),
                                   4 * cursor_little(exports, FUNCTION_COUNT, 4));
    }
    if (offsets.left) {
        uint8_t *kept = xcalloc(offsets.left, 1);

        keep_traced(file, &pe, offsets, kept);
        memcpy(library + (offsets.data - library), kept, offsets.left);
        free(kept);
    }
    pe_facts_free(&pe);
    return offsets.left;
}
