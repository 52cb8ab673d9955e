#include "detonator/batch/jobs.h"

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
static bool perform(const struct batch *batch, struct job *job, bool first)
{
    struct run_request request = job->mode->request;
    char *path = xasprintf("%s/%s", batch->folder, job->folder);
    struct reports reports = {0};
    char *made = NULL;

    request.sample = job->sample;
    request.out = path;
    analyse_prepare(batch->rule_plan, &reports);

    bool ok = (is_finished(path) || (remove_tree(path, &job->error) &&
                                     (made = detonate(&request, batch->progress, &job->error)))) &&
              analyse_and_rank(path, batch->rule_plan, first ? batch->progress : &(struct progress){0},
                               &reports, &job->error);

    reports_free(&reports);
    free(made);
    free(path);
    return ok;
}

/* Returns false if the job has ended already. */
static bool start(const struct batch *batch, struct job *job, bool first)
{
    pid_t parent = getpid();

    job->error = job->mode->refusal;
    if (*job->error.message)
        return false;

    pid_t child = fork();

    if (child == 0) {
        job->reported =
            prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && getppid() == parent && perform(batch, job, first);
        _exit(EXIT_SUCCESS);
    }
    job->pid = child;
    return child > 0 || error_system(&job->error, "cannot start a process");
}

static struct job *wait_for_one(struct job *jobs, size_t count)
{
    for (;;) {
        int status;
        pid_t child = wait(&status);

        if (child < 0 && errno != EINTR)
            abort();
        for (struct job *job = jobs; child > 0 && job < jobs + count; job++) {
            if (job->pid != child)
                continue;
            job->pid = 0;
            if (WIFSIGNALED(status))
                error_set(&job->error, "its process died (%s)", strsignal(WTERMSIG(status)));
            else if (status)
                error_set(&job->error, "its process ran out of memory");
            return job;
        }
    }
}

static void announce(const struct batch *batch, const struct job *job, size_t done, size_t count)
{
    char *what = xasprintf("%s, %s%s%s", basename(job->sample), net_mode_name(job->mode->request.net),
                           job->reported ? "" : ": ", job->reported ? "" : job->error.message);

    batch->advance(done, count, what);
    free(what);
}

void jobs_run(const struct batch *batch, struct job *jobs, size_t count)
{
    size_t next = 0, running = 0;

    batch->advance(0, count, NULL);
    for (size_t done = 0; done < count;) {
        if (next == count || running == batch->workers) {
            announce(batch, wait_for_one(jobs, next), ++done, count);
            running--;
        } else if (start(batch, &jobs[next], next == 0)) {
            next++;
            running++;
        } else {
            announce(batch, &jobs[next++], ++done, count);
        }
    }
}
