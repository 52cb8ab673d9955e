#include "detonator/run/submission.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>

#include "common/io.h"
#include "common/limits.h"
#include "common/parsing/code_pages.h"

/* Opening a pipe that has no writer must not wait, but reading one that has must. */
static bool read_submitted(const char *path, const char *name, struct submitted_file *file, size_t *room,
                           struct error *error)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    bool ok = fd >= 0 && fcntl(fd, F_SETFL, 0) == 0 && read_all(fd, *room, &file->content);

    close_fd(&fd);
    if (!ok && errno == EISDIR)
        return error_refuse(error, "%s is a folder, not a file", path);
    if (!ok && errno == EFBIG)
        return error_refuse(error, "%s is too large: a run's files may have %lu MiB in all", path,
                            LIMIT_SAMPLE_BYTES / MIB);
    if (!ok)
        return error_refuse(error, "cannot read %s: %s", path, strerror(errno));
    file->name = code_pages_convert(name ? name : basename(path), false);
    *room -= file->content.length;
    return true;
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
    size_t room = LIMIT_SAMPLE_BYTES;
    bool ok = read_submitted(request->sample, request->sample_name, &submission->sample, &room, error) &&
              (submission->sample.content.length || error_refuse(error, "%s is empty", request->sample)) &&
              (!request->input ||
               read_submitted(request->input, request->input_name, &submission->input, &room, error));

    submission->companions = xcalloc(request->companions.count, sizeof *submission->companions);
    for (size_t i = 0; ok && i < request->companions.count; i++) {
        submission->companion_count++;
        ok = read_submitted(request->companions.items[i],
                            request->companion_names.count ? request->companion_names.items[i] : NULL,
                            &submission->companions[i], &room, error) &&
             check_last_name(submission, error);
    }
    return ok;
}

void submitted_file_free(struct submitted_file *file)
{
    free(file->name);
    buffer_free(&file->content);
}

void submission_free(struct submission *submission)
{
    submitted_file_free(&submission->sample);
    submitted_file_free(&submission->input);
    for (size_t i = 0; i < submission->companion_count; i++)
        submitted_file_free(&submission->companions[i]);
    free(submission->companions);
}
