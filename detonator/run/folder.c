#include "detonator/run/folder.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "common/io.h"
#include "common/run_folder.h"

static char *make_new_folder(const char *home, struct error *error)
{
    char stamp[32];
    struct tm date;

    strftime(stamp, sizeof stamp, "%Y%m%d-%H%M%S", gmtime_r(&(time_t){time(NULL)}, &date));

    char *runs = xasprintf("%s/runs", home), *path = xasprintf("%s/%s-XXXXXX", runs, stamp);

    if (!make_folders(runs, error) || (!mkdtemp(path) && !error_system(error, "cannot write in %s", runs))) {
        free(path);
        path = NULL;
    }
    free(runs);
    return path;
}

/* Making input/ is what claims the folder, so of two runs that are given the same one, one is refused. */
static bool claim(struct run_folder *folder, struct error *error)
{
    static const char *const names[] = {RUN_RECORD,  RUN_REPORT,  RUN_PAGE, RUN_EVENTS,
                                        RUN_CAPTURE, RUN_CONSOLE, RUN_INPUT};

    folder->fd = open(folder->path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    for (size_t i = 0; folder->fd >= 0 && i < COUNT_OF(names); i++)
        if (faccessat(folder->fd, names[i], F_OK, AT_SYMLINK_NOFOLLOW) == 0)
            return error_set(error, "%s already holds %s; choose another --out", folder->path, names[i]);
    return (folder->fd >= 0 && mkdirat(folder->fd, RUN_INPUT, 0755) == 0) ||
           error_system(error, "cannot write in %s", folder->path);
}

static bool store_file(int folder, const char *name, const struct submitted_file *file, struct error *error)
{
    return write_file(folder, name, file->content.data, file->content.length, error);
}

static bool store_input(int folder, const struct submission *submission, struct error *error)
{
    bool ok = store_file(folder, RUN_SAMPLE, &submission->sample, error) &&
              (!submission->input.name || store_file(folder, RUN_INPUT "/stdin", &submission->input, error));

    for (size_t i = 0; ok && i < submission->companion_count; i++) {
        char *name = xasprintf(RUN_INPUT "/with-%zu", i + 1);

        ok = store_file(folder, name, &submission->companions[i], error);
        free(name);
    }
    return ok;
}

static bool create_file(int folder, const char *name, int *fd, struct error *error)
{
    *fd = openat(folder, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0644);
    return *fd >= 0 || error_system(error, "cannot write %s", name);
}

bool run_folder_create(struct run_folder *folder, const struct run_request *request,
                       const struct submission *submission, struct error *error)
{
    folder->path = request->out ? xstrdup(request->out) : make_new_folder(request->home, error);
    if (!folder->path || !make_folders(folder->path, error) || !claim(folder, error)) {
        error->refused = request->out != NULL;
        return false;
    }
    return store_input(folder->fd, submission, error) &&
           create_file(folder->fd, RUN_EVENTS, &folder->events, error) &&
           create_file(folder->fd, RUN_CAPTURE, &folder->capture, error);
}

void run_folder_close(struct run_folder *folder)
{
    close_fd(&folder->capture);
    close_fd(&folder->events);
    close_fd(&folder->fd);
    free(folder->path);
    folder->path = NULL;
}
