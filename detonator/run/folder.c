#include "detonator/run/folder.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "common/io.h"
#include "common/run_folder.h"
#include "common/stored/pages.h"
#include "common/text.h"

/* All that one run may have, with run.json last. */
static const char *const own_names[] = {RUN_INPUT,   RUN_EVENTS,    RUN_CAPTURE, RUN_JOURNAL,   RUN_KEYS,
                                        RUN_STREAMS, RUN_CONSOLE,   RUN_DROPPED, RUN_ORIGINALS, RUN_MEMORY,
                                        RUN_SCREENS, RUN_DOCUMENTS, RUN_PAGE,    RUN_REPORT,    RUN_RECORD};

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

char *run_folder_choose(const struct run_request *request, struct error *error)
{
    return request->out ? xstrdup(request->out) : make_new_folder(request->home, error);
}

static bool check_absent(const struct run_folder *folder, const char *name, struct error *error)
{
    return faccessat(folder->fd, name, F_OK, AT_SYMLINK_NOFOLLOW) < 0 ||
           error_set(error, "%s already holds %s; choose another --out", folder->path, name);
}

/* Making input/ is what claims the folder, so of two runs that are given the same one, one is refused. */
static bool claim(struct run_folder *folder, struct error *error)
{
    folder->fd = open(folder->path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    for (size_t i = COUNT_OF(own_names); i-- > 0;)
        if (!check_absent(folder, own_names[i], error))
            return false;
    return check_absent(folder, RUN_MEMBERS, error) && check_absent(folder, RUN_UNPACKED, error) &&
           ((folder->fd >= 0 && mkdirat(folder->fd, RUN_INPUT, 0755) == 0) ||
            error_system(error, "cannot write in %s", folder->path));
}

static bool store_file(int folder, const char *name, const struct submitted_file *file, struct error *error)
{
    return extent_store(file->content, folder, name, error);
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

bool run_folder_create(struct run_folder *folder, const char *path, const struct execution *execution,
                       struct error *error)
{
    folder->path = xstrdup(path);
    if (!make_folders(path, error) || !claim(folder, error)) {
        error->code = execution->request->out != NULL ? ERROR_REFUSED : ERROR_FAILED;
        return false;
    }
    return store_input(folder->fd, execution->submission, error) &&
           (!execution->member || store_file(folder->fd, RUN_ENTRY, &execution->member->file, error)) &&
           create_file(folder->fd, RUN_EVENTS, &folder->files[EVIDENCE_EVENTS], error) &&
           create_file(folder->fd, RUN_CAPTURE, &folder->files[EVIDENCE_CAPTURE], error) &&
           (execution->request->net != NET_SIMULATED ||
            (create_file(folder->fd, RUN_JOURNAL, &folder->files[EVIDENCE_JOURNAL], error) &&
             create_file(folder->fd, RUN_KEYS, &folder->files[EVIDENCE_KEYS], error)));
}

static bool keep_member(const struct run_folder *folder, const struct submitted_file *file,
                        struct error *error)
{
    char *name = xasprintf(RUN_UNPACKED "/%s", file->sha256.hex);

    mkdirat(folder->fd, RUN_UNPACKED, 0755);

    bool ok = store_file(folder->fd, name, file, error);

    free(name);
    return ok;
}

bool run_folder_keep_tree(const struct run_folder *folder, const struct archive *archive, bool is_top,
                          struct error *error)
{
    for (size_t i = 0; is_top && i < archive->count; i++)
        if (!archive->members[i].is_chosen && !keep_member(folder, &archive->members[i].file, error))
            return false;
    return !archive->documents.length ||
           write_file(folder->fd, RUN_DOCUMENTS, archive->documents.data, archive->documents.length, error);
}

bool run_folder_reopen(struct run_folder *folder, const char *path, bool is_simulated, struct error *error)
{
    static const char *const names[EVIDENCE_FILES] = {RUN_EVENTS, RUN_CAPTURE, RUN_JOURNAL, RUN_KEYS};

    folder->path = xstrdup(path);
    folder->fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    for (size_t i = 0; i < (is_simulated ? EVIDENCE_FILES : EVIDENCE_JOURNAL); i++)
        if ((folder->files[i] =
                 openat(folder->fd, names[i], O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0644)) < 0)
            return error_system(error, "cannot write in %s", path);
    return true;
}

bool run_folder_check_free(const char *path, struct error *error)
{
    struct run_folder folder = {.path = (char *)path, .fd = -1};
    bool ok = make_folders(path, error) && claim(&folder, error);

    close_fd(&folder.fd);
    error->code = ok ? error->code : ERROR_REFUSED;
    return ok;
}

/* What lies in a folder of the run's never changes, and so can be shared. */
static bool copy_file(const char *from, int to, const char *name, struct error *error)
{
    char *above = xasprintf("%.*s", (int)strcspn(name, "/"), name);
    bool is_shared = strchr(name, '/');

    if (is_shared)
        mkdirat(to, above, 0755);
    free(above);
    if (is_shared && linkat(AT_FDCWD, from, to, name, 0) == 0)
        return true;

    int fd = open(from, O_RDONLY | O_CLOEXEC);
    bool ok = fd >= 0 ? pages_copy(fd, to, name, error) : error_system(error, "cannot read %s", from);

    close_fd(&fd);
    return ok;
}

bool run_folder_copy(const char *from, const char *to, struct error *error)
{
    struct strings files = {0};
    bool ok = list_files(from, &files, error) && make_folders(to, error);
    int folder = open(to, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

    for (size_t i = 0; ok && i < files.count; i++) {
        const char *name = files.items[i] + strlen(from) + 1;

        ok = text_fits_any(name, RUN_REPORT " " RUN_PAGE) || copy_file(files.items[i], folder, name, error);
    }
    close_fd(&folder);
    strings_free(&files);
    return ok;
}

static bool move_part(const char *from, const char *to, const char *name, struct error *error)
{
    char *old = xasprintf("%s/%s", from, name), *new = xasprintf("%s/%s", to, name);
    bool ok = rename(old, new) == 0 || errno == ENOENT || error_system(error, "cannot move %s", old);

    free(new);
    free(old);
    return ok;
}

bool run_folder_move(const char *from, const char *to, struct error *error)
{
    bool ok = make_folders(to, error);

    for (size_t i = 0; ok && i < COUNT_OF(own_names); i++)
        ok = move_part(from, to, own_names[i], error);
    return ok;
}

static bool remove_part(const char *folder, const char *name, struct error *error)
{
    char *path = xasprintf("%s/%s", folder, name);
    bool ok = remove_tree(path, error);

    free(path);
    return ok;
}

/* run.json goes first and comes last, so that a mixture is never taken for a run. */
bool run_folder_replace(const char *from, const char *to, struct error *error)
{
    bool ok = true;

    for (size_t i = COUNT_OF(own_names); ok && i-- > 0;)
        ok = remove_part(to, own_names[i], error);
    FOR_EACH_WORD (name, RUN_MEMBERS, RUN_UNPACKED)
        ok = ok && remove_part(to, name, error) && move_part(from, to, name, error);
    return ok && run_folder_move(from, to, error);
}

bool run_folder_empty(const struct run_folder *folder, struct error *error)
{
    bool ok = true;

    for (size_t i = 0; ok && i < EVIDENCE_FILES; i++)
        ok = folder->files[i] < 0 ||
             (ftruncate(folder->files[i], 0) == 0 && lseek(folder->files[i], 0, SEEK_SET) == 0) ||
             error_system(error, "cannot write in %s", folder->path);
    for (size_t i = 0; ok && i < COUNT_OF(own_names); i++)
        ok = !run_is_content_folder(own_names[i]) || remove_part(folder->path, own_names[i], error);
    return ok;
}

void run_folder_close(struct run_folder *folder)
{
    for (size_t i = 0; i < EVIDENCE_FILES; i++)
        close_fd(&folder->files[i]);
    close_fd(&folder->fd);
    free(folder->path);
    folder->path = NULL;
}
