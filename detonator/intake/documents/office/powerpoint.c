/* A presentation of PowerPoint 97 to 2003, [MS-PPT]. */
#include <zlib.h>

#include "common/limits.h"
#include "common/text.h"
#include "detonator/intake/documents/office/office.h"
#include "detonator/intake/documents/parts/links.h"

#define HEADER_BYTES 8
#define IS_CONTAINER 0xf
#define ACTION_RUN_PROGRAM 2

enum {
    RECORD_WIDE_TEXT = 0xfa0,
    RECORD_TEXT = 0xfa8,
    RECORD_STRING = 0xfba,
    RECORD_ACTION = 0xff3,
    RECORD_EDIT = 0xff5, /* longer than 28 bytes in an encrypted file */
    RECORD_STORAGE = 0x1011
};

static void read_storage(struct document *document, struct cursor data, bool is_packed,
                         part_reader *read_inner)
{
    uLongf size = MIN(cursor_little(data, 0, 4), LIMIT_DOCUMENT_PART_BYTES);
    uint8_t *plain = is_packed ? xcalloc(size + 1, 1) : NULL;

    if (is_packed && data.left > 4)
        uncompress(plain, &size, data.data + 4, data.left - 4);
    read_inner(document, (struct package_part){"an object", is_packed ? (struct cursor){plain, size} : data});
    free(plain);
}

static void read_string(struct document *document, struct cursor data, bool is_program)
{
    struct buffer text = {0};

    text_add_utf16(&text, data, false);
    if (is_program)
        document_add_active(document, "launch", "an action", buffer_cursor(&text));
    links_find(document, "link", buffer_cursor(&text));
    buffer_free(&text);
}

/* A container's records follow its header, so they need no walk of their own. */
void office_read_powerpoint(struct document *document, struct cursor stream, part_reader *read_inner)
{
    bool runs_program = false;

    if (cursor_little(stream, 0, 1) != IS_CONTAINER || cursor_little(stream, 4, 4) > stream.left)
        document_note_unread(document, "it is encrypted or damaged, and such a presentation cannot be read");
    while (stream.left >= HEADER_BYTES) {
        size_t kind = cursor_little(stream, 2, 2), start = cursor_little(stream, 0, 2);
        size_t size = (start & IS_CONTAINER) == IS_CONTAINER ? 0 : cursor_little(stream, 4, 4);
        struct cursor data = cursor_first(cursor_from(stream, HEADER_BYTES), size);

        if (kind == RECORD_WIDE_TEXT || kind == RECORD_TEXT) {
            (kind == RECORD_TEXT ? document_add_text : document_add_wide_text)(document, data);
            document_add_text(document, cursor_of_text("\n"));
        } else if (kind == RECORD_STRING) {
            read_string(document, data, runs_program);
        } else if (kind == RECORD_STORAGE) {
            read_storage(document, data, start >> 4, read_inner);
        } else if (kind == RECORD_EDIT && size > 28) {
            document_note_unread(document,
                                 "it is encrypted or damaged, and such a presentation cannot be read");
        }
        runs_program = kind == RECORD_ACTION && cursor_little(data, 8, 1) == ACTION_RUN_PROGRAM;
        stream = cursor_from(stream, HEADER_BYTES + size);
    }
}
