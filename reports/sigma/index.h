/*
 * Finds the few rules that could match a fact. Each rule has guards: pieces of text of which a matching fact
 * must have at least one, in a given field. The index finds a guard by three of its letters.
 */
#pragma once

#include "reports/sigma/fact.h"

#define GUARD_LEAST_BYTES 3
/* A rule's guards are one text. Each is a byte for its field, then its piece, and then this byte. */
#define GUARD_END "\xff"

/* Of the guards from `first` to `second` and those from there on, keeps the worthier. Returns their worth. */
size_t guards_keep_better(struct buffer *guards, size_t first, size_t second, size_t first_worth,
                          size_t second_worth);

struct rule_index;

struct rule_index *index_make(void);
/* Accepts NULL. */
void index_free(struct rule_index *index);
/* Borrows `guards`. */
void index_add(struct rule_index *index, enum source source, const char *guards, size_t rule);
/* Calls `found` at least once for each rule of the source that has a guard in the part's own fields. */
void index_search(const struct rule_index *index, enum source source, const struct fact *part,
                  void (*found)(void *context, size_t rule), void *context);
