/* Reading one container's members, by whichever library can, within the limits for the whole file. */
#pragma once

#include "common/memory.h"
#include "common/spool.h"
#include "detonator/intake/recognition.h"

struct member {
    char *path;            /* relative, with no empty part, "." or ".." */
    struct cursor content; /* mapped from the spool */
    bool is_leftover;      /* bytes that the container holds and does not list */
};

/* The later ones are worse. */
enum reading {
    READ_WHOLE,
    READ_PARTLY,
    READ_DAMAGED,
    READ_SPLIT,
    READ_LOCKED,
    READ_REFUSED
};

struct container {
    struct cursor file;
    const char *name;
    char *const *passwords; /* ends with NULL */
    size_t room_bytes, room_members;
    struct spool *spool;

    struct member *members;
    size_t count, special_files;
    struct strings links, targets; /* a path, and what that link holds */
    struct buffer text;            /* a mail's subject and body */
    struct buffer plain;           /* the file, if it had to be converted */
    struct cursor decompressed;    /* mapped from the spool */
    struct cursor archive;         /* the part of any of those that is an archive with a list of members */
    enum reading reading;
    struct error why; /* unless it was read whole */
};

/* Fills in the second half, by one of the five below. mime_prepare has been called. */
void container_read(struct container *container, enum container_kind kind);
void container_read_archive(struct container *container);
void container_read_mail(struct container *container);
void container_read_mbox(struct container *container);
void container_read_tnef(struct container *container);
void container_read_uuencoded(struct container *container);
/* After container_read_archive, whose members it replaces if it can read them all. Gives up at the deadline.
 */
void container_read_with_7zip(struct container *container, int64_t deadline);
void container_free(struct container *container);

/* What 7-Zip says that a container holds. Starts zeroed. */
struct listing {
    struct listed {
        char *path;
        uint64_t size;
        uint32_t crc;
        bool is_link;
    } * rows;
    size_t count;
    uint64_t total, packed;
    bool has_zstd;
};

bool container_read_listing(struct container *container, char *text, struct listing *listing);
void listing_free(struct listing *listing);

/* For the readers. Records what is wrong unless something as bad is recorded already. Returns false. */
bool container_fail(struct container *container, enum reading reading, const char *format, ...)
    PRINTF_LIKE(3);
void container_note_split(struct container *container);
/* Refuses a path that leads out of the folder. */
bool container_check_path(struct container *container, const char *path);
/* Refuses a member whose size is over what is left. */
bool container_check_size(struct container *container, const char *path, uint64_t size);
/* Checks all of the above, and copies the bytes. */
bool container_add(struct container *container, const char *path, const void *bytes, size_t size);
/* The same, but takes over bytes that are mapped from the spool. */
bool container_add_mapped(struct container *container, const char *path, struct cursor content);
/* Makes a member of that stretch of the bytes, unless it is padding. */
void container_add_leftover(struct container *container, struct cursor bytes, uint64_t start, uint64_t end);
/* Both leave out a link that leads out of the folder. A hard link's target is a member's path. */
void container_add_link(struct container *container, const char *path, const char *target);
void container_add_hard_link(struct container *container, const char *path, const char *target);
/* Leaves out each link that is reached through another, since only the guest could tell where it leads. */
void container_check_links(struct container *container);
/* Undoes one of libarchive's filters, and maps the result. Returns how many of the bytes belong to it. */
size_t container_decode(struct container *container, int filter, struct cursor file, struct cursor *plain);
