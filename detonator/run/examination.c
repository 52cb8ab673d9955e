#include "detonator/run/examination.h"

#include <stdio.h>
#include <string.h>

#include "common/clock.h"
#include "common/io.h"
#include "common/jail/spawn.h"

#define MAX_SENTENCES 16

/* Returns false for a message that makes no sense, or with the error set. */
typedef bool listener(void *context, const struct message *message, struct error *error);

static bool consult(enum role_id id, char *const *arguments, const struct buffer *file, listener *listen,
                    void *context, struct error *error)
{
    int copy = memory_file(file->data, file->length, error);
    int64_t deadline = clock_steady() + LIMIT_INTAKE_SECONDS * SECOND;
    struct role *role = copy >= 0 ? role_spawn(id, arguments, &copy, 1, error) : NULL;
    const struct message *message = NULL;

    while (role && (message = role_receive(role, deadline, error)) && message->type != MESSAGE_DONE) {
        role_misbehaved(role, error);
        if (!listen(context, message, error))
            break;
    }

    bool ok = message && message->type == MESSAGE_DONE;

    role_end(role);
    close_fd(&copy);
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

static bool hear_intake(void *context, const struct message *message, struct error *error)
{
    struct examination *examination = context;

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
        buffer_add(&examination->runnable, message->data, message->length);
        return examination->runnable.length <= LIMIT_SAMPLE_BYTES;
    default:
        return message->type == INTAKE_TRAITS &&
               message_unpack(message, &examination->traits, sizeof examination->traits) &&
               examination->traits.platform < PLATFORMS;
    }
}

bool examine(const struct submitted_file *file, const char *export, size_t guess,
             struct examination *examination, struct error *error)
{
    char number[24];

    snprintf(number, sizeof number, "%zu", guess);
    return consult(ROLE_INTAKE, (char *[]){basename(file->name), number, (char *)export, NULL},
                   &file->content, hear_intake, examination, error);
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
    buffer_free(&examination->runnable);
}

struct unpacking {
    struct archive *archive;
    const char *name;
    struct buffer content;
    size_t bytes;
};

static bool take_member(struct unpacking *unpacking, const struct message *message)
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
    archive->members[archive->count++] =
        (struct archive_member){{xstrdup(path), unpacking->content},
                                xasprintf("%.8000s%s%s", around, *around ? "/" : "", path),
                                facts,
                                false};
    unpacking->content = (struct buffer){0};
    return true;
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
        buffer_add(&unpacking->content, message->data, message->length);
        return (unpacking->bytes += message->length) <= LIMIT_UNPACKED_BYTES;
    case UNPACKER_MEMBER:
        return take_member(unpacking, message);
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
        return error_refuse(error, "%s is refused: %s", unpacking->name, message->data);
    default:
        return false;
    }
}

bool archive_unpack(const struct submitted_file *file, const struct strings *passwords,
                    struct archive *archive, struct error *error)
{
    struct unpacking unpacking = {archive, file->name, {0}, 0};
    struct strings arguments = {0};

    strings_add(&arguments, "%s", file->name);
    for (size_t i = 0; i < passwords->count; i++)
        strings_add(&arguments, "%s", passwords->items[i]);

    bool ok = consult(ROLE_UNPACKER, arguments.items, &file->content, hear_unpacker, &unpacking, error);

    buffer_free(&unpacking.content);
    strings_free(&arguments);
    return ok;
}

void archive_forget(struct archive *archive)
{
    for (size_t i = 0; i < archive->count; i++) {
        submitted_file_free(&archive->members[i].file);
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
