/* Reads the analyst's responses file, which docs/network.md describes. */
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

/* The files that a submitter sent with it, by name. */
struct enclosures {
    const struct strings *names, *paths;
};

/* Refuses a bad file, naming the line. With `enclosures`, it can name no other file, and is called `title`.
 */
bool responses_read(const char *path, const char *title, const struct enclosures *enclosures,
                    struct responses *responses, struct error *error);
void responses_free(struct responses *responses);
