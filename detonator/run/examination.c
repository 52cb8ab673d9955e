#include "detonator/run/examination.h"

#include <stdio.h>
#include <string.h>

#include "common/clock.h"
#include "common/io.h"
#include "common/jail/spawn.h"

#define MAX_SENTENCES 16

/* Returns false for a message that makes no sense, or with the error set. */
typedef bool listener(void *context, const struct message *message, struct error *error);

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

/* Takes over the role, which may be NULL. */
static bool consult(struct role *role, listener *listen, void *context, struct error *error)
{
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

bool examine(struct submission *submission, const struct submitted_file *file, const char *export,
             size_t guess, struct examination *examination, struct error *error)
{
    char number[24];

    snprintf(number, sizeof number, "%zu", guess);

    struct role *role =
        start(submission->home, ROLE_INTAKE, (char *[]){basename(file->name), number, (char *)export, NULL},
              file->content, error);
    bool ok = consult(role, hear_intake, &(struct intake){examination, &submission->spool}, error);

    examination->runnable = spool_take(&submission->spool);
    return ok && spool_check(&submission->spool, error);
}

void examination_free(struct examination *examination)
{
    free(examination->type);
    free(examination->obstacle);
    free(examination->command);
    free(examination->suffix);
    strings_free(&examination->before);
    strings_free(&examination->after);
    strings_free(&examination->adapted);
}

struct unpacking {
    struct archive *archive;
    struct submission *submission;
    size_t bytes;
};

static bool take_member(struct unpacking *unpacking, const struct message *message, struct error *error)
{
    struct archive *archive = unpacking->archive;
    struct unpacker_member facts;

    if (message->length <= sizeof facts || message->length - sizeof facts > LIMIT_PATH_BYTES ||
        archive->count == LIMIT_MEMBERS)
        return false;
    memcpy(&facts, message->data, sizeof facts);
    facts.type[sizeof facts.type - 1] = '\0';
    if (facts.container > archive->count)
        return false;

    const char *path = message->data + sizeof facts;
    const char *around = facts.container ? archive->members[facts.container - 1].full_path : "";

    archive->members = array_grow(archive->members, archive->count, sizeof *archive->members);
    archive->members[archive->count++] = (struct archive_member){
        {.name = xstrdup(path)}, xasprintf("%.8000s%s%s", around, *around ? "/" : "", path), facts, false};
    return submission_take(unpacking->submission, &archive->members[archive->count - 1].file, error);
}

static bool take_link(struct archive *archive, const struct message *message)
{
    struct archive_link link;
    const char *path = message->data + sizeof link.container;

    if (message->length <= sizeof link.container || message->length > LIMIT_PATH_BYTES ||
        archive->link_count == LIMIT_MEMBERS || strlen(path) + sizeof link.container >= message->length)
        return false;
    memcpy(&link.container, message->data, sizeof link.container);
    link.path = xstrdup(path);
    link.target = xstrdup(path + strlen(path) + 1);
    archive->links = array_grow(archive->links, archive->link_count, sizeof link);
    archive->links[archive->link_count++] = link;
    return true;
}

void archive_note_unexamined(struct archive *archive, char *sentence)
{
    if (archive->unexamined.count < MAX_SENTENCES)
        strings_add(&archive->unexamined, "%s", sentence);
    else
        archive->sentences_omitted++;
    free(sentence);
}

static bool hear_unpacker(void *context, const struct message *message, struct error *error)
{
    struct unpacking *unpacking = context;

    switch (message->type) {
    case UNPACKER_CONTENT:
        spool_add(&unpacking->submission->spool, message->data, message->length);
        return (unpacking->bytes += message->length) <= LIMIT_UNPACKED_BYTES;
    case UNPACKER_MEMBER:
        return take_member(unpacking, message, error);
    case UNPACKER_LINK:
        return take_link(unpacking->archive, message);
    case UNPACKER_SPECIAL:
        return unpacking->archive->had_special_files = true;
    case UNPACKER_UNEXAMINED:
    case UNPACKER_UNREAD:
        archive_note_unexamined(unpacking->archive, xasprintf("%.1000s", message->data));
        if (message->type == UNPACKER_UNEXAMINED && !unpacking->archive->unopened)
            unpacking->archive->unopened = xasprintf("%.1000s", message->data);
        return true;
    case UNPACKER_REFUSED:
        return error_refuse(error, "%s is refused: %s", unpacking->submission->sample.name, message->data);
    default:
        return false;
    }
}

bool archive_unpack(struct submission *submission, const struct strings *passwords, struct archive *archive,
                    struct error *error)
{
    const struct submitted_file *file = &submission->sample;
    struct strings arguments = {0};

    strings_add(&arguments, "%s", file->name);
    for (size_t i = 0; i < passwords->count; i++)
        strings_add(&arguments, "%s", passwords->items[i]);

    bool ok = consult(start(submission->home, ROLE_UNPACKER, arguments.items, file->content, error),
                      hear_unpacker, &(struct unpacking){archive, submission, 0}, error);

    spool_rewind(&submission->spool, submission->spool.start);
    strings_free(&arguments);
    return ok;
}

void archive_forget(struct archive *archive)
{
    for (size_t i = 0; i < archive->count; i++) {
        free(archive->members[i].file.name);
        free(archive->members[i].full_path);
    }
    for (size_t i = 0; i < archive->link_count; i++) {
        free(archive->links[i].path);
        free(archive->links[i].target);
    }
    free(archive->links);
    free(archive->unopened);
    free(archive->members);
    strings_free(&archive->unexamined);
}
