/* Turns a request into the frames that make the agent run it. */
#pragma once

#include "detonator/run/delivery.h"
#include "detonator/run/execution.h"

/* The plan for a job of our own, which is not recorded. `image` is its manifest. */
struct wire_sync job_plan_own(json_object *image);
/* `date` is nanoseconds since 1970. */
struct wire_sync job_plan(const struct run_request *request, json_object *image, int64_t date);
/* Adds a frame that takes a plan, with fresh randomness in it. */
void job_add_plan(struct buffer *frames, enum wire_type type, struct wire_sync plan);
/* The environment: a login's, then the image's, and then `chosen`. */
void job_list_variables(struct strings *variables, json_object *image, const char *user, const char *folder,
                        const struct strings *chosen);
/* Has the guest trust the certificate, unless it is empty. */
void job_add_authority(struct buffer *frames, const struct buffer *certificate);
/* `snapshot` is the manifest of the one that the guest was restored from. */
void job_add_execution(struct delivery *delivery, const struct execution *execution, json_object *snapshot);
/* Runs a shell script of our own as root, with its errors on the console. */
void job_add_script(struct buffer *frames, json_object *image, const char *script);
