/*
 * The commands that serve or call the API are in a second program, since loading their forty libraries would
 * slow every run. These stand for them in the first.
 */
#include <unistd.h>

#include "common/layout.h"
#include "detonator/cli/commands.h"
#include "detonator/service/queue/queue.h"

static bool forward(struct invocation *invocation, struct error *error)
{
    char *program = layout_program("detonator");

    execv(program, invocation->words);
    error_system(error, "cannot start %s", program);
    free(program);
    return false;
}

struct queue *command_open_queue(const struct invocation *invocation, struct error *error)
{
    struct invocation whole = *invocation;
    struct site site = site_local(invocation->home);

    if (!options_get(&invocation->options, OPTION_QUEUE) && !options_get(&invocation->options, OPTION_STORE))
        return queue_open(&site, error);
    forward(&whole, error);
    return NULL;
}

#define FORWARDED(command) bool command(struct invocation *, struct error *) __attribute__((alias("forward")))

FORWARDED(command_serve);
FORWARDED(command_worker);
FORWARDED(command_backup);
FORWARDED(command_restore);
FORWARDED(command_migrate);
FORWARDED(command_token_create);
FORWARDED(command_token_list);
FORWARDED(command_token_revoke);
FORWARDED(command_submit);
FORWARDED(command_tasks);
FORWARDED(command_rerun);
FORWARDED(command_cancel);
FORWARDED(command_delete);
FORWARDED(command_comment);
FORWARDED(command_overrule);
FORWARDED(command_search);
FORWARDED(command_hunt);
FORWARDED(command_image_publish);
FORWARDED(command_image_fetch);
FORWARDED(command_rules_applied);
FORWARDED(command_rules_withdraw);
