/* Reads the analyst's responses file, which docs/responses.md describes. */
#pragma once

#include "common/stored/json.h"

#define RESPONSES_FORMAT 2

/* Starts zeroed. */
struct responses {
    /*
     * Each has method, scheme, host, port, path, body, action and value; a "file" also has offset, size and
     * sha256. Rules with the same conditions are one `sequence`, named by the index of its first, which has
     * the number of `turns` that follow the first. Each rule is of one `turn`.
     */
    json_object *rules;
    struct buffer bodies; /* the files, end to end */
};

/* The operator's own file, which may name any other. Refuses a bad one, naming the line. */
bool responses_read(const char *path, struct responses *responses, struct error *error);
/*
 * The same for a submitter's, which can name only the files that came with it. `packed` has it first and then
 * those, each as its name, a NUL, its size in four big-endian bytes, and its contents.
 */
bool responses_unpack(struct cursor packed, struct responses *responses, struct error *error);
void responses_free(struct responses *responses);
