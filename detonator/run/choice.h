/* Which members of an archive are run, which links are followed, and what is said of the rest. */
#pragma once

#include "detonator/run/archive.h"

/* The members that get a guest, by their numbers from 1. 0 is the submitted file. Starts zeroed. */
struct choice {
    uint32_t numbers[LIMIT_GUESTS];
    size_t count;
    size_t members_seen, leads_seen, leads_followed;
};

/* Of the members that are new since the last call, adds those in `wanted`, else the most promising. */
void choice_add_members(struct choice *choice, struct archive *archive, const struct strings *wanted);
/* The same for links, each of which becomes a member. */
bool choice_add_leads(struct choice *choice, struct archive *archive, struct submission *submission,
                      const struct strings *wanted, struct error *error);
/* Refuses what is neither a member nor a link. */
bool choice_check_wanted(const struct archive *archive, const struct strings *wanted, struct error *error);
/* What became of a member: "run", "opened", "read", "inert" or "unexamined". */
const char *archive_treatment(const struct archive_member *member);
/* Adds a sentence for each part that was not examined. */
void archive_list_unexamined(const struct archive *archive, struct strings *sentences);
