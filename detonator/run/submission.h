/* The files of a request, read once. */
#pragma once

#include "common/stored/digest.h"
#include "detonator/run/request.h"

struct submitted_file {
    char *name; /* without its folder */
    struct extent content;
    struct digest sha256;
};

struct submission {
    const char *home;
    struct spool spool; /* has these files, and all that are made from them */
    struct submitted_file sample, input, *companions;
    size_t companion_count;
};

/* A file that cannot be used is refused, with the reason. Call submission_free whether or not it fails. */
bool submission_read(const struct run_request *request, struct submission *submission, struct error *error);
/* Reads a further file, and takes its size from `room`. With no `name`, it has its path's. */
bool submission_read_file(struct submission *submission, const char *path, const char *name,
                          struct submitted_file *file, size_t *room, struct error *error);
/* Makes what was added to the spool that file's content. */
bool submission_take(struct submission *submission, struct submitted_file *file, struct error *error);
/* Gives the file that name, and the text as its content. */
bool submission_make_file(struct submission *submission, struct submitted_file *file, const char *name,
                          const char *text, struct error *error);
void submission_free(struct submission *submission);
