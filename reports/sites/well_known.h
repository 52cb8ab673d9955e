/* The names and addresses that must never reach a blocklist, from files such as rules/well-known.txt. */
#pragma once

#include "common/stored/json.h"

#define WELL_KNOWN_FORMAT 1

enum standing_of_host {
    HOST_UNKNOWN,
    HOST_SHARED, /* anyone can put a file there, so a URL on it can be blocked */
    HOST_WELL_KNOWN,
};

/* Adds the file's entries to `list`, a JSON object. A later line overrides an earlier one. A line with a
 * mistake is skipped, and gets a sentence. */
void well_known_read(const char *path, json_object *list, struct strings *mistakes);
/* A name has the standing of its nearest listed parent, and an address its own or else its range's. */
enum standing_of_host well_known_find(json_object *list, const char *host);
