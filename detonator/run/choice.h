/* Which members of an archive are run, and what is said of the rest. */
#pragma once

#include "detonator/run/examination.h"

/* Sets the indexes of the members to run: those in `wanted`, else the most promising. There may be none. */
bool archive_choose(struct archive *archive, const struct strings *wanted, size_t chosen[LIMIT_ENTRIES],
                    size_t *count, struct error *error);
/* What became of a member: "run", "opened", "inert" or "unexamined". */
const char *archive_treatment(const struct archive_member *member);
