#include "detonator/intake/documents/parts/document.h"

#include <glib.h>
#include <stdarg.h>
#include <string.h>

#include "common/limits.h"
#include "common/stored/digest.h"
#include "common/text.h"

#define SHORTEST_STRING 5

static bool is_new(struct document *document, struct cursor bytes)
{
    struct digest digest = digest_with("SHA256", bytes.data, bytes.left);
    bool was_told = json_flag(document->told, digest.hex);

    json_set_flag(document->told, digest.hex, true);
    return !was_told;
}

void document_tell(struct document *document, const char *key, json_object *value)
{
    char *whole = xasprintf("%s %s", key, json_compact(value));

    if (is_new(document, cursor_of_text(whole)))
        document->tell(document->context, key, value);
    json_object_put(value);
    free(whole);
}

void document_tell_text(struct document *document, const char *key, const char *text)
{
    document_tell(document, key, json_bytes(text, text_prefix_length(text, LIMIT_DOCUMENT_TEXT_BYTES)));
}

void document_note_unread(struct document *document, const char *format, ...)
{
    char clause[400];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(clause, sizeof clause, format, arguments);
    va_end(arguments);
    document_tell_text(document, "unread", clause);
}

void document_add_active(struct document *document, const char *kind, const char *name, struct cursor text)
{
    struct cursor kept = cursor_first(cursor_trim(text), LIMIT_DOCUMENT_CODE_BYTES - document->code_bytes);

    if (kept.left < cursor_trim(text).left || ++document->parts > LIMIT_DOCUMENT_PARTS)
        document_note_unread(document, "it has more code than is kept");
    if (document->parts > LIMIT_DOCUMENT_PARTS)
        return;

    json_object *row = json_object_new_object();

    document->code_bytes += kept.left;
    json_set_text(row, "kind", kind);
    json_set(row, "name", json_bytes(name, text_prefix_length(name, LIMIT_LABEL_BYTES)));
    json_set(row, "text", json_bytes(kept.data, kept.left));
    document_tell(document, "active", row);
}

void document_embed(struct document *document, const char *name, struct cursor content)
{
    if (!content.left || !is_new(document, content))
        return;
    for (size_t length; name && name[length = strcspn(name, "/\\")];)
        name += length + 1;

    char *made = xasprintf("embedded-%zu%s", ++document->files, bytes_suffix(content) ?: "");

    document->embed(document->context,
                    name && name[strspn(name, ".")] && strlen(name) <= LIMIT_LABEL_BYTES ? name : made,
                    content);
    free(made);
}

void document_add_text(struct document *document, struct cursor text)
{
    if (document->text.length + text.left > LIMIT_DOCUMENT_PART_BYTES)
        document_note_unread(document, "it has more text than is read");
    else
        buffer_add(&document->text, text.data, text.left);
}

void document_add_wide_text(struct document *document, struct cursor units)
{
    struct buffer text = {0};

    text_add_utf16(&text, units, false);
    document_add_text(document, buffer_cursor(&text));
    buffer_free(&text);
}

static void list_strings_of_width(struct buffer *text, struct cursor bytes, size_t width)
{
    for (size_t start = 0, end; start < bytes.left; start = end + 1) {
        for (end = start; end + width <= bytes.left && g_ascii_isprint(bytes.data[end]) &&
                          (width == 1 || !bytes.data[end + 1]);)
            end += width;
        if (end - start < SHORTEST_STRING * width)
            continue;
        for (size_t at = start; at < end; at += width)
            buffer_add(text, bytes.data + at, 1);
        buffer_add_text(text, "\n");
    }
}

void bytes_list_strings(struct buffer *text, struct cursor bytes)
{
    list_strings_of_width(text, bytes, 1);
    list_strings_of_width(text, bytes, 2);
}

const char *bytes_suffix(struct cursor bytes)
{
    static const char *const starts[][2] = {{"PK\3\4", ".zip"},     {"7z\xbc\xaf", ".7z"},
                                            {"Rar!\x1a", ".rar"},   {"\x1f\x8b\x08", ".gz"},
                                            {"MSCF", ".cab"},       {"\177ELF", ".elf"},
                                            {"#!/", ".sh"},         {"%PDF-", ".pdf"},
                                            {"{\\rt", ".rtf"},      {"\xd0\xcf\x11\xe0", ".ole"},
                                            {"<html", ".html"},     {"<!DOCTYPE", ".html"},
                                            {"<!doctype", ".html"}, {"<script", ".html"},
                                            {"@echo off", ".bat"},  {"\xca\xfe\xba\xbe", ".class"},
                                            {"ActiveMime", ".mso"}};

    for (size_t i = 0; i < COUNT_OF(starts); i++)
        if (cursor_starts_with(bytes, starts[i][0]))
            return starts[i][1];
    if (cursor_starts_with(bytes, "MZ") &&
        cursor_starts_with(cursor_from(bytes, cursor_little(bytes, 0x3c, 4)), "PE"))
        return ".exe";
    if (cursor_little(bytes, 0, 8) == 0x000214010000004c)
        return ".lnk";
    return cursor_starts_with(cursor_from(bytes, 32769), "CD001") ? ".iso" : NULL;
}

void bytes_add_base64(struct buffer *bytes, struct cursor text)
{
    uint8_t *decoded = xcalloc(text.left / 4 * 3 + 3, 1);

    buffer_add(bytes, decoded,
               g_base64_decode_step((const char *)text.data, text.left, decoded, &(int){0}, &(unsigned){0}));
    free(decoded);
}

struct cursor bytes_find(struct cursor bytes, const void *sought, size_t length)
{
    const uint8_t *found = bytes.left ? memmem(bytes.data, bytes.left, sought, length) : NULL;

    return cursor_from(bytes, found ? (size_t)(found - bytes.data) : bytes.left);
}
