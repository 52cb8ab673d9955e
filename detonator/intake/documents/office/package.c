/* One part of an OOXML or OpenDocument package. Its content decides how it is read. */
#include "common/parsing/pattern.h"
#include "common/text.h"
#include "detonator/intake/documents/office/office.h"
#include "detonator/intake/documents/parts/links.h"
#include "detonator/intake/documents/parts/pictures.h"
#include "detonator/intake/inert.h"

#define XML_START                                                                                            \
    "^(?:\\xef\\xbb\\xbf)?\\s*<(?!(?i:html|!doctype html|script|body|head))[?\\w!]|^\\xff\\xfe<\\0"
/* Drawings, fonts, media, printers' settings, and the sheets of a binary workbook. */
#define PASSIVE_PARTS                                                                                        \
    "*.emf *.wmf *.svm *.wdp *.pict *.pct *.odttf *.fntdata *.ttf *.otf *.wav *.mp3 *.mp4 *.m4a *.bin "      \
    "*layout-cache "                                                                                         \
    "ObjectReplacements/* *.png *.jp*g *.gif"

static bool is_passive(struct package_part part)
{
    if (text_is(part.path, "mimetype"))
        return pattern_is_in("^[\\w./+-]*\\s*$", part.content, NULL);
    return text_fits_any(part.path, PASSIVE_PARTS) && !text_fits(part.path, "*embeddings/*") &&
           !bytes_suffix(part.content) && memchr(part.content.data, '\0', part.content.left);
}

/* A binary workbook has its strings in UTF-16. A link to another program is a record of its own kind. */
static void read_binary_sheet(struct document *document, struct package_part part)
{
    struct buffer strings = {0};

    links_find_wide(document, "text", part.content);
    if (text_fits(part.path, "*macrosheets/*") ||
        (text_fits(part.path, "*externalLinks/*") && cursor_little(part.content, 3, 2) == 1)) {
        bytes_list_strings(&strings, part.content);
        document_add_active(document, text_fits(part.path, "*macrosheets/*") ? "xlm" : "dde", part.path,
                            buffer_cursor(&strings));
    }
    buffer_free(&strings);
}

void office_read_part(struct document *document, struct package_part part)
{
    struct cursor content = part.content;

    if (!cursor_trim(content).left)
        return;
    if (pattern_is_in(XML_START, cursor_first(content, 200), NULL) &&
        !(pattern_is_in("<svg\\b", cursor_first(content, 1000), NULL) &&
          pattern_is_in("(?i)<script|\\son\\w+=", content, NULL)))
        office_read_xml(document, part, office_read_part);
    else if (text_is(bytes_suffix(content), ".ole") &&
             !text_fits_any(part.path, "*.doc *.xls *.ppt *.msg *.msi") &&
             office_read_compound(document, content, !text_fits(part.path, "*activeX/*")))
        return;
    else if (inert_hides_program(content) ||
             !((picture_is_known(content) && picture_read(document, content, false)) || is_passive(part)))
        document_embed(document, part.path, content);
    else if (text_fits(part.path, "xl/*.bin"))
        read_binary_sheet(document, part);
}
