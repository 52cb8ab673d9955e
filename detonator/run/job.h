/* Turns a request into the frames that make the agent run it. */
#pragma once

#include "detonator/run/submission.h"

/* Sets the guest's date and gives it fresh randomness. `date` is nanoseconds since 1970. */
void job_add_sync(struct buffer *frames, int64_t date);
void job_add_sample(struct buffer *frames, const struct run_request *request,
                    const struct submission *submission);
/* Runs a shell script of our own as root, with its errors on the console. */
void job_add_script(struct buffer *frames, const char *script);
