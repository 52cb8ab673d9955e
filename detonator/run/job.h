/* Turns a request into the frames that make the agent run it. */
#pragma once

#include "detonator/run/delivery.h"
#include "detonator/run/execution.h"

/* Begins a job: sets the guest's date and gives it fresh randomness. `date` is nanoseconds since 1970. */
/* With no request, the job is one of our own, and is not recorded. */
void job_add_sync(struct buffer *frames, int64_t date, const struct run_request *request);
/* Has the guest trust the certificate, unless it is empty. */
void job_add_authority(struct buffer *frames, const struct buffer *certificate);
/* `snapshot` is the manifest of the one that the guest was restored from. */
void job_add_execution(struct delivery *delivery, const struct execution *execution, json_object *snapshot);
/* Runs a shell script of our own as root, with its errors on the console. */
void job_add_script(struct buffer *frames, json_object *image, const char *script);
