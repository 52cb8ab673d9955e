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
    struct extent runnable;            /* empty if the file runs as it is */
    struct intake_traits traits;
};

/* `export` may be NULL. `guess` is how many guesses at a script's language have failed. */
bool examine(struct submission *submission, const struct submitted_file *file, const char *export,
             size_t guess, struct examination *examination, struct error *error);
void examination_free(struct examination *examination);

struct archive_member {
    struct submitted_file file; /* its name is its path in its container */
    char *full_path;            /* with those of the containers around it */
    struct unpacker_member facts;
    bool is_chosen;
};

/* Starts zeroed. */
struct archive {
    struct archive_member *members;
    size_t count;
    struct archive_link {
        uint32_t container;
        char *path, *target;
    } * links;
    size_t link_count;
    struct strings unexamined; /* sentences */
    char *unopened;            /* the first of them that is about a container, or NULL */
    size_t sentences_omitted;
    bool had_special_files;
};

bool archive_unpack(struct submission *submission, const struct strings *passwords, struct archive *archive,
                    struct error *error);
/* Takes over a sentence about a part that was not examined. Past a limit, they are only counted. */
void archive_note_unexamined(struct archive *archive, char *sentence);
void archive_forget(struct archive *archive);
