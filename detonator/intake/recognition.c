#include "detonator/intake/recognition.h"

#include <ctype.h>
#include <elf.h>
#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

#include "common/limits.h"
#include "common/memory.h"
#include "common/parsing/pattern.h"
#include "common/text.h"

#define MBOX_LINE "From "
#define TNEF_SIGNATURE "\x78\x9f\x3e\x22"
#define ZIP_END_BYTES 22
#define MAX_HEADER_LINES 2000

static struct cursor skip_blank_start(struct cursor file)
{
    if (cursor_starts_with(file, TEXT_BYTE_ORDER_MARK))
        cursor_take(&file, strlen(TEXT_BYTE_ORDER_MARK));
    while (file.left && isspace(*file.data))
        cursor_take(&file, 1);
    return file;
}

/* Returns false if the line is no header. */
static bool take_header_name(struct cursor line, char name[static 80])
{
    size_t length = 0;

    while (length < line.left && length < 79 && isgraph(line.data[length]) && line.data[length] != ':')
        length++;
    snprintf(name, 80, "%.*s", (int)length, line.data);
    return length && length < line.left && line.data[length] == ':';
}

/* libmagic knows a mail only by a few first headers. A note may well start with "Date:", so one is too few.
 */
struct cursor recognise_mail(struct cursor file)
{
    struct cursor start = skip_blank_start(file);
    size_t known = 0;
    char name[80];

    if (cursor_starts_with(start, MBOX_LINE))
        cursor_take_line(&start);

    struct cursor rest = start;

    for (size_t i = 0; i < MAX_HEADER_LINES && known < 2; i++) {
        struct cursor line = cursor_take_line(&rest);

        if (take_header_name(line, name))
            known += text_fits_any(name, "From To Cc Subject Date Sender Reply-To Received Return-Path "
                                         "Delivered-To Message-ID MIME-Version Content-*") +
                     text_fits_any(name, "MIME-Version Content-Type");
        else if (!i || !line.left)
            break;
    }
    return cursor_first(start, known < 2 ? 0 : start.left);
}

struct cursor recognise_next_mail(struct cursor text)
{
    do
        cursor_take_line(&text);
    while (text.left && !(cursor_starts_with(text, MBOX_LINE) && recognise_mail(text).left));
    return text;
}

char *recognise_uuencoded(struct cursor text)
{
    if (!cursor_starts_with(text, "begin ") && !cursor_starts_with(text, "begin-base64 "))
        return NULL;

    struct cursor line = cursor_first(cursor_trim(cursor_take_line(&text)), 1024);
    char *copy = xasprintf("%.*s", (int)line.left, line.data);
    int name_at = 0;

    (void)!sscanf(copy, "%*s %*4[0-7]%*[ ]%n", &name_at);

    char *name = name_at && copy[name_at] ? xstrdup(copy + name_at) : NULL;

    free(copy);
    return name;
}

bool recognise_part_name(const char *name)
{
    return fnmatch("*.0[0-9][0-9]", name, 0) == 0 || fnmatch("*.[rz][0-9][0-9]", name, FNM_CASEFOLD) == 0;
}

static bool is_archive(struct cursor file, const char *mime_type)
{
    if (strcmp(mime_type, "application/octet-stream") == 0)
        return cursor_starts_with(file, "PK\3\4") || cursor_starts_with(file, "PK\7\10") ||
               cursor_starts_with(cursor_from(file, file.left - ZIP_END_BYTES), "PK\5\6");
    if (text_fits_any(mime_type, "*/vnd.openxmlformats-* */vnd.ms-* */vnd.oasis.*") &&
        cursor_starts_with(file, "PK\3\4"))
        return true;
    return text_fits_any(mime_type,
                         "*/zip */java-archive */x-7z-compressed */x-rar */vnd.rar */x-iso9660-image "
                         "*/vnd.ms-cab-compressed */x-tar */x-gtar */x-cpio */x-archive "
                         "*/x-lzh-compressed */x-lha */gzip */x-xz */x-bzip2 */zstd */x-lz4 "
                         "*/x-lzip */x-lzma */x-compress");
}

struct cursor recognise_lines(struct cursor text, struct buffer *copy)
{
    if (!text.left || memchr(text.data, '\n', text.left) || !memchr(text.data, '\r', text.left))
        return text;
    buffer_add(copy, text.data, text.left);
    text_end_lines_with_lf(copy);
    return buffer_cursor(copy);
}

static enum container_kind recognise_text(struct cursor file, const char *mime_type)
{
    struct cursor start = skip_blank_start(file);

    if (recognise_mail(file).left || strcmp(mime_type, "message/rfc822") == 0)
        return cursor_starts_with(start, MBOX_LINE) && recognise_next_mail(start).left ? CONTAINER_MBOX
                                                                                       : CONTAINER_MAIL;

    char *name = recognise_uuencoded(start);
    enum container_kind kind = name ? CONTAINER_UUENCODED : CONTAINER_NONE;

    free(name);
    return kind;
}

/* A script or a program with an archive after it is a script or a program. */
enum container_kind recognise_container(struct cursor file, const char *mime_type)
{
    if (file.left < 4 || cursor_starts_with(file, "#!") || cursor_starts_with(file, ELFMAG) ||
        cursor_starts_with(file, "!<arch>\ndebian-binary"))
        return CONTAINER_NONE;
    if (is_archive(file, mime_type))
        return CONTAINER_ARCHIVE;
    if (cursor_starts_with(file, TNEF_SIGNATURE))
        return CONTAINER_TNEF;

    struct buffer copy = {0};
    enum container_kind kind = recognise_text(recognise_lines(file, &copy), mime_type);

    buffer_free(&copy);
    return kind;
}

bool recognise_program_name(const char *name)
{
    return text_fits_any(
        name, "*.hta *.php* *.jsp *.asp* *.js *.vb? *.ws? *.bat *.cmd *.ps1 *.com *.jar *.sh *.py *.pl");
}

#define PROLOGUE                                                                                             \
    "(?is)\\A\\s*+(?:(?:<\\?xml.*?\\?>|<!--.*?-->|<!DOCTYPE (?!html)[^\\[>]*+(?:\\[.*?])?\\s*>)\\s*+)*+"

/* The start of a file is surest. A text may also go by its name, as what opens it does. */
static const struct {
    enum document_format format;
    const char *start, *names, *mime_types;
} documents[] = {{DOCUMENT_PDF, "\\A\\s*%PDF-", "", "application/pdf"},
                 {DOCUMENT_COMPOUND, "\\A\\xd0\\xcf\\x11\\xe0\\xa1\\xb1\\x1a\\xe1", "", ""},
                 {DOCUMENT_RTF, "\\A\\s*\\{\\\\rt", "", ""},
                 {DOCUMENT_ONENOTE, "\\A\\xe4\\x52\\x5c\\x7b\\x8c\\xd8\\xa7\\x4d", "", ""},
                 {DOCUMENT_FLAT, PROLOGUE "<(?:\\?mso-application|office:document\\s)", "", ""},
                 {DOCUMENT_HTML, PROLOGUE "<(?:!DOCTYPE html|html|head|body)\\b",
                  "*.htm *.html *.shtml *.xhtml", "text/html"},
                 {DOCUMENT_SVG, PROLOGUE "<(?:\\w+:)?svg\\b", "*.svg", "image/svg+xml"},
                 {DOCUMENT_SHORTCUT,
                  "(?i)\\A(?:\\s*+#.*\\n|\\[\\{.*\\n|Prop.*\\n)*+\\s*\\[(?:Desktop Entry|InternetShortcut)]",
                  "*.url *.desktop *.website", ""},
                 {DOCUMENT_CALENDAR, "(?i)\\A\\s*BEGIN:VCALENDAR", "*.ics", ""},
                 {DOCUMENT_IMAGE, "(?!)", "",
                  "image/png image/jpeg image/gif image/bmp image/x-ms-bmp image/tiff image/webp"}};

static enum document_format recognise_start(struct cursor file)
{
    struct buffer start = {0};
    size_t i = 0;

    buffer_add(&start, file.data, cursor_first(file, 16 * KIB).left);
    text_convert_utf16(&start);
    text_end_lines_with_lf(&start);
    while (i < COUNT_OF(documents) &&
           !pattern_is_in(documents[i].start, skip_blank_start(buffer_cursor(&start)), NULL))
        i++;
    buffer_free(&start);
    return i < COUNT_OF(documents) ? documents[i].format : DOCUMENT_NONE;
}

/* What has a program's own header or name stays a program. Lines that only read like code count for less. */
enum document_format recognise_document(const struct candidate *candidate, const struct launch *launch)
{
    struct cursor file = candidate->file;
    bool is_text = text_fits_any(
        candidate->mime_type, "text/* */javascript */json */xml */*+xml */x-wine-extension-ini */x-mswinurl");
    bool is_program = launch->promise || launch->obstacle;
    enum document_format format = recognise_start(file);

    if ((is_program && (!is_text || launch->has_driver || recognise_program_name(candidate->name))) ||
        (cursor_starts_with(file, "#!") && !text_fits(candidate->name, "*.desktop")) ||
        (is_text && pattern_is_in("(?i)<hta:application|<\\?php", file, NULL) &&
         !text_fits(candidate->name, "*.*htm*")))
        return DOCUMENT_NONE;
    for (size_t i = 0; i < COUNT_OF(documents); i++)
        if (text_fits_any(candidate->name, documents[i].names) &&
            (is_text || text_fits(candidate->mime_type, "*/octet-stream")) &&
            (!format || format == DOCUMENT_SVG))
            return documents[i].format;
    for (size_t i = 0; !format && !is_program && i < COUNT_OF(documents); i++)
        if (text_fits_any(candidate->mime_type, documents[i].mime_types))
            return documents[i].format;
    return format;
}
