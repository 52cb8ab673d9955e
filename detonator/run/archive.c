#include "detonator/run/archive.h"

#include <stdio.h>
#include <string.h>

#include "common/text.h"
#include "detonator/intake/launch.h"

struct unpacking {
    struct archive *archive;
    struct submission *submission;
    uint32_t giver, earlier; /* the member that gave the file, and how many there were before it */
    size_t bytes, facts_bytes;
    const struct obtained *obtained; /* NULL for the submitted file */
};

/* The unpacker counts from the file that it was given. */
static bool renumber(const struct unpacking *unpacking, uint32_t *number)
{
    bool is_known = *number <= unpacking->archive->count - unpacking->earlier;

    *number = *number ? *number + unpacking->earlier : unpacking->giver;
    return is_known;
}

/* A URL is a whole path by itself. */
struct archive_member *archive_add(struct archive *archive, const char *name, struct unpacker_member facts)
{
    const struct archive_member *container = facts.container ? &archive->members[facts.container - 1] : NULL;
    const char *around = container && !text_is(facts.type, "URL") ? container->full_path : "";
    char *path = xasprintf("%.8000s%s%s", around,
                           !*around                          ? ""
                           : container->opener == OPENER_URL ? " > "
                                                             : "/",
                           name);

    archive->members = array_grow(archive->members, archive->count, sizeof *archive->members);
    archive->members[archive->count] =
        (struct archive_member){.file.name = xstrdup(name), .full_path = path, .facts = facts};
    return &archive->members[archive->count++];
}

static bool take_member(struct unpacking *unpacking, const struct message *message, struct error *error)
{
    struct archive *archive = unpacking->archive;
    struct unpacker_member facts;

    if (message->length <= sizeof facts || message->length - sizeof facts > LIMIT_PATH_BYTES ||
        archive->count - unpacking->earlier > LIMIT_MEMBERS)
        return false;
    memcpy(&facts, message->data, sizeof facts);
    facts.type[sizeof facts.type - 1] = '\0';
    facts.how[sizeof facts.how - 1] = '\0';
    facts.package[sizeof facts.package - 1] = '\0';
    return renumber(unpacking, &facts.container) &&
           submission_take(unpacking->submission,
                           &archive_add(archive, message->data + sizeof facts, facts)->file, error);
}

static bool take_document(const struct unpacking *unpacking, const struct message *message)
{
    struct unpacker_document document;

    if (!message_unpack(message, &document, sizeof document) || !renumber(unpacking, &document.number) ||
        document.opener >= OPENER_URL)
        return false;
    if (!document.number) {
        unpacking->archive->own = document;
        return true;
    }

    struct archive_member *member = &unpacking->archive->members[document.number - 1];

    member->is_read = !document.is_mail;
    member->facts.is_opened |= document.is_mail;
    member->opener = document.opener;
    member->facts.promise = document.opener ? PROMISE_PROGRAM : member->facts.promise;
    return true;
}

static bool take_lead(const struct unpacking *unpacking, const struct message *message)
{
    struct archive *archive = unpacking->archive;
    struct archive_lead lead;
    const char *url = message->data + sizeof lead.facts;

    if (message->length <= sizeof lead.facts || !text_fits_any(url, "http://* https://*"))
        return false;
    memcpy(&lead.facts, message->data, sizeof lead.facts);
    lead.facts.how[sizeof lead.facts.how - 1] = '\0';
    if (!renumber(unpacking, &lead.facts.container))
        return false;
    if (archive->lead_count < LIMIT_MEMBERS) {
        lead.url = xasprintf("%.*s", LIMIT_URL_BYTES, url);
        archive->leads = array_grow(archive->leads, archive->lead_count, sizeof lead);
        archive->leads[archive->lead_count++] = lead;
    }
    return true;
}

static bool take_link(const struct unpacking *unpacking, const struct message *message)
{
    struct archive *archive = unpacking->archive;
    struct archive_link link;
    const char *path = message->data + sizeof link.container;

    if (message->length <= sizeof link.container || message->length > LIMIT_PATH_BYTES ||
        archive->link_count == LIMIT_MEMBERS * LIMIT_GUESTS ||
        strlen(path) + sizeof link.container >= message->length)
        return false;
    memcpy(&link.container, message->data, sizeof link.container);
    if (!renumber(unpacking, &link.container))
        return false;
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
        return (unpacking->bytes += message->length) <= LIMIT_UNPACKED_BYTES + LIMIT_CONTENT_BYTES;
    case UNPACKER_MEMBER:
        return take_member(unpacking, message, error);
    case UNPACKER_LINK:
        return take_link(unpacking, message);
    case UNPACKER_SPECIAL:
        return unpacking->archive->had_special_files = true;
    case UNPACKER_UNEXAMINED:
    case UNPACKER_UNREAD:
        archive_note_unexamined(unpacking->archive, xasprintf("%.1000s", message->data));
        if (message->type == UNPACKER_UNEXAMINED && !unpacking->archive->unopened)
            unpacking->archive->unopened = xasprintf("%.1000s", message->data);
        return true;
    case UNPACKER_FACTS:
        buffer_add(&unpacking->archive->documents, message->data, message->length);
        return (unpacking->facts_bytes += message->length) <= 4 * LIMIT_FACTS_BYTES;
    case UNPACKER_DOCUMENT:
        return take_document(unpacking, message);
    case UNPACKER_LEAD:
        return take_lead(unpacking, message);
    case UNPACKER_HINTS:
        if (unpacking->archive->hints.length + message->length < LIMIT_HINTS_BYTES)
            buffer_printf(&unpacking->archive->hints, "%s\n", message->data);
        return true;
    case UNPACKER_REFUSED:
        if (unpacking->obtained)
            archive_note_unexamined(unpacking->archive, xasprintf("%.1000s", message->data));
        return unpacking->obtained ||
               error_refuse(error, "%s is refused: %s", unpacking->submission->sample.name, message->data);
    default:
        return !unpacking->obtained && supplies_hear(&unpacking->archive->package, message);
    }
}

static bool consult(struct unpacking *unpacking, const struct strings *passwords, const char *name,
                    struct extent file, struct error *error)
{
    struct submission *submission = unpacking->submission;
    const struct obtained *obtained = unpacking->obtained;
    struct strings arguments = {0};

    strings_add(&arguments, "%s", name);
    strings_add(&arguments, "%s", obtained ? obtained->how : "");
    strings_add(&arguments, "%s\n%s", obtained ? obtained->hints : "",
                buffer_text(&unpacking->archive->hints));
    strings_add(&arguments, "%s", unpacking->archive->opens_packages ? UNPACK_ALL : UNPACK_USUAL);
    for (size_t i = 0; i < passwords->count; i++)
        strings_add(&arguments, "%s", passwords->items[i]);

    bool ok = examination_consult(submission->home, ROLE_UNPACKER, arguments.items, file, hear_unpacker,
                                  unpacking, error);

    unpacking->archive->bytes += unpacking->bytes;
    spool_rewind(&submission->spool, submission->spool.start);
    strings_free(&arguments);
    return ok;
}

bool archive_unpack(struct submission *submission, const struct strings *passwords, struct archive *archive,
                    struct error *error)
{
    return consult(&(struct unpacking){.archive = archive, .submission = submission}, passwords,
                   submission->sample.name, submission->sample.content, error);
}

/* A file that reading the page had found already is not added again. */
bool archive_add_obtained(struct submission *submission, const struct strings *passwords,
                          struct archive *archive, uint32_t giver, const struct obtained *obtained, int fd,
                          struct error *error)
{
    for (struct archive_member *member = archive->members; member < archive->members + archive->count;
         member++) {
        if (member->facts.container == giver && text_is(member->file.sha256.hex, obtained->sha256)) {
            memcpy(member->facts.how, obtained->how, sizeof obtained->how);
            return true;
        }
    }
    if (archive->count >= LIMIT_MEMBERS || archive->bytes >= LIMIT_UNPACKED_BYTES ||
        archive->documents.length >= LIMIT_FACTS_BYTES) {
        archive_note_unexamined(archive, xasprintf("there was no room for %s", obtained->name));
        return true;
    }
    return consult(
        &(struct unpacking){archive, submission, giver, (uint32_t)archive->count, .obtained = obtained},
        passwords, obtained->name, (struct extent){fd, 0, (size_t)lseek(fd, 0, SEEK_END)}, error);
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
    for (size_t i = 0; i < archive->lead_count; i++)
        free(archive->leads[i].url);
    free(archive->leads);
    strings_free(&archive->package.needs);
    buffer_free(&archive->documents);
    buffer_free(&archive->hints);
    free(archive->links);
    free(archive->unopened);
    free(archive->members);
    strings_free(&archive->unexamined);
}
