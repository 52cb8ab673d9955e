/* The files of a request, read once. */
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
};

/* A file that cannot be used is refused, with the reason. */
bool submission_read(const struct run_request *request, struct submission *submission, struct error *error);
void submitted_file_free(struct submitted_file *file);
void submission_free(struct submission *submission);
