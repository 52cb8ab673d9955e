/* Takes a request's query and body apart, and sends the parts to the service as they arrive. */
#pragma once

#include <microhttpd.h>

#include "common/buffer.h"
#include "detonator/service/front/role.h"

/* Starts zeroed. */
struct parts {
    int channel;
    bool stopped; /* the service takes no more, and its reply is on its way */
    enum {
        PARTS_JSON,
        PARTS_FORM,
        PARTS_FILE
    } kind;
    struct MHD_PostProcessor *form;
    char *field, *file_name; /* of the form's latest part */
    bool has_bytes;
    struct buffer json;
    int64_t room;
    bool has_body;
};

void parts_begin(struct parts *parts, struct MHD_Connection *connection, int channel,
                 const struct terms *terms);
void parts_add(struct parts *parts, const char *bytes, size_t length);
void parts_finish(struct parts *parts);
void parts_free(struct parts *parts);
