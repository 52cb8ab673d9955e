/* What several formats share: fields, and embedded objects. */
#include <string.h>

#include "common/limits.h"
#include "common/parsing/pattern.h"
#include "common/text.h"
#include "detonator/intake/documents/office/office.h"
#include "detonator/intake/documents/parts/links.h"
#include "detonator/intake/documents/parts/pictures.h"

#define ONENOTE_FILE                                                                                         \
    "\xe7\x16\xe3\xbd\x65\x26\x11\x45\xa4\xc4\x8d\x4d\x0b\x7a\x9e\xac" /* [MS-ONESTORE] 2.6.13 */
#define ONENOTE_FILE_HEADER 36

/* QUOTE with a row of numbers spells out a word, to hide it. */
void office_read_field(struct document *document, struct cursor instruction)
{
    struct cursor target;

    if (pattern_is_in("(?i)^[\\s\"]*(?:DDE(?:AUTO)?\\b|QUOTE(?:\\s+\\d+){3})", instruction, NULL)) {
        document_add_active(document, "dde", "a field", instruction);
    } else if (pattern_is_in("(?i)^\\s*(?:HYPERLINK|INCLUDE\\w*|IMPORT|LINK\\s+\\S+)\\s+(?:\\\\[^l\\\\]\\s+)*"
                             "(?:\"([^\"]*)|([^\\\\\\s]\\S*))",
                             instruction, &target)) {
        char *url = xasprintf("%.*s", (int)target.left, target.data);

        links_add(document,
                  pattern_is_in("(?i)^\\s*HYPERLINK", instruction, NULL)        ? "link"
                  : pattern_is_in("(?i)^\\s*INCLUDEPICTURE", instruction, NULL) ? "resource"
                                                                                : "external",
                  url, NULL);
        free(url);
    }
    links_find(document, "link", instruction);
}

static char *take_string(struct cursor *rest)
{
    char *text = xasprintf("%.*s", (int)cursor_first(*rest, LIMIT_PATH_BYTES).left, rest->data);

    *rest = cursor_from(*rest, strlen(text) + 1);
    return text;
}

/* After its size come a label, the path that it came from, its kind, and a temporary path. The other kind of
 * package holds a command in place of a file. */
void office_read_packaged(struct document *document, struct cursor native)
{
    struct cursor rest = cursor_from(native, 6);
    char *label = take_string(&rest), *source = take_string(&rest);
    bool holds_file = cursor_little(native, 4, 2) == 2 && cursor_little(rest, 2, 2) == 3;

    rest = cursor_from(rest, 8 + cursor_little(rest, 4, 4));
    if (holds_file && cursor_little(rest, 0, 4) <= cursor_from(rest, 4).left)
        document_embed(document, strchr(source, '.') ? source : label,
                       cursor_first(cursor_from(rest, 4), cursor_little(rest, 0, 4)));
    else if (cursor_starts_with(cursor_from(native, 4), "BM"))
        picture_read(document, cursor_from(native, 4), false);
    else
        office_note_object(document, cursor_little(native, 4, 2) == 2 ? "Package" : "of an unknown program",
                           native);
    free(source);
    free(label);
}

void office_note_object(struct document *document, const char *name, struct cursor bytes)
{
    struct buffer strings = {0};

    bytes_list_strings(&strings, cursor_first(bytes, MIB));
    document_add_active(document, "object", name,
                        cursor_first(buffer_cursor(&strings), LIMIT_REPORT_BODY_BYTES));
    links_find_wide(document, "external", bytes);
    buffer_free(&strings);
}

/* A section's files lie in it whole, each after the same identifier. Their names are elsewhere in it. */
void office_read_onenote(struct document *document, struct cursor file)
{
    struct buffer strings = {0};
    struct cursor rest = file, found, name;

    pattern_is_in(
        "(?i)((?:[\\w "
        "-]\\0){1,60}\\.\\0(?:h\\0t\\0a|v\\0b\\0[se]|b\\0a\\0t|c\\0m\\0d|j\\0s|w\\0s\\0f|p\\0s\\x001)\\0)\\0",
        file, &name);
    while ((found = bytes_find(rest, ONENOTE_FILE, strlen(ONENOTE_FILE))).left) {
        struct cursor content =
            cursor_first(cursor_from(found, ONENOTE_FILE_HEADER), cursor_little(found, 16, 8));
        struct buffer text = {0};

        bytes_list_strings(&strings, cursor_first(rest, rest.left - found.left));
        text_add_utf16(&text, name, false);
        if (content.left < cursor_little(found, 16, 8))
            document_note_unread(document, "it is cut off");
        if (!picture_is_known(content) || !picture_read(document, content, true))
            document_embed(document, bytes_suffix(content) ? NULL : buffer_text(&text), content);
        rest = cursor_from(found, ONENOTE_FILE_HEADER + content.left);
        buffer_free(&text);
    }
    bytes_list_strings(&strings, rest);
    links_find(document, "link", buffer_cursor(&strings));
    buffer_free(&strings);
}
