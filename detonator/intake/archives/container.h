/* Reading one container's members, by whichever library can, within the limits for the whole file. */
#pragma once

#include "common/buffer.h"
#include "common/memory.h"

struct member {
    char *path; /* relative, with no empty part, "." or ".." */
    struct buffer content;
};

/* The later ones are worse. */
enum reading {
    READ_WHOLE,
    READ_DAMAGED,
    READ_LOCKED,
    READ_REFUSED
};

struct container {
    struct cursor file;
    const char *name;
    char *const *passwords; /* ends with NULL */
    size_t room_bytes, room_members;

    struct member *members;
    size_t count, special_files;
    enum reading reading;
    struct error why; /* unless it was read whole */
};

/* Each of these three fills in the second half. */
void container_read_archive(struct container *container);
void container_read_with_7zip(struct container *container);
void container_read_mail(struct container *container);
void container_free(struct container *container);

/* What 7-Zip says that a container holds. Starts zeroed. */
struct listing {
    struct strings paths;
    uint64_t *sizes, total;
};

bool container_read_listing(struct container *container, char *text, struct listing *listing);

/* For them. Records what is wrong unless something worse is recorded already. Returns false. */
bool container_fail(struct container *container, enum reading reading, const char *format, ...)
    PRINTF_LIKE(3);
/* Refuses a path that leads out of the folder. */
bool container_check_path(struct container *container, const char *path);
/* Refuses a member whose size is over what is left. */
bool container_check_size(struct container *container, const char *path, uint64_t size);
/* Checks all of the above, and copies the bytes. */
bool container_add(struct container *container, const char *path, const void *bytes, size_t size);
