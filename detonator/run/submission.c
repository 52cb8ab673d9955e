#include "detonator/run/submission.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "common/io.h"
#include "common/limits.h"
#include "common/parsing/code_pages.h"

bool submission_take(struct submission *submission, struct submitted_file *file, struct error *error)
{
    file->content = spool_take(&submission->spool);
    return spool_check(&submission->spool, error) && digest_of_extent(file->content, &file->sha256, error);
}

/* Opening a pipe that has no writer must not wait, but reading one that has must. */
bool submission_read_file(struct submission *submission, const char *path, const char *name,
                          struct submitted_file *file, size_t *room, struct error *error)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    bool ok = fd >= 0 && fcntl(fd, F_SETFL, 0) == 0 && spool_add_all(&submission->spool, fd, *room);

    close_fd(&fd);
    if (!ok && errno == EISDIR)
        return error_refuse(error, "%s is a folder, not a file", path);
    if (!ok && errno == EFBIG)
        return error_refuse(error, "%s is too large: a run's files may have %lu MiB in all", path,
                            LIMIT_SAMPLE_BYTES / MIB);
    if (!ok)
        return error_refuse(error, "cannot read %s: %s", path, strerror(errno));
    file->name = code_pages_convert(name ? name : basename(path), false);
    *room -= submission->spool.length;
    return submission_take(submission, file, error);
}

/* The sample is then a tar of it. Links are kept as links. */
static bool read_folder(struct submission *submission, const char *path, size_t *room, struct error *error)
{
    char *whole = realpath(path, NULL) ?: xstrdup(path), *above = path_beside(whole, "."),
         *name = xasprintf("%s.tar", basename(whole));
    char *words[] = {"tar", "--create", "--file=-",      "--sort=name", "--directory",
                     above, "--",       basename(whole), NULL};
    posix_spawn_file_actions_t actions;
    int ends[2], status = -1;
    pid_t child;

    if (pipe2(ends, O_CLOEXEC) < 0 || posix_spawn_file_actions_init(&actions) != 0 ||
        posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO) != 0)
        abort();

    bool has_started = posix_spawnp(&child, "tar", &actions, NULL, words, (char *[]){NULL}) == 0;

    close_fd(&ends[1]);

    bool fits = spool_add_all(&submission->spool, ends[0], *room);

    close_fd(&ends[0]);
    if (has_started)
        waitpid(child, &status, 0);
    submission->sample.name = code_pages_convert(name, false);
    *room -= fits ? submission->spool.length : 0;
    posix_spawn_file_actions_destroy(&actions);
    free(name);
    free(above);
    free(whole);
    return (fits || error_refuse(error, "%s is too large: a run's files may have %lu MiB in all", path,
                                 LIMIT_SAMPLE_BYTES / MIB)) &&
           (!status || error_refuse(error, "tar cannot read all of %s", path)) &&
           submission_take(submission, &submission->sample, error);
}

static bool read_sample(const struct run_request *request, struct submission *submission, size_t *room,
                        struct error *error)
{
    struct stat status;

    if (request->url)
        return submission_make_file(submission, &submission->sample, request->url, request->url, error);
    if (stat(request->sample, &status) < 0 || !S_ISDIR(status.st_mode))
        return submission_read_file(submission, request->sample, request->sample_name, &submission->sample,
                                    room, error);
    return request->command
               ? read_folder(submission, request->sample, room, error)
               : error_refuse(error, "%s is a folder, not a file; --command runs a command in one",
                              request->sample);
}

bool submission_make_file(struct submission *submission, struct submitted_file *file, const char *name,
                          const char *text, struct error *error)
{
    free(file->name);
    file->name = xstrdup(name);
    spool_add(&submission->spool, text, strlen(text));
    return submission_take(submission, file, error);
}

static bool check_last_name(const struct submission *submission, struct error *error)
{
    const char *name = submission->companions[submission->companion_count - 1].name;
    bool taken = strcmp(name, submission->sample.name) == 0;

    for (size_t i = 0; i + 1 < submission->companion_count; i++)
        taken |= strcmp(name, submission->companions[i].name) == 0;
    return !taken || error_refuse(error, "two files are named %s, and both would lie in one folder", name);
}

bool submission_read(const struct run_request *request, struct submission *submission, struct error *error)
{
    *submission =
        (struct submission){.home = request->home, .spool.fd = temporary_file(request->home, error)};

    size_t room = LIMIT_SAMPLE_BYTES;
    bool ok = submission->spool.fd >= 0 && read_sample(request, submission, &room, error) &&
              (submission->sample.content.length || error_refuse(error, "%s is empty", request->sample)) &&
              (!request->input || submission_read_file(submission, request->input, request->input_name,
                                                       &submission->input, &room, error));

    submission->companions = xcalloc(request->companions.count, sizeof *submission->companions);
    for (size_t i = 0; ok && i < request->companions.count; i++) {
        submission->companion_count++;
        ok = submission_read_file(submission, request->companions.items[i],
                                  request->companion_names.count ? request->companion_names.items[i] : NULL,
                                  &submission->companions[i], &room, error) &&
             check_last_name(submission, error);
    }
    return ok;
}

void submission_free(struct submission *submission)
{
    free(submission->sample.name);
    free(submission->input.name);
    for (size_t i = 0; i < submission->companion_count; i++)
        free(submission->companions[i].name);
    free(submission->companions);
    close_fd(&submission->spool.fd);
}
