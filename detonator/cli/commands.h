/* What each command does once its options are read. */
#pragma once

#include "detonator/cli/options.h"

struct invocation {
    struct options options;
    char *home;
    char *configuration; /* the path of detonator.conf, or NULL */
};

bool command_run(const struct invocation *invocation, struct error *error);
bool command_analyse(const struct invocation *invocation, struct error *error);
bool command_image_build(const struct invocation *invocation, struct error *error);
bool command_lab(const struct invocation *invocation, struct error *error);
bool command_doctor(const struct invocation *invocation, struct error *error);
