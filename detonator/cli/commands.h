/* What each command does once its options are read. */
#pragma once

#include "common/buffer.h"
#include "detonator/settings/options.h"

struct invocation {
    struct options options;
    char *home;
    char *configuration; /* the path of detonator.conf, or NULL */
    bool different;      /* set by diff, for the exit status */
};

bool command_run(struct invocation *invocation, struct error *error);
bool command_analyse(struct invocation *invocation, struct error *error);
bool command_batch(struct invocation *invocation, struct error *error);
bool command_diff(struct invocation *invocation, struct error *error);
bool command_export(struct invocation *invocation, struct error *error);
bool command_rules_list(struct invocation *invocation, struct error *error);
bool command_rules_test(struct invocation *invocation, struct error *error);
bool command_image_build(struct invocation *invocation, struct error *error);
bool command_lab(struct invocation *invocation, struct error *error);
bool command_doctor(struct invocation *invocation, struct error *error);

/* Adds the rules that the options choose to a plan for the analysis. */
bool command_plan_rules(const struct invocation *invocation, struct buffer *plan, struct error *error);
