#include "detonator/run/submission.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>

#include "common/io.h"
#include "common/limits.h"
#include "common/parsing/code_pages.h"

bool submission_take(struct submission *submission, struct submitted_file *file, struct error *error)
{
    file->content = spool_take(&submission->spool);
    return spool_check(&submission->spool, error) && digest_of_extent(file->content, &file->sha256, error);
}

/* Opening a pipe that has no writer must not wait, but reading one that has must. */
static bool read_submitted(struct submission *submission, const char *path, const char *name,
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
    bool ok = submission->spool.fd >= 0 &&
              (request->url
                   ? submission_make_file(submission, &submission->sample, request->url, request->url, error)
                   : read_submitted(submission, request->sample, request->sample_name, &submission->sample,
                                    &room, error)) &&
              (submission->sample.content.length || error_refuse(error, "%s is empty", request->sample)) &&
              (!request->input || read_submitted(submission, request->input, request->input_name,
                                                 &submission->input, &room, error));

    submission->companions = xcalloc(request->companions.count, sizeof *submission->companions);
    for (size_t i = 0; ok && i < request->companions.count; i++) {
        submission->companion_count++;
        ok = read_submitted(submission, request->companions.items[i],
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
