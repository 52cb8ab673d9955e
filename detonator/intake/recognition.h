/* Which files hold other files, and which are documents. */
#pragma once

#include "detonator/intake/launch.h"

enum container_kind {
    CONTAINER_NONE,
    CONTAINER_ARCHIVE, /* or a compressed file */
    CONTAINER_MAIL,
    CONTAINER_MBOX,
    CONTAINER_TNEF, /* Outlook's winmail.dat */
    CONTAINER_UUENCODED,
};

enum document_format {
    DOCUMENT_NONE,
    DOCUMENT_MAIL, /* these two are known only as containers */
    DOCUMENT_PACKAGE,
    DOCUMENT_COMPOUND, /* OLE: the older office formats, and Outlook's */
    DOCUMENT_FLAT,     /* an office document in one XML file */
    DOCUMENT_PDF,
    DOCUMENT_RTF,
    DOCUMENT_ONENOTE,
    DOCUMENT_HTML,
    DOCUMENT_SVG,
    DOCUMENT_IMAGE,
    DOCUMENT_SHORTCUT,
    DOCUMENT_CALENDAR,
    DOCUMENT_FORMATS
};

enum container_kind recognise_container(struct cursor file, const char *mime_type);
/* For a file that is no container. `launch` is its plan. */
enum document_format recognise_document(const struct candidate *candidate, const struct launch *launch);
/* Whether the name makes some program run the file. */
bool recognise_program_name(const char *name);

/* The text with LF for each CR, in `copy`, if those end its lines. Otherwise the text itself. */
struct cursor recognise_lines(struct cursor text, struct buffer *copy);
/* The file from a mail's first header on, or nothing if it is no mail. */
struct cursor recognise_mail(struct cursor file);
/* The text from the next line on that starts another mail of an mbox, or nothing. */
struct cursor recognise_next_mail(struct cursor text);
/* The name on the line "begin 644 NAME" that the text starts with, as a new string, or NULL. */
char *recognise_uuencoded(struct cursor text);
/* Whether the name is one that archivers give to a part of a split archive. */
bool recognise_part_name(const char *name);
