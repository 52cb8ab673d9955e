/* A client's side of a session: moves bytes between descriptors and a process in the guest until that ends.
 */
#pragma once

#include "detonator/live/control.h"

struct attachment {
    int input;           /* -1 for none */
    int outputs[2];      /* what is a terminal gets only harmless escapes */
    int resizes;         /* a signalfd for SIGWINCH, or -1 */
    uint64_t most_bytes; /* of output */
    int status;          /* the result, as a shell would give it */
};

/* {op, kind, arguments}; see clients.h. `arguments` may be NULL. */
json_object *attach_request(enum wire_session_kind kind, const struct strings *arguments);
/* Takes over the request. */
bool attach(const struct place *place, json_object *request, struct attachment *attachment,
            struct error *error);
/* For a copy or a touch, which fails with what the guest said. `output` may be -1. */
bool attach_errand(const struct place *place, json_object *request, int input, int output,
                   uint64_t most_bytes, struct error *error);
