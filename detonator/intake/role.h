/* The two roles of intake, as the supervisor sees them. Each is given a file, and ends with MESSAGE_DONE. */
#pragma once

#include "common/jail/message.h"

/* ROLE_INTAKE tells how to start the file. It has these arguments, which are those of struct candidate, or
 * none. */
enum {
    INTAKE_NAME = 1,
    INTAKE_GUESS,
    INTAKE_EXPORT,
    INTAKE_PACKAGE,
    INTAKE_SETTING,
    INTAKE_HAS_COMMAND,
    INTAKE_ARGUMENTS
};

enum {
    INTAKE_TYPE = MESSAGE_OF_ROLE, /* libmagic's description */
    INTAKE_ADAPTED,                /* a sentence about one thing that was changed to make the file run */
    INTAKE_BEFORE,                 /* a word of the command, before the file's path */
    INTAKE_AFTER,                  /* and one after it */
    INTAKE_CONTENT,                /* more of the file to run in its place, if that differs */
    INTAKE_OBSTACLE,               /* these three: as in struct launch */
    INTAKE_COMMAND,
    INTAKE_SUFFIX,
    INTAKE_TRAITS, /* a struct intake_traits */
    INTAKE_MAIL,   /* a struct intake_mail, for each mail of an mbox; only if it was given no argument */
};

struct intake_mail {
    uint64_t length; /* it starts where the last one ended */
};

struct intake_traits {
    uint8_t is_container; /* or a document */
    uint8_t needs_root, needs_plain_name, has_next_guess, has_driver;
    uint8_t platform;
};

/*
 * ROLE_UNPACKER lists a container's members, and reads documents. Its arguments are the file's name, how it
 * came, words that may be passwords, one of the three words below, and passwords. Unless the second is "",
 * the file is a member itself, and is listed first. It is also given an empty file to work in.
 */
#define UNPACK_USUAL "usual"       /* a package is not opened */
#define UNPACK_ALL "all"           /* it is */
#define UNPACK_IDENTIFY "identify" /* nothing is; the file itself may then be of the kind "source" */

enum {
    UNPACKER_CONTENT = MESSAGE_OF_ROLE, /* more of the next member */
    UNPACKER_MEMBER,                    /* a struct unpacker_member, then its path; ends that member */
    UNPACKER_LINK,       /* a uint32_t as `container` below, a path, a NUL, and what the link holds */
    UNPACKER_SPECIAL,    /* device files were left out */
    UNPACKER_UNEXAMINED, /* a sentence about something that could not be opened */
    UNPACKER_UNREAD,     /* a sentence about what a mail's text holds */
    UNPACKER_REFUSED,    /* a sentence about why the whole file is refused */
    UNPACKER_FACTS,      /* more of documents.jsonl */
    UNPACKER_DOCUMENT,   /* a struct unpacker_document */
    UNPACKER_LEAD,       /* a struct unpacker_lead, then a URL */
    UNPACKER_HINTS,      /* some of a document's words */
    UNPACKER_PACKAGE,    /* the kind of package that the file itself is */
    UNPACKER_NEED,       /* and the name of one that it depends on */
};

/* What shows a document in the desktop image. */
enum opener {
    OPENER_NONE,
    OPENER_HTML,
    OPENER_SVG,
    OPENER_OFFICE,
    OPENER_URL,
    OPENERS
};

/* A member, or the file itself, was read. */
struct unpacker_document {
    uint32_t number, opener;
    uint16_t is_mail;
    uint16_t must_open; /* it does something when it is opened */
};

/* A link that someone might follow. */
struct unpacker_lead {
    uint32_t container;
    uint8_t is_hidden; /* a mail filter would not have seen it, so it goes first */
    char how[15];
};

struct unpacker_member {
    uint32_t container; /* the number of the member that holds it, counting from 1; 0 for the file itself */
    uint32_t promise;   /* an enum promise */
    uint8_t is_opened, is_inert; /* it is a container; it is known to do nothing */
    char how[16];                /* how it came from its container, as docs/documents.md lists */
    char package[8];             /* its kind, or "" */
    char type[254];
};
