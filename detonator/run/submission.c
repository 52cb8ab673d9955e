#include "detonator/run/submission.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "common/io.h"
#include "common/jail/spawn.h"
#include "common/limits.h"
#include "detonator/intake/role.h"

#define MAX_NOTES 16

/* Opening a pipe that has no writer must not wait, but reading one that has must. */
static bool read_submitted(const char *path, struct submitted_file *file, size_t *room, struct error *error)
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
    file->name = xstrdup(basename(path));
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
    bool ok = read_submitted(request->sample, &submission->sample, &room, error) &&
              (submission->sample.content.length || error_refuse(error, "%s is empty", request->sample)) &&
              (!request->input || read_submitted(request->input, &submission->input, &room, error));

    submission->companions = xcalloc(request->companions.count, sizeof *submission->companions);
    for (size_t i = 0; ok && i < request->companions.count; i++) {
        submission->companion_count++;
        ok = read_submitted(request->companions.items[i], &submission->companions[i], &room, error) &&
             check_last_name(submission, error);
    }
    return ok;
}

static bool take_finding(struct submission *submission, const struct message *message)
{
    if (message->type == INTAKE_TYPE && !submission->type)
        submission->type = xstrdup(message->data);
    else if (message->type == INTAKE_INTERPRETER && !submission->interpreter &&
             message->length < LIMIT_PATH_BYTES)
        submission->interpreter = xstrdup(message->data);
    else if (message->type == INTAKE_ADAPTED && submission->adapted.count < MAX_NOTES)
        strings_add(&submission->adapted, "%s", message->data);
    else if (message->type == INTAKE_CONTENT && submission->runnable.length < LIMIT_SAMPLE_BYTES)
        buffer_add(&submission->runnable, message->data, message->length);
    else
        return false;
    return true;
}

static bool hear_intake(struct submission *submission, struct role *intake, struct error *error)
{
    int64_t deadline = role_answer_deadline();

    for (const struct message *message; (message = role_receive(intake, deadline, error));) {
        if (message->type == MESSAGE_DONE && submission->type)
            return true;
        if (!take_finding(submission, message))
            return role_misbehaved(intake, error);
    }
    return false;
}

bool submission_examine(struct submission *submission, struct error *error)
{
    const struct buffer *content = &submission->sample.content;
    int copy = memfd_create("sample", MFD_CLOEXEC);
    struct role *intake = NULL;
    bool ok =
        ((copy >= 0 && write_all(copy, content->data, content->length) && lseek(copy, 0, SEEK_SET) == 0) ||
         error_system(error, "cannot copy the sample")) &&
        (intake = role_spawn(ROLE_INTAKE, NULL, &copy, 1, error)) && hear_intake(submission, intake, error);

    role_end(intake);
    close_fd(&copy);
    return ok;
}

static void free_file(struct submitted_file *file)
{
    free(file->name);
    buffer_free(&file->content);
}

void submission_free(struct submission *submission)
{
    free_file(&submission->sample);
    free_file(&submission->input);
    for (size_t i = 0; i < submission->companion_count; i++)
        free_file(&submission->companions[i]);
    free(submission->companions);
    free(submission->type);
    free(submission->interpreter);
    strings_free(&submission->adapted);
    buffer_free(&submission->runnable);
}
