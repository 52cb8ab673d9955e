#include "detonator/batch/items.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/run_folder.h"
#include "common/stored/json.h"
#include "detonator/results/ranking.h"
#include "detonator/results/rerun.h"
#include "detonator/run/detonate.h"

/* A run that failed is made again, and its evidence is set aside. */
static bool is_finished(const char *path)
{
    char *name = xasprintf("%s/" RUN_RECORD, path), *aside = xasprintf("%s.failed", path);
    struct error ignored;
    json_object *record = json_read(AT_FDCWD, name, &ignored);
    bool finished = access(name, F_OK) == 0 && !json_flag(record, "failed");

    if (json_flag(record, "failed") && remove_tree(aside, &ignored))
        rename(path, aside);
    json_object_put(record);
    free(aside);
    free(name);
    return finished;
}

/* A run that was finished before is only analysed again, so the whole batch is judged by today's rules. */
static bool perform(const struct batch *batch, struct batch_item *item, bool first)
{
    struct run_request request = item->mode->request;
    char *path = xasprintf("%s/%s", batch->folder, item->folder);
    struct reports reports = {0};
    char *made = NULL;

    request.sample = item->sample;
    request.out = path;
    analyse_prepare(batch->rule_plan, &reports);

    bool ok =
        (is_finished(path) ||
         (remove_tree(path, &item->error) && (made = detonate(&request, batch->progress, &item->error)))) &&
        analyse_and_rank(path, batch->rule_plan, first ? batch->progress : &(struct progress){0}, &reports,
                         &item->error) &&
        (!made ||
         rerun_if_lacking(&request, path, batch->rule_plan, &(struct progress){0}, &reports, &item->error));

    reports_free(&reports);
    free(made);
    free(path);
    return ok;
}

/* Returns false if the item has ended already. */
static bool start(const struct batch *batch, struct batch_item *item, bool first)
{
    pid_t parent = getpid();

    item->error = item->mode->refusal;
    if (*item->error.message)
        return false;

    pid_t child = fork();

    if (child == 0) {
        item->reported =
            prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && getppid() == parent && perform(batch, item, first);
        _exit(EXIT_SUCCESS);
    }
    item->pid = child;
    return child > 0 || error_system(&item->error, "cannot start a process");
}

static struct batch_item *wait_for_one(struct batch_item *items, size_t count)
{
    for (;;) {
        int status;
        pid_t child = wait(&status);

        if (child < 0 && errno != EINTR)
            abort();
        for (struct batch_item *item = items; child > 0 && item < items + count; item++) {
            if (item->pid != child)
                continue;
            item->pid = 0;
            if (WIFSIGNALED(status))
                error_set(&item->error, "its process died (%s)", strsignal(WTERMSIG(status)));
            else if (status)
                error_set(&item->error, "its process ran out of memory");
            return item;
        }
    }
}

static void announce(const struct batch *batch, const struct batch_item *item, size_t done, size_t count)
{
    char *what = xasprintf("%s, %s%s%s", basename(item->sample), net_mode_name(item->mode->request.net),
                           item->reported ? "" : ": ", item->reported ? "" : item->error.message);

    batch->advance(done, count, what);
    free(what);
}

void batch_items_run(const struct batch *batch, struct batch_item *items, size_t count)
{
    size_t next = 0, running = 0;

    batch->advance(0, count, NULL);
    for (size_t done = 0; done < count;) {
        if (next == count || running == batch->workers) {
            announce(batch, wait_for_one(items, next), ++done, count);
            running--;
        } else if (start(batch, &items[next], next == 0)) {
            next++;
            running++;
        } else {
            announce(batch, &items[next++], ++done, count);
        }
    }
}
