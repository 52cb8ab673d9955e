/* The readers of office documents, and what they share. Sections are those of Microsoft's specifications. */
#pragma once

#include <gsf/gsf.h>

#include "detonator/intake/documents/parts/document.h"

/* One file of an OOXML or OpenDocument package. */
struct package_part {
    const char *path;
    struct cursor content;
};

void office_read_part(struct document *document, struct package_part part);
/* Returns false if it is no OLE compound file. `is_object` is for one that lies in another document. */
bool office_read_compound(struct document *document, struct cursor file, bool is_object);
void office_read_rtf(struct document *document, struct cursor file);
void office_read_onenote(struct document *document, struct cursor file);

/* Is given each file that an XML part holds in Base64. */
typedef void part_reader(struct document *document, struct package_part part);
void office_read_xml(struct document *document, struct package_part part, part_reader *read_inner);
/* Takes the instruction of one of Word's fields. */
void office_read_field(struct document *document, struct cursor instruction);
/* Takes what Windows' Packager has wrapped. */
void office_read_packaged(struct document *document, struct cursor native);
/* Notes an object that only its own program can open. */
void office_note_object(struct document *document, const char *name, struct cursor bytes);

/* These are given a storage of a compound file that has their streams. */
void office_read_vba(struct document *document, GsfInfile *storage);
void office_read_word(struct document *document, GsfInfile *storage);
void office_read_outlook(struct document *document, GsfInfile *storage);
void office_read_encrypted(struct document *document, GsfInfile *storage);
void office_read_excel(struct document *document, struct cursor workbook);
/* Calls `read_inner` for each compound file in the stream. */
void office_read_powerpoint(struct document *document, struct cursor stream, part_reader *read_inner);

/* Appends a stream of the storage. Returns false if there is none. */
bool storage_read(struct document *document, GsfInfile *storage, const char *name, struct buffer *bytes);
/* A child that is a storage, for g_object_unref; or NULL. */
GsfInfile *storage_open(GsfInfile *storage, int index);

/* [MS-OVBA] 2.4.1 */
void vba_decompress(struct buffer *plain, struct cursor packed);
/* Appends a formula of Excel 97 as text. */
void excel_add_formula(struct buffer *text, struct cursor tokens);

/* The key of a binary document, [MS-OFFCRYPTO] 2.3.5 and 2.3.6. */
struct rc4_key {
    uint8_t base[20];
    size_t length; /* of a block's key */
    bool uses_sha1;
};

/* Tries the passwords. If none fits, it notes so and returns false. */
bool rc4_key_find(struct document *document, struct cursor header, struct rc4_key *key);
void rc4_key_decrypt(const struct rc4_key *key, struct buffer *stream, size_t block_bytes);
