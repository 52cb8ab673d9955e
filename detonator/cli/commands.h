/* What each command does once its options are read. */
#pragma once

#include "common/buffer.h"
#include "detonator/settings/options.h"

struct invocation {
    char **words; /* the whole command line */
    struct options options;
    char *home;
    char *configuration; /* the path of detonator.conf, or NULL */
    bool has_found;      /* a difference, or a verdict that --fail-on names */
    bool
        passes_status; /* of a command in a guest, so its own failures have a status that few commands have */
    int guest_status;
    char *folder; /* of the run that it wrote, or NULL */
};

typedef bool command(struct invocation *invocation, struct error *error);

bool command_run(struct invocation *invocation, struct error *error);
bool command_analyse(struct invocation *invocation, struct error *error);
bool command_batch(struct invocation *invocation, struct error *error);
bool command_diff(struct invocation *invocation, struct error *error);
bool command_export(struct invocation *invocation, struct error *error);
bool command_rules_list(struct invocation *invocation, struct error *error);
bool command_rules_test(struct invocation *invocation, struct error *error);
bool command_rules_applied(struct invocation *invocation, struct error *error);
bool command_rules_withdraw(struct invocation *invocation, struct error *error);
bool command_serve(struct invocation *invocation, struct error *error);
bool command_worker(struct invocation *invocation, struct error *error);
bool command_backup(struct invocation *invocation, struct error *error);
bool command_restore(struct invocation *invocation, struct error *error);
bool command_migrate(struct invocation *invocation, struct error *error);
bool command_submit(struct invocation *invocation, struct error *error);
bool command_tasks(struct invocation *invocation, struct error *error);
bool command_rerun(struct invocation *invocation, struct error *error);
bool command_cancel(struct invocation *invocation, struct error *error);
bool command_delete(struct invocation *invocation, struct error *error);
bool command_comment(struct invocation *invocation, struct error *error);
bool command_overrule(struct invocation *invocation, struct error *error);
bool command_search(struct invocation *invocation, struct error *error);
bool command_hunt(struct invocation *invocation, struct error *error);
bool command_token_create(struct invocation *invocation, struct error *error);
bool command_token_list(struct invocation *invocation, struct error *error);
bool command_token_revoke(struct invocation *invocation, struct error *error);
bool command_image_build(struct invocation *invocation, struct error *error);
bool command_image_import(struct invocation *invocation, struct error *error);
bool command_image_export(struct invocation *invocation, struct error *error);
bool command_image_publish(struct invocation *invocation, struct error *error);
bool command_image_fetch(struct invocation *invocation, struct error *error);
bool command_image_list(struct invocation *invocation, struct error *error);
bool command_image_remove(struct invocation *invocation, struct error *error);
bool command_mcp(struct invocation *invocation, struct error *error);
bool command_lab(struct invocation *invocation, struct error *error);
bool command_doctor(struct invocation *invocation, struct error *error);

/* Puts the jails in cgroups if one is delegated. Fails if that goes wrong, or if the settings require one. */
bool command_adopt_cgroups(const struct invocation *invocation, struct error *error);
/* Adds the rules that the options choose to a plan for the analysis. */
bool command_plan_rules(const struct invocation *invocation, struct buffer *plan, struct error *error);

/* Analyses a run's folder, and prints its summary or its report. */
bool command_judge(struct invocation *invocation, const char *folder, const struct buffer *rules,
                   struct error *error);

/* The queue that the settings name. For one that is not local, the first program hands over to the second. */
struct queue *command_open_queue(const struct invocation *invocation, struct error *error);

#define COMMAND_LINE_USER "command line" /* who did it, in a task's history */

/* Returns 0 unless the word is a number. */
int64_t command_task_number(const char *word);
bool command_check_task(const char *word, struct error *error);
/* The folder that a RUN names, as a new string. A number is a task, unless a file here has that name. `task`
 * may be NULL. */
char *command_find_run(const struct invocation *invocation, const char *word, int64_t *task,
                       struct error *error);
