/* Opens a container and those inside it, and accounts for everything that they hold. */
#pragma once

#include "common/binary/type.h"
#include "common/memory.h"
#include "common/spool.h"
#include "common/stored/json.h"

/* Is given the messages of the unpacker's role, in their order. A content may be of any length. */
typedef void unpacking_listener(void *context, uint32_t type, const void *bytes, size_t length);

struct unpacking {
    magic_t magic;
    unpacking_listener *listen;
    void *context;
    bool has_7zip;
    const char *how, *hints, *mode; /* as the role's arguments; each may be NULL */
    struct spool spool;             /* for the members; what is said after its failure counts for nothing */

    size_t room_bytes, room_members; /* these are its own */
    uint32_t members_sent;
    int64_t guessing_ends, reading_ends;
    size_t pictured, facts_bytes;
};

/* The passwords are tried before any other. documents_prepare has been called. */
void unpack_all(struct unpacking *unpacking, struct cursor file, const char *name,
                const struct strings *passwords);
