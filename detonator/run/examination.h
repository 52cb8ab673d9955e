/* Has the roles of intake look at a file, and takes in what they say. */
#pragma once

#include "common/jail/roles.h"
#include "common/limits.h"
#include "common/platform.h"
#include "detonator/intake/launch.h"
#include "detonator/intake/role.h"
#include "detonator/run/submission.h"

#define MAX_SENTENCES 16

/* Starts zeroed. */
struct examination {
    char *type;
    struct strings before, after;      /* the words of the command around the file's path */
    struct strings adapted;            /* sentences */
    char *obstacle, *command, *suffix; /* as in struct launch; each may be NULL */
    struct extent runnable;            /* empty if the file runs as it is */
    struct intake_traits traits;
    enum opener opener;
    struct submitted_file *supplies; /* its dependencies from the operator's folder */
    size_t supply_count;
};

/* Of `given`, only what follows the name is read, and its texts may be NULL. */
bool examine(struct submission *submission, const struct submitted_file *file, struct candidate given,
             struct examination *examination, struct error *error);
void examination_free(struct examination *examination);

/* Returns false for a message that makes no sense, or with the error set. */
typedef bool intake_listener(void *context, const struct message *message, struct error *error);

/* Starts one of the roles on a copy of the file, and passes on its messages until it is done. */
bool examination_consult(const char *home, enum role_id id, char *const *arguments, struct extent file,
                         intake_listener *listen, void *context, struct error *error);
