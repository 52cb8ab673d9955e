/* Has the roles of intake look at a file, and takes in what they say. */
#pragma once

#include "common/limits.h"
#include "common/platform.h"
#include "detonator/intake/role.h"
#include "detonator/run/submission.h"

/* Starts zeroed. */
struct examination {
    char *type;
    struct strings before, after;      /* the words of the command around the file's path */
    struct strings adapted;            /* sentences */
    char *obstacle, *command, *suffix; /* as in struct launch; each may be NULL */
    struct buffer runnable;            /* empty if the file runs as it is */
    struct intake_traits traits;
};

/* `export` may be NULL. */
bool examine(const struct submitted_file *file, const char *export, struct examination *examination,
             struct error *error);
void examination_free(struct examination *examination);

struct archive_member {
    struct submitted_file file; /* its name is its path in its container */
    char *full_path;            /* with those of the containers around it */
    struct unpacker_member facts;
};

/* Starts zeroed. */
struct archive {
    struct archive_member *members;
    size_t count;
    struct strings unexamined; /* sentences */
    bool had_special_files;
};

bool archive_unpack(const struct submitted_file *file, const struct strings *passwords,
                    struct archive *archive, struct error *error);
/* Sets the indexes of the members to run: those in `wanted`, else the most promising. There may be none. */
bool archive_choose(struct archive *archive, const struct strings *wanted, size_t chosen[LIMIT_ENTRIES],
                    size_t *count, struct error *error);
void archive_forget(struct archive *archive);
