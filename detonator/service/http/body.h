/* Reads a request's query and body into its fields and files. Files go to the disk as they arrive. */
#pragma once

#include "detonator/service/http/exchange.h"
#include "detonator/service/storage/staging.h"
#include "detonator/service/storage/storage.h"

/* Starts zeroed. */
struct body {
    struct exchange *exchange;
    enum {
        BODY_JSON,
        BODY_FORM,
        BODY_FILE
    } kind;
    struct MHD_PostProcessor *form;
    char *field, *file_name; /* of the part that is arriving */
    struct buffer text;
    struct staging staging;
    int64_t received, text_bytes;
    struct error *error;
    bool failed;
};

bool body_begin(struct body *body, struct exchange *exchange, struct error *error);
bool body_add(struct body *body, const char *bytes, size_t length, struct error *error);
bool body_finish(struct body *body, struct error *error);
/* Also removes the staged files that the store has not taken. */
void body_free(struct body *body);
