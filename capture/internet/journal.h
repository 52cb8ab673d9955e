/* The evidence that only the simulated internet has: what it made up, and what lay inside TLS. */
#pragma once

#include "common/stored/json.h"

/* Starts zeroed, but for `keep`. The owner sends `lines` and `keys` on, and empties them. */
struct journal {
    void (*keep)(struct cursor clear_text);
    struct buffer lines, keys;
    uint64_t omitted;

    size_t line_bytes, key_bytes, clear_bytes, streams, made_up;
    json_object *known; /* the hashes that have been kept or noted */
};

/* Takes over the object. */
void journal_add(struct journal *journal, json_object *line);
void journal_add_key(struct journal *journal, const char *line);
/* Says, once, that a body is our own invention. */
void journal_note_made_up(struct journal *journal, struct cursor body);
/* The same for a body that is known only by its SHA-256. */
void journal_note_made_up_hash(struct journal *journal, const char *sha256);
/* Has the text kept, and puts its SHA-256 in `line`; or null, if it is empty or there is no room. */
void journal_keep(struct journal *journal, json_object *line, const char *key, struct cursor clear_text);
void journal_free(struct journal *journal);
