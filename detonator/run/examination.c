#include "detonator/run/examination.h"

#include <stdio.h>
#include <string.h>

#include "common/clock.h"
#include "common/io.h"
#include "common/jail/spawn.h"

/* The role gets a copy of the file, and the unpacker an empty one too. */
static struct role *start(const char *home, enum role_id id, char *const *arguments, struct extent file,
                          struct error *error)
{
    int fds[] = {temporary_file(home, error), -1};
    bool ok = fds[0] >= 0 && (extent_copy(file, fds[0]) || error_system(error, "cannot write in %s", home)) &&
              (id != ROLE_UNPACKER || (fds[1] = temporary_file(home, error)) >= 0);
    struct role *role = ok ? role_spawn(id, arguments, fds, fds[1] < 0 ? 1 : 2, error) : NULL;

    close_fd(&fds[0]);
    close_fd(&fds[1]);
    return role;
}

bool examination_consult(const char *home, enum role_id id, char *const *arguments, struct extent file,
                         intake_listener *listen, void *context, struct error *error)
{
    struct role *role = start(home, id, arguments, file, error);
    int64_t deadline = clock_steady() + LIMIT_INTAKE_SECONDS * SECOND;
    const struct message *message = NULL;

    while (role && (message = role_receive(role, deadline, error)) && message->type != MESSAGE_DONE) {
        role_misbehaved(role, error);
        if (!listen(context, message, error))
            break;
    }

    bool ok = message && message->type == MESSAGE_DONE;

    role_end(role);
    return ok;
}

static bool add_text(struct strings *list, const struct message *message)
{
    if (list->count < MAX_SENTENCES)
        strings_add(list, "%s", message->data);
    return message->length < LIMIT_PATH_BYTES;
}

static bool set_text(char **text, const struct message *message)
{
    free(*text);
    *text = xstrdup(message->data);
    return message->length <= LIMIT_COMMAND_BYTES;
}

struct intake {
    struct examination *examination;
    struct spool *spool;
};

static bool hear_intake(void *context, const struct message *message, struct error *error)
{
    const struct intake *intake = context;
    struct examination *examination = intake->examination;

    (void)error;
    switch (message->type) {
    case INTAKE_TYPE:
        return set_text(&examination->type, message);
    case INTAKE_OBSTACLE:
        return set_text(&examination->obstacle, message);
    case INTAKE_COMMAND:
        return set_text(&examination->command, message);
    case INTAKE_SUFFIX:
        return set_text(&examination->suffix, message) && message->length < 8 && !strchr(message->data, '/');
    case INTAKE_ADAPTED:
        return add_text(&examination->adapted, message);
    case INTAKE_BEFORE:
        return add_text(&examination->before, message);
    case INTAKE_AFTER:
        return add_text(&examination->after, message);
    case INTAKE_CONTENT:
        spool_add(intake->spool, message->data, message->length);
        return intake->spool->length <= LIMIT_SAMPLE_BYTES;
    default:
        return message->type == INTAKE_TRAITS &&
               message_unpack(message, &examination->traits, sizeof examination->traits) &&
               examination->traits.platform < PLATFORMS;
    }
}

bool examine(struct submission *submission, const struct submitted_file *file, struct candidate given,
             struct examination *examination, struct error *error)
{
    char guess[24], setting[24];

    snprintf(guess, sizeof guess, "%zu", given.guess);
    snprintf(setting, sizeof setting, "%d", given.setting);

    const char *arguments[] = {
        basename(file->name),           guess, given.export ?: "", given.package ?: "", setting,
        given.has_command ? "yes" : "", NULL};
    bool ok = examination_consult(submission->home, ROLE_INTAKE, (char **)arguments, file->content,
                                  hear_intake, &(struct intake){examination, &submission->spool}, error);

    examination->runnable = spool_take(&submission->spool);
    return ok && spool_check(&submission->spool, error);
}

void examination_free(struct examination *examination)
{
    for (size_t i = 0; i < examination->supply_count; i++)
        free(examination->supplies[i].name);
    free(examination->supplies);
    free(examination->type);
    free(examination->obstacle);
    free(examination->command);
    free(examination->suffix);
    strings_free(&examination->before);
    strings_free(&examination->after);
    strings_free(&examination->adapted);
}
