/* A document of Word 97 to 2003, [MS-DOC]. */
#include <string.h>

#include "common/text.h"
#include "detonator/intake/documents/office/office.h"
#include "detonator/intake/documents/parts/links.h"
#include "detonator/intake/documents/parts/pictures.h"

/* Offsets in the File Information Block. */
#define AT_VERSION 0x02
#define AT_FLAGS 0x0a
#define AT_ASSOCIATED_STRINGS 0x19a
#define AT_PIECES 0x1a2
#define CLEAR_BYTES 68 /* of that block, in an encrypted document */

#define FIRST_VERSION 0xc0
#define IS_ENCRYPTED 0x100
#define HAS_TABLE_1 0x200
#define PIECE_IS_NARROW (1U << 30)

enum {
    FIELD_BEGIN = 0x13,
    FIELD_SEPARATOR,
    FIELD_END
};

static struct cursor located(struct cursor main, size_t at, struct cursor table)
{
    return cursor_first(cursor_from(table, cursor_little(main, at, 4)), cursor_little(main, at + 4, 4));
}

static void add_narrow(struct buffer *text, struct cursor letters)
{
    for (size_t i = 0; i < letters.left; i++)
        text_add_utf16(text, (struct cursor){(uint8_t[]){letters.data[i], 0}, 2}, false);
}

/* The text is in pieces, in any order in the file. Returns false if their table cannot be found. */
static bool join_pieces(struct buffer *text, struct cursor main, struct cursor table)
{
    struct cursor list = located(main, AT_PIECES, table);

    while (cursor_starts_with(list, "\1"))
        list = cursor_from(list, 3 + cursor_little(list, 1, 2));
    if (!cursor_starts_with(list, "\2"))
        return false;
    list = cursor_first(cursor_from(list, 5), cursor_little(list, 1, 4));
    for (size_t i = 0, count = list.left / 12; i < count && text->length <= 4 * main.left; i++) {
        size_t length = (cursor_little(list, 4 * i + 4, 4) - cursor_little(list, 4 * i, 4)) & UINT32_MAX;
        size_t place = cursor_little(list, 4 * (count + 1) + 8 * i + 2, 4);

        if (place & PIECE_IS_NARROW)
            add_narrow(text, cursor_first(cursor_from(main, (place - PIECE_IS_NARROW) / 2), length));
        else
            text_add_utf16(text, cursor_first(cursor_from(main, place), 2 * length), false);
    }
    return true;
}

static void read_text(struct document *document, struct cursor text)
{
    struct buffer instruction = {0};
    bool is_in_field = false;

    for (const uint8_t *letter; (letter = cursor_take(&text, 1));) {
        if (*letter >= FIELD_BEGIN && *letter <= FIELD_END) {
            if (instruction.length)
                office_read_field(document, buffer_cursor(&instruction));
            buffer_clear(&instruction);
            is_in_field = *letter == FIELD_BEGIN;
        } else if (is_in_field) {
            buffer_add(&instruction, letter, 1);
        } else {
            document_add_text(document, (struct cursor){*letter < ' ' ? (const uint8_t *)"\n" : letter, 1});
        }
    }
    buffer_free(&instruction);
}

/* It is the second of a list of counted strings. */
static void read_template(struct document *document, struct cursor strings)
{
    struct cursor second = cursor_from(strings, 8 + 2 * cursor_little(strings, 6, 2));
    struct buffer path = {0};

    text_add_utf16(&path, cursor_first(cursor_from(second, 2), 2 * cursor_little(second, 0, 2)), false);
    if (strpbrk(buffer_text(&path), "/\\"))
        links_add(document, "template", buffer_text(&path), NULL);
    buffer_free(&path);
}

static bool decrypt(struct document *document, struct buffer streams[3])
{
    uint8_t start[CLEAR_BYTES];
    struct cursor main = buffer_cursor(&streams[0]);
    struct rc4_key key;

    if (!rc4_key_find(document, buffer_cursor(&streams[1]), &key) || !cursor_copy(&main, start, sizeof start))
        return false;
    for (size_t i = 0; i < 3; i++)
        rc4_key_decrypt(&key, &streams[i], 512);
    memcpy(streams[0].data, start, sizeof start);
    return true;
}

void office_read_word(struct document *document, GsfInfile *storage)
{
    struct buffer streams[3] = {0}, text = {0};

    storage_read(document, storage, "WordDocument", &streams[0]);

    struct cursor main = buffer_cursor(&streams[0]);
    size_t flags = cursor_little(main, AT_FLAGS, 2);

    storage_read(document, storage, flags & HAS_TABLE_1 ? "1Table" : "0Table", &streams[1]);
    storage_read(document, storage, "Data", &streams[2]);
    if (cursor_little(main, AT_VERSION, 2) < FIRST_VERSION) {
        document_note_unread(document, "it is from Word 95 or before, whose macros cannot be read");
    } else if (!(flags & IS_ENCRYPTED) || decrypt(document, streams)) {
        if (!join_pieces(&text, main, buffer_cursor(&streams[1])))
            document_note_unread(document, "it is damaged (its text cannot be found)");
        read_text(document, buffer_cursor(&text));
        read_template(document, located(main, AT_ASSOCIATED_STRINGS, buffer_cursor(&streams[1])));
        links_find_wide(document, "link", buffer_cursor(&streams[2]));
        pictures_find(document, main);
        pictures_find(document, buffer_cursor(&streams[2]));
    }
    for (size_t i = 0; i < COUNT_OF(streams); i++)
        buffer_free(&streams[i]);
    buffer_free(&text);
}
