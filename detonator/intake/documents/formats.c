#include "detonator/intake/documents/formats.h"

#include <libxml/parser.h>

#include "common/limits.h"
#include "common/parsing/mime.h"
#include "common/parsing/pattern.h"
#include "common/stored/digest.h"
#include "common/text.h"
#include "detonator/intake/documents/parts/letter.h"
#include "detonator/intake/documents/parts/links.h"
#include "detonator/intake/documents/parts/page.h"
#include "detonator/intake/inert.h"

/* In case our parser and a browser's disagree. */
#define LOOKS_LIVELY "(?i)<(?:\\w+:)?(?:script|iframe|object|embed)\\b|<\\?xml-stylesheet|\\x1b[($]"

static void ignore_message(const char *domain, GLogLevelFlags level, const char *message, void *context)
{
    (void)domain, (void)level, (void)message, (void)context;
}

void documents_prepare(void)
{
    mime_prepare();
    xmlInitParser();
    digest_of_text(""); /* OpenSSL reads its settings at first use */
    g_log_set_default_handler(ignore_message, NULL);
}

static void read_mail(struct document *document, struct cursor file)
{
    struct cursor message = recognise_mail(file);
    struct letter letter = {0};

    letter_read_message(document, message.left ? message : file, &letter);
    letter_finish(document, &letter);
}

static void read_html(struct document *document, struct cursor html)
{
    if (page_read_html(document, html) || pattern_is_in(LOOKS_LIVELY, html, NULL))
        document_tell_text(document, "opens_in", "browser");
    else
        picture_draw_html(document, html, NULL, 0);
}

static void read_svg(struct document *document, struct cursor svg)
{
    if (page_read_svg(document, svg) || pattern_is_in(LOOKS_LIVELY, svg, NULL))
        document_tell_text(document, "opens_in", "browser");
    picture_draw_svg(document, svg);
}

static void read_image(struct document *document, struct cursor file)
{
    if (!picture_read(document, file, true))
        document_note_unread(document,
                             "it is damaged or too large, so it could not be searched for a QR code");
    if (inert_hides_anything(file))
        document_note_unread(document, "it has another file or a script hidden in it");
}

static void read_compound(struct document *document, struct cursor file)
{
    if (!office_read_compound(document, file, false))
        document_note_unread(document, "it is damaged (its list of parts cannot be read)");
}

static void read_flat(struct document *document, struct cursor file)
{
    office_read_xml(document, (struct package_part){document->name, file}, office_read_part);
}

static const struct {
    const char *name;
    void (*read)(struct document *document, struct cursor file);
    bool is_text;
} formats[] = {[DOCUMENT_MAIL] = {"mail", read_mail, false},
               [DOCUMENT_PDF] = {"pdf", document_read_pdf, false},
               [DOCUMENT_PACKAGE] = {"office", NULL, false},
               [DOCUMENT_COMPOUND] = {"office", read_compound, false},
               [DOCUMENT_FLAT] = {"office", read_flat, false},
               [DOCUMENT_RTF] = {"rtf", office_read_rtf, false},
               [DOCUMENT_ONENOTE] = {"onenote", office_read_onenote, false},
               [DOCUMENT_HTML] = {"html", read_html, true},
               [DOCUMENT_SVG] = {"svg", read_svg, true},
               [DOCUMENT_IMAGE] = {"image", read_image, false},
               [DOCUMENT_SHORTCUT] = {"shortcut", document_read_shortcut, true},
               [DOCUMENT_CALENDAR] = {"calendar", document_read_calendar, true}};

static void read_as_text(struct document *document, const struct document_source *source)
{
    struct buffer text = {0};

    buffer_add(&text, source->file.data, source->file.left);
    text_convert_utf16(&text);
    text_end_lines_with_lf(&text);
    formats[source->format].read(
        document, cursor_from(buffer_cursor(&text),
                              text_starts_with(buffer_text(&text), TEXT_BYTE_ORDER_MARK) ? 3 : 0));
    buffer_free(&text);
}

/* Blank lines and indentation are left out. */
static void tell_words(struct document *document)
{
    struct buffer words = {0};

    for (struct cursor rest = buffer_cursor(&document->text);
         rest.left && words.length < LIMIT_DOCUMENT_TEXT_BYTES;) {
        struct cursor line = cursor_trim(cursor_take_line(&rest));

        if (line.left)
            buffer_printf(&words, "%s%.*s", words.length ? "\n" : "",
                          (int)MIN(line.left, LIMIT_DOCUMENT_TEXT_BYTES), line.data);
    }
    document_tell_text(document, "text", buffer_text(&words));
    buffer_free(&words);
}

void document_read(struct document *document, const struct document_source *source)
{
    document->told = json_object_new_object();
    document_tell_text(document, "format", formats[source->format].name);
    for (size_t i = 0; i < source->part_count; i++)
        office_read_part(document, source->parts[i]);
    if (formats[source->format].is_text)
        read_as_text(document, source);
    else if (formats[source->format].read)
        formats[source->format].read(document, source->file);
    links_find(document, "text", buffer_cursor(&document->text));
    tell_words(document);
    if (recognise_program_name(document->name))
        document_note_unread(document, "it is named like a program, and may be one too");
    document_finish(document);
}

void document_finish(struct document *document)
{
    pictures_finish(document);
    buffer_free(&document->text);
    json_object_put(document->told);
}
