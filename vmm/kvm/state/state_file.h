/*
 * The snapshot's state: a header with the format's version, then named sections of little-endian fields.
 * One function for each part lists its fields, and serves for both saving and loading, so the two cannot
 * drift apart. The only whole structures are KVM's, whose layout is the kernel's fixed interface.
 */
#pragma once

#include "common/buffer.h"

#define STATE_FORMAT 1

struct state_file {
    bool loading;
    bool failed; /* once set, nothing more is read, and `error` has the cause */
    struct buffer saved;
    struct cursor left;
    const char *section;
    struct error *error;
};

struct state_file state_file_for_saving(struct error *error);
struct state_file state_file_for_loading(struct cursor contents, struct error *error);

void state_section(struct state_file *file, const char *name);
void state_bytes(struct state_file *file, void *bytes, size_t length);
#define STATE_FIELD(file, field) state_bytes(file, &(field), sizeof(field))
void state_flag(struct state_file *file, bool *flag);
/* A count of what follows. It is 0 after a failure. */
void state_count(struct state_file *file, uint32_t *count, uint32_t most);
/* Fails the file unless what was loaded is valid. */
void state_require(struct state_file *file, bool valid);

/* Whether all went well and, on loading, nothing is left over. */
bool state_file_finish(struct state_file *file);
