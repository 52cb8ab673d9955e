/* Walks through an OLE compound file, and gives each storage to the reader of its streams. */
#include <string.h>

#include "common/limits.h"
#include "common/parsing/pattern.h"
#include "common/text.h"
#include "detonator/intake/documents/office/office.h"
#include "detonator/intake/documents/parts/links.h"
#include "detonator/intake/documents/parts/pictures.h"
#include "detonator/intake/inert.h"

/* These do nothing by themselves: the controls of a form, and pictures. */
#define PASSIVE_OBJECTS "Forms.* StaticMetafile StaticDib"

static bool has(GsfInfile *storage, const char *pattern)
{
    for (int i = 0; i < gsf_infile_num_children(storage); i++)
        if (text_fits(gsf_infile_name_by_index(storage, i) ?: "", pattern))
            return true;
    return false;
}

static void read_inner(struct document *document, struct package_part part)
{
    if (!office_read_compound(document, part.content, true))
        document_note_unread(document, "one of its objects is damaged");
}

/* Returns whether the stream is the one that says what its storage is. */
static bool read_stream(struct document *document, const char *name, struct cursor bytes)
{
    if (text_fits_any(name, "Workbook Book"))
        office_read_excel(document, bytes);
    else if (text_fits(name, "PowerPoint Document"))
        office_read_powerpoint(document, bytes, read_inner);
    else if (text_fits(name, "\1Ole10Native"))
        office_read_packaged(document, bytes);
    else if (text_fits_any(name, "Package Contents package_stream") && bytes_suffix(bytes))
        document_embed(document, NULL, bytes);
    else
        return false;
    return true;
}

/* A macro or an exploit may fetch a program from any stream. */
static void read_other_stream(struct document *document, const char *name, struct cursor bytes)
{
    if (text_fits(name, "Pictures"))
        pictures_find(document, bytes);
    if (text_fits(name, "\1Ole"))
        links_find_wide(document, "external", bytes);
    if (inert_hides_program(bytes))
        document_note_unread(document, "its stream %.100s hides a program", name + (*name && *name < ' '));
}

/* The last of the strings in this stream names the object's program. */
static void note_object(struct document *document, GsfInfile *storage, struct cursor contents)
{
    struct buffer stream = {0};
    struct cursor found;

    storage_read(document, storage, "\1CompObj", &stream);
    pattern_is_in("(?s).*\\0\\0\\0([A-Za-z]\\w+(?:\\.\\w+)+)\\0", cursor_first(buffer_cursor(&stream), KIB),
                  &found);

    char *name = found.left
                     ? xasprintf("%.*s", (int)found.left, found.data)
                     : xstrdup(has(storage, "Equation Native") ? "Equation.3" : "of an unknown program");

    if (!text_fits_any(name, PASSIVE_OBJECTS) || has(storage, "Equation Native"))
        office_note_object(document, name, contents);
    free(name);
    buffer_free(&stream);
}

/* An encrypted package may have a document beside it, for old versions to show. */
static bool read_by_streams(struct document *document, GsfInfile *storage)
{
    if (has(storage, "dir"))
        office_read_vba(document, storage);
    if (has(storage, "EncryptedPackage"))
        office_read_encrypted(document, storage);
    else if (has(storage, "WordDocument"))
        office_read_word(document, storage);
    else
        return has(storage, "dir") || has(storage, "VBA") || has(storage, "\3VBFrame");
    return true;
}

/* Returns whether it knew what the storage is. A project's own storages are its forms. */
static bool read_storage(struct document *document, GsfInfile *storage, size_t depth, bool is_object)
{
    bool is_known = read_by_streams(document, storage);
    struct buffer contents = {0};

    for (int i = 0; i < gsf_infile_num_children(storage); i++) {
        const char *name = gsf_infile_name_by_index(storage, i) ?: "";
        GsfInfile *inner = storage_open(storage, i);
        struct buffer bytes = {0};

        if (inner && depth < LIMIT_DOCUMENT_DEPTH) {
            read_storage(document, inner, depth + 1,
                         text_fits_any(name, "MBD* LNK* _1* _2* _3* _4* _5* _6* _7* _8* _9*") ||
                             has(inner, "\1Ole*"));
        } else if (inner) {
            document_note_unread(document, "its parts are nested too deeply");
        } else if (storage_read(document, storage, name, &bytes) &&
                   read_stream(document, name, buffer_cursor(&bytes))) {
            is_known = true;
        } else {
            read_other_stream(document, name, buffer_cursor(&bytes));
            buffer_add(&contents, buffer_text(&bytes), *name < ' ' ? 0 : MIN(bytes.length, 16 * KIB));
        }
        g_clear_object(&inner);
        buffer_free(&bytes);
    }
    if (is_object && !is_known)
        note_object(document, storage, buffer_cursor(&contents));
    buffer_free(&contents);
    return is_known;
}

/* libgsf only logs that it left out a damaged part. */
static void take_complaint(const char *domain, GLogLevelFlags level, const char *message, void *document)
{
    (void)domain, (void)level, (void)message;
    document_note_unread(document, "it is damaged (its list of parts has mistakes)");
}

bool office_read_compound(struct document *document, struct cursor file, bool is_object)
{
    unsigned handler = g_log_set_handler("libgsf:msole", G_LOG_LEVEL_MASK, take_complaint, document);
    GsfInput *input = gsf_input_memory_new(file.data, (gsf_off_t)file.left, false);
    GsfInfile *root = ++document->depth <= LIMIT_NESTING ? gsf_infile_msole_new(input, NULL) : NULL;
    bool ok = root != NULL;

    if (ok && !is_object && has(root, "__substg1.0_*"))
        office_read_outlook(document, root);
    else if (ok && !read_storage(document, root, 0, is_object) && !is_object)
        document_note_unread(document, "it is of a program whose files cannot be read here");
    document->depth--;
    g_clear_object(&root);
    g_object_unref(input);
    g_log_remove_handler("libgsf:msole", handler);
    return ok;
}
