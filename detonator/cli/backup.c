/* The commands that copy a whole queue. */
#include <stdlib.h>
#include <unistd.h>

#include "common/memory.h"
#include "detonator/cli/commands.h"
#include "detonator/cli/terminal.h"
#include "detonator/service/queue/database/database.h"
#include "detonator/service/service.h"
#include "detonator/service/transfer/transfer.h"

static const struct progress to_terminal = {terminal_say};

/* Closes the queues, and returns `ok`. */
static bool conclude(const struct transfer *transfer, const char *verb, bool ok)
{
    if (ok)
        printf("Tasks %s: %ld.", verb, transfer->copied);
    if (ok && transfer->present)
        printf(" There already: %ld.", transfer->present);
    if (ok && transfer->damaged)
        printf(" Lacking a file: %ld.", transfer->damaged);
    if (ok)
        putchar('\n');
    queue_close(transfer->to);
    queue_close(transfer->from);
    return ok;
}

static bool check_has_queue(const char *home, struct error *error)
{
    char *path = xasprintf("%s/" DATABASE_FILE, home);
    bool ok = access(path, F_OK) == 0 ||
              error_refuse(error, "%s has no queue; run this as the service's account, or set DETONATOR_HOME",
                           home);

    free(path);
    return ok;
}

bool command_backup(struct invocation *invocation, struct error *error)
{
    struct transfer transfer = {.progress = &to_terminal};
    bool ok = service_leave_root(invocation->home, error) &&
              (options_get(&invocation->options, OPTION_QUEUE) || check_has_queue(invocation->home, error)) &&
              (transfer.from = command_open_queue(invocation, error)) &&
              backup_write(&transfer, invocation->options.operands.items[0], error);

    return conclude(&transfer, "saved", ok);
}

bool command_restore(struct invocation *invocation, struct error *error)
{
    struct transfer transfer = {.progress = &to_terminal};
    bool ok = service_leave_root(invocation->home, error) &&
              (transfer.to = command_open_queue(invocation, error)) &&
              backup_restore(&transfer, invocation->options.operands.items[0], error);

    return conclude(&transfer, "restored", ok);
}

/* With its service still running, the old queue would go on taking tasks that the new one never sees. */
bool command_migrate(struct invocation *invocation, struct error *error)
{
    struct transfer transfer = {.progress = &to_terminal};
    struct site local = site_local(invocation->home);

    if (!options_get(&invocation->options, OPTION_QUEUE) || !options_get(&invocation->options, OPTION_STORE))
        return error_refuse(error, "migrate needs --queue and --store, which say where to");

    bool ok = service_leave_root(invocation->home, error) && check_has_queue(invocation->home, error) &&
              (service_lock_home(invocation->home, error) || error_prefix(error, "stop the service first")) &&
              (transfer.from = queue_open(&local, error)) &&
              (transfer.to = command_open_queue(invocation, error)) && transfer_run(&transfer, error);

    return conclude(&transfer, "copied", ok);
}
