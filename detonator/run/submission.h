/* The files of a request, read once, and what intake made of the sample. */
#pragma once

#include "common/buffer.h"
#include "detonator/run/request.h"

struct submitted_file {
    char *name; /* without its folder */
    struct buffer content;
};

/* Starts zeroed. */
struct submission {
    struct submitted_file sample, input, *companions;
    size_t companion_count;

    char *type, *interpreter; /* the interpreter may be NULL */
    struct strings adapted;   /* sentences */
    struct buffer runnable;   /* empty if the sample runs as it is */
};

/* A file that cannot be used is refused, with the reason. */
bool submission_read(const struct run_request *request, struct submission *submission, struct error *error);
/* Has intake fill in the rest. */
bool submission_examine(struct submission *submission, struct error *error);
void submission_free(struct submission *submission);
