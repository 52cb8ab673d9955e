/* PDF, by MuPDF. */
#include <mupdf/pdf.h>
#include <string.h>

#include "common/limits.h"
#include "common/text.h"
#include "detonator/intake/documents/formats.h"
#include "detonator/intake/documents/parts/links.h"
#include "detonator/intake/documents/parts/pictures.h"
#include "detonator/intake/inert.h"

#define END_MARK "%%EOF"

/* It lives on the heap, since MuPDF's exceptions are jumps. */
struct pdf {
    struct document *document;
    fz_context *context;
    fz_stream *stream;
    pdf_document *file;
    fz_buffer *bytes; /* these five are for one step */
    fz_page *page;
    fz_display_list *drawing;
    fz_stext_page *words;
    fz_link *links;
};

static void attempt(struct pdf *pdf, void (*step)(struct pdf *pdf, int number), int number)
{
    fz_context *context = pdf->context;

    fz_try (context)
        step(pdf, number);
    fz_catch (context)
        document_note_unread(pdf->document, "it is damaged (%.100s)", fz_caught_message(context));
    fz_drop_link(context, pdf->links);
    fz_drop_stext_page(context, pdf->words);
    fz_drop_display_list(context, pdf->drawing);
    fz_drop_page(context, pdf->page);
    fz_drop_buffer(context, pdf->bytes);
    *pdf =
        (struct pdf){.document = pdf->document, .context = context, .stream = pdf->stream, .file = pdf->file};
}

static pdf_obj *get(const struct pdf *pdf, pdf_obj *dictionary, const char *key)
{
    return pdf_dict_gets(pdf->context, dictionary, key);
}

/* The bytes of a stream or a string, until the next call. */
static struct cursor load(struct pdf *pdf, pdf_obj *object)
{
    uint8_t *data = NULL;

    if (!pdf_is_stream(pdf->context, object))
        return cursor_of_text(pdf_to_text_string(pdf->context, object));
    fz_drop_buffer(pdf->context, pdf->bytes);
    pdf->bytes = NULL;
    pdf->bytes = pdf_load_stream(pdf->context, object);

    size_t size = fz_buffer_storage(pdf->context, pdf->bytes, &data);

    return size ? (struct cursor){data, size} : cursor_of_text("");
}

static const char *file_name(const struct pdf *pdf, pdf_obj *file)
{
    return pdf_to_text_string(pdf->context, get(pdf, file, "UF") ?: get(pdf, file, "F") ?: file);
}

static void take_launch(struct pdf *pdf, pdf_obj *action)
{
    pdf_obj *own = get(pdf, action, "Win") ?: get(pdf, action, "Unix") ?: action;
    char *command = xasprintf("%s %s", file_name(pdf, get(pdf, own, "F") ?: own),
                              pdf_to_text_string(pdf->context, get(pdf, own, "P")));

    document_add_active(pdf->document, "launch", "an action", cursor_of_text(command));
    links_find(pdf->document, "code", cursor_of_text(command));
    free(command);
}

static void take_dictionary(struct pdf *pdf, pdf_obj *it)
{
    struct document *document = pdf->document;
    const char *action = pdf_to_name(pdf->context, get(pdf, it, "S"));
    const char *kind = pdf_to_name(pdf->context, get(pdf, it, "Subtype"));

    if (get(pdf, it, "JS")) {
        struct cursor code = load(pdf, get(pdf, it, "JS"));

        document_add_active(document, "javascript", "an action", code);
        links_find(document, "code", code);
    }
    if (pdf_is_string(pdf->context, get(pdf, it, "URI")) || get(pdf, it, "Base"))
        links_add(document, "link",
                  pdf_to_text_string(pdf->context, get(pdf, it, "Base") ?: get(pdf, it, "URI")), NULL);
    if (text_is(action, "Launch"))
        take_launch(pdf, it);
    else if (text_fits_any(action, "SubmitForm GoToR GoToE ImportData"))
        links_add(document, text_is(action, "SubmitForm") ? "form" : "external",
                  file_name(pdf, get(pdf, it, "F")), NULL);
    for (int i = 0; i < pdf_dict_len(pdf->context, get(pdf, it, "EF")); i++)
        document_embed(document, file_name(pdf, it),
                       load(pdf, pdf_dict_get_val(pdf->context, get(pdf, it, "EF"), i)));
    if (get(pdf, it, "XFA") || text_fits_any(kind, "RichMedia 3D"))
        document_add_active(document, "object", get(pdf, it, "XFA") ? "an XFA form" : kind,
                            cursor_of_text(""));
}

static void walk(struct pdf *pdf, pdf_obj *object, size_t depth)
{
    fz_context *context = pdf->context;

    if (pdf_is_indirect(context, object) && depth)
        return;
    if (depth > LIMIT_DOCUMENT_DEPTH) {
        document_note_unread(pdf->document, "its parts are nested too deeply");
        return;
    }
    if (pdf_is_dict(context, object))
        take_dictionary(pdf, object);
    for (int i = 0; i < pdf_dict_len(context, object); i++)
        walk(pdf, pdf_dict_get_val(context, object, i), depth + 1);
    for (int i = 0; i < pdf_array_len(context, object); i++)
        walk(pdf, pdf_array_get(context, object, i), depth + 1);
}

/* Every object is read, whether or not anything refers to it. Number 0 stands for the trailer. */
static void read_object(struct pdf *pdf, int number)
{
    pdf_obj *object = number ? pdf_new_indirect(pdf->context, pdf->file, number, 0)
                             : pdf_keep_obj(pdf->context, pdf_trailer(pdf->context, pdf->file));

    fz_try (pdf->context)
        walk(pdf, object, 0);
    fz_always (pdf->context)
        pdf_drop_obj(pdf->context, object);
    fz_catch (pdf->context)
        fz_rethrow(pdf->context);
}

static void read_page(struct pdf *pdf, int number)
{
    fz_context *context = pdf->context;

    pdf->page = fz_load_page(context, (fz_document *)pdf->file, number);
    pdf->drawing = fz_new_display_list_from_page(context, pdf->page);
    pdf->words = fz_new_stext_page_from_display_list(context, pdf->drawing, NULL);
    pdf->links = fz_load_links(context, pdf->page);
    for (const fz_link *link = pdf->links; link; link = link->next) {
        char *shown = text_fits_any(link->uri, "http:* https:*")
                          ? fz_copy_rectangle(context, pdf->words, link->rect, 0)
                          : NULL;

        if (shown)
            links_add(pdf->document, "link", link->uri, shown);
        fz_free(context, shown);
    }
    pdf->bytes = fz_new_buffer_from_stext_page(context, pdf->words);
    document_add_text(pdf->document, cursor_of_text(fz_string_from_buffer(context, pdf->bytes)));
    picture_read_drawing(pdf->document, pdf->drawing, fz_bound_page(context, pdf->page), true);
}

static bool unlock(struct pdf *pdf)
{
    if (!pdf_needs_password(pdf->context, pdf->file))
        return true;
    for (char *const *password = pdf->document->passwords; *password; password++)
        if (pdf_authenticate_password(pdf->context, pdf->file, *password))
            return document_tell_text(pdf->document, "password", *password), true;
    document_note_unread(pdf->document, "it is encrypted, and no password opens it");
    return false;
}

static void read_all_of(struct pdf *pdf, int unused)
{
    (void)unused;
    pdf->file = pdf_open_document_with_stream(pdf->context, pdf->stream);
    if (!unlock(pdf))
        return;

    int pages = pdf_count_pages(pdf->context, pdf->file);

    document_tell(pdf->document, "pages", json_object_new_int(pages));
    if (pages <= 0)
        document_note_unread(pdf->document, "it is damaged (it has no page)");
    if (pages > LIMIT_DOCUMENT_PAGES)
        document_note_unread(pdf->document, "only %d of its pages were searched for QR codes",
                             LIMIT_DOCUMENT_PAGES);
    for (int i = 0; i < MIN(pages, LIMIT_DOCUMENT_PAGES); i++)
        attempt(pdf, read_page, i);
    for (int i = 0; i < pdf_xref_len(pdf->context, pdf->file); i++)
        attempt(pdf, read_object, i);
}

/* A viewer ignores what lies around the document, and another program may not. */
static void read_surroundings(struct document *document, struct cursor file)
{
    struct cursor after = cursor_first(file, 0), rest = file;
    bool has_end = false;

    while ((rest = bytes_find(rest, END_MARK, strlen(END_MARK))).left) {
        after = rest = cursor_from(rest, strlen(END_MARK));
        has_end = true;
    }
    while (after.left && *after.data <= ' ')
        cursor_take(&after, 1);
    if (!has_end)
        document_note_unread(document, "it is cut off");
    if (after.left > 4)
        document_embed(document, "after-the-end", after);

    struct cursor before = cursor_trim(cursor_first(file, file.left - bytes_find(file, "%PDF-", 5).left));

    if (before.left > 4)
        document_embed(document, "before-the-start", before);
    if (!document->files && inert_hides_anything(file))
        document_note_unread(document, "it has another file or a script hidden in it");
}

void document_read_pdf(struct document *document, struct cursor file)
{
    struct pdf *pdf = xcalloc(1, sizeof *pdf);

    *pdf = (struct pdf){.document = document, .context = pictures_context(document)};
    pdf->stream = fz_open_memory(pdf->context, file.data, file.left);
    attempt(pdf, read_all_of, 0);
    pdf_drop_document(pdf->context, pdf->file);
    fz_drop_stream(pdf->context, pdf->stream);
    free(pdf);
    read_surroundings(document, file);
}
