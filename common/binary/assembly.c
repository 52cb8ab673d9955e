/* Sections are those of ECMA-335, partition II. */
#include "common/binary/assembly.h"

#include <string.h>

#include "common/limits.h"
#include "common/text.h"

#define TABLES 64
#define MOST_NAME_BYTES 256
#define MOST_TEXT_BYTES 2048
#define HAS_EXTRA_DATA 0x40

enum table {
    TYPE_REF = 0x01,
    TYPE_DEF = 0x02,
    MEMBER_REF = 0x0a,
    MODULE_REF = 0x1a,
    IMPL_MAP = 0x1c,
    ASSEMBLY_REF = 0x23,
    MANIFEST_RESOURCE = 0x28
};

/*
 * The columns of each table (22). 2 and 4 are numbers of so many bytes; s, g and b lead into the heaps of
 * strings, GUIDs and blobs; a capital is a row of `indexes`, from A.
 */
static const char *const columns[MANIFEST_RESOURCE + 1] = {
    "2sggg", "Lss", "4ssAMN",    "M",   "2sb",  "N",   "422sbO", "O",   "22s", "PA",  "Fsb",
    "2Bb",   "CKb", "Db",        "2Eb", "24P",  "4M",  "b",      "PQ",  "Q",   "2sA", "PR",
    "R",     "2sb", "2NG",       "PHH", "s",    "b",   "2IsS",   "4M",  "44",  "4",   "422224bss",
    "4",     "444", "22224bssb", "4T",  "444T", "4sb", "44ssJ",  "44sJ"};

/* An index has some bits for a tag, and can lead into these tables (24.2.6). Table 0 needs no place, having
 * one row. */
static const struct {
    unsigned tag_bits;
    const char *tables;
} indexes[] = {
    {2, "\x02\x01\x1b"}, /* A: TypeDefOrRef */
    {2, "\x04\x08\x17"}, /* B: HasConstant */
    {5,
     "\x06\x04\x01\x02\x08\x09\x0a\x0e\x17\x14\x11\x1a\x1b\x20\x23\x26\x27\x28\x2a\x2c\x2b"}, /* C:
                                                                                                 HasCustomAttribute
                                                                                               */
    {1, "\x04\x08"},             /* D: HasFieldMarshal */
    {2, "\x02\x06\x20"},         /* E: HasDeclSecurity */
    {3, "\x02\x01\x1a\x06\x1b"}, /* F: MemberRefParent */
    {1, "\x14\x17"},             /* G: HasSemantics */
    {1, "\x06\x0a"},             /* H: MethodDefOrRef */
    {1, "\x04\x06"},             /* I: MemberForwarded */
    {2, "\x26\x23\x27"},         /* J: Implementation */
    {3, "\x06\x0a"},             /* K: CustomAttributeType */
    {2, "\x1a\x23\x01"},         /* L: ResolutionScope */
    {0, "\x04"},
    {0, "\x06"},
    {0, "\x08"},
    {0, "\x02"},
    {0, "\x14"},
    {0, "\x17"},
    {0, "\x1a"},
    {0, "\x23"}};

struct metadata {
    struct cursor strings, user_strings, tables[COUNT_OF(columns)];
    uint32_t rows[TABLES];
    unsigned wide_heaps;
};

static size_t column_bytes(const struct metadata *metadata, char column)
{
    const char *heaps = "sgb", *heap = strchr(heaps, column);

    if (heap)
        return metadata->wide_heaps >> (heap - heaps) & 1 ? 4 : 2;
    if (column < 'A')
        return (size_t)(column - '0');
    for (const char *table = indexes[column - 'A'].tables; *table; table++)
        if (metadata->rows[(size_t)*table] >> (16 - indexes[column - 'A'].tag_bits))
            return 4;
    return 2;
}

static size_t bytes_before(const struct metadata *metadata, size_t table, size_t column)
{
    size_t bytes = 0;

    for (size_t i = 0; i < column && columns[table][i]; i++)
        bytes += column_bytes(metadata, columns[table][i]);
    return bytes;
}

/* Rows count from 1. One that is not there has zeros. */
static uint32_t cell(const struct metadata *metadata, enum table table, uint32_t row, size_t column)
{
    return (uint32_t)cursor_little(
        cursor_from(metadata->tables[table], (row - 1U) * bytes_before(metadata, table, SIZE_MAX)),
        bytes_before(metadata, table, column), column_bytes(metadata, columns[table][column]));
}

static void add_name(struct buffer *text, const struct metadata *metadata, enum table table, uint32_t row,
                     size_t column)
{
    struct cursor name =
        cursor_first(cursor_from(metadata->strings, cell(metadata, table, row, column)), MOST_NAME_BYTES);

    if (name.left)
        buffer_add(text, name.data, strnlen((const char *)name.data, name.left));
}

static void add_type(struct buffer *text, const struct metadata *metadata, enum table table, uint32_t row)
{
    add_name(text, metadata, table, row, 2);
    buffer_add_text(text, text->length ? "." : "");
    add_name(text, metadata, table, row, 1);
}

/* Leaves the text empty for a row that is not listed: the module's own type, and members of generic types. */
static void describe_row(struct buffer *text, const struct metadata *metadata, enum table table, uint32_t row)
{
    if (table == TYPE_DEF && row > 1) {
        add_type(text, metadata, table, row);
    } else if (table == MEMBER_REF && cell(metadata, table, row, 0) % 8 == 1) {
        add_type(text, metadata, TYPE_REF, cell(metadata, table, row, 0) / 8);
        buffer_add_text(text, "::");
        add_name(text, metadata, table, row, 1);
    } else if (table == IMPL_MAP) {
        add_name(text, metadata, MODULE_REF, cell(metadata, table, row, 3), 0);
        buffer_add_text(text, "!");
        add_name(text, metadata, table, row, 2);
    } else if (table == ASSEMBLY_REF || table == MANIFEST_RESOURCE) {
        add_name(text, metadata, table, row, table == ASSEMBLY_REF ? 6 : 2);
    }
}

static void list_rows(const struct metadata *metadata, enum table table, struct strings *list)
{
    size_t present = metadata->tables[table].left / bytes_before(metadata, table, SIZE_MAX);

    for (uint32_t row = 1; row <= present && list->count < LIMIT_REPORT_NAMES; row++) {
        struct buffer text = {0};

        describe_row(&text, metadata, table, row);
        if (text.length && (!list->count || !text_is(list->items[list->count - 1], buffer_text(&text))))
            strings_add(list, "%s", buffer_text(&text));
        buffer_free(&text);
    }
}

/* Each is UTF-16 and one byte more, after a length of one, two or four bytes (24.2.4). */
static void list_user_strings(struct cursor heap, struct strings *list)
{
    for (uint32_t length; heap.left && list->count < LIMIT_REPORT_NAMES; heap = cursor_from(heap, length)) {
        size_t width = *heap.data < 0x80 ? 1 : *heap.data < 0xc0 ? 2 : 4;
        struct buffer text = {0};

        if (!cursor_take_number(&heap, width, &length))
            return;
        length &= width == 1 ? 0x7f : width == 2 ? 0x3fff : 0x1fffffff;
        text_add_utf16(&text, cursor_first(cursor_first(heap, length & ~1U), MOST_TEXT_BYTES), false);
        if (*buffer_text(&text))
            strings_add(list, "%s", buffer_text(&text));
        buffer_free(&text);
    }
}

/* 24.2.6 */
static void find_tables(struct metadata *metadata, struct cursor stream)
{
    uint64_t present = cursor_little(stream, 8, 8);

    metadata->wide_heaps = (unsigned)cursor_little(stream, 6, 1);
    stream = cursor_from(stream, 24);
    for (size_t table = 0; table < TABLES; table++) {
        metadata->rows[table] = present >> table & 1 ? (uint32_t)cursor_little(stream, 0, 4) : 0;
        stream = cursor_from(stream, 4 * (present >> table & 1));
    }
    stream = cursor_from(stream, metadata->wide_heaps & HAS_EXTRA_DATA ? 4 : 0);
    for (size_t table = 0; table < COUNT_OF(columns); table++) {
        metadata->tables[table] =
            cursor_first(stream, metadata->rows[table] * bytes_before(metadata, table, SIZE_MAX));
        stream = cursor_from(stream, metadata->tables[table].left);
    }
}

/* 24.2.1 and 24.2.2 */
static void find_streams(struct metadata *metadata, struct cursor root)
{
    struct cursor header = cursor_from(root, 16 + cursor_little(root, 12, 4));
    size_t count = cursor_little(header, 2, 2);

    for (header = cursor_from(header, 4); count-- && header.left > 8;) {
        struct cursor stream = cursor_first(cursor_from(root, cursor_little(header, 0, 4)),
                                            cursor_little(header, 4, 4)),
                      name = cursor_first(cursor_from(header, 8), 32);

        if (cursor_starts_with(name, "#Strings"))
            metadata->strings = stream;
        else if (cursor_starts_with(name, "#US"))
            metadata->user_strings = stream;
        else if (cursor_starts_with(name, "#~") || cursor_starts_with(name, "#-"))
            find_tables(metadata, stream);
        header = cursor_from(header, 12 + strnlen((const char *)name.data, name.left) / 4 * 4);
    }
}

bool assembly_examine(struct cursor file, const struct pe_facts *pe, struct assembly_facts *facts)
{
    struct cursor root =
        pe_at_address(file, pe, (uint32_t)cursor_little(pe_at_address(file, pe, pe->managed_header), 8, 4));
    struct metadata metadata = {0};

    *facts = (struct assembly_facts){0};
    if (!cursor_starts_with(root, "BSJB"))
        return false;
    find_streams(&metadata, root);
    list_rows(&metadata, TYPE_DEF, &facts->types);
    list_rows(&metadata, MANIFEST_RESOURCE, &facts->resources);
    list_rows(&metadata, ASSEMBLY_REF, &facts->references);
    list_rows(&metadata, IMPL_MAP, &facts->imports);
    list_rows(&metadata, MEMBER_REF, &facts->imports);
    list_user_strings(metadata.user_strings, &facts->user_strings);
    return true;
}

void assembly_facts_free(struct assembly_facts *facts)
{
    strings_free(&facts->types);
    strings_free(&facts->user_strings);
    strings_free(&facts->resources);
    strings_free(&facts->references);
    strings_free(&facts->imports);
}
