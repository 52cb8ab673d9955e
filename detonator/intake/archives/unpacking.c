#include "detonator/intake/archives/unpacking.h"

#include <stdio.h>
#include <string.h>

#include "common/clock.h"
#include "common/limits.h"
#include "common/parsing/pattern.h"
#include "common/stored/digest.h"
#include "common/text.h"
#include "detonator/intake/archives/container.h"
#include "detonator/intake/archives/documents.h"
#include "detonator/intake/archives/package.h"
#include "detonator/intake/archives/passwords.h"
#include "detonator/intake/inert.h"
#include "detonator/intake/recognition.h"
#include "detonator/intake/role.h"
#include "detonator/intake/scripts.h"

/* Where a container is. */
struct place {
    const char *name;
    uint32_t number, depth;
    const struct strings *passwords;
    const char *how; /* its members came from it */
};

/* What a file is taken for. */
struct nature {
    enum container_kind kind;
    enum document_format format;
    bool says_package; /* libmagic takes it for an office document */
    struct unpacker_member facts;
};

static void say(const struct unpacking *unpacking, uint32_t type, const struct place *place, const char *what)
{
    char *sentence = place->depth ? xasprintf("in %.200s, %s", place->name, what) : xstrdup(what);

    unpacking->listen(unpacking->context, type, sentence, strlen(sentence));
    free(sentence);
}

static struct nature recognise(const struct unpacking *unpacking, struct cursor file, const char *path)
{
    char *mime_type = type_describe(unpacking->magic, MAGIC_MIME_TYPE, file);
    struct candidate candidate = {.file = file, .mime_type = mime_type, .name = basename(path), .export = ""};
    struct nature nature = {recognise_container(file, mime_type),
                            .says_package = text_fits_any(mime_type, "*/vnd.openxmlformats-* */vnd.oasis.*")};
    struct launch launch = {0};

    if (!nature.kind) {
        launch_plan(&candidate, &launch);
        nature.format = recognise_document(&candidate, &launch);
        nature.facts.promise = nature.format ? PROMISE_NONE : launch.promise;
        nature.facts.is_inert =
            !launch.promise &&
            (!nature.format || nature.format == DOCUMENT_IMAGE || !cursor_trim(file).left) &&
            inert_is_known(&candidate);
    }
    nature.facts.is_opened = nature.kind;
    launch_free(&launch);
    free(mime_type);
    return nature;
}

/* Returns the kind, or NULL. */
static const char *recognise_package(const struct unpacking *unpacking, struct cursor file, const char *path,
                                     const struct nature *nature, struct strings *needs)
{
    const char *kind = nature->kind == CONTAINER_ARCHIVE && !nature->says_package
                           ? package_examine(file, path, needs)
                           : NULL;

    return text_is(kind, "source") && !text_is(unpacking->mode, UNPACK_IDENTIFY) ? NULL : kind;
}

static void recognise_packed_member(const struct unpacking *unpacking, const struct member *member,
                                    struct nature *nature)
{
    struct strings needs = {0};
    const char *kind = recognise_package(unpacking, member->content, member->path, nature, &needs);

    strings_free(&needs);
    if (!kind)
        return;
    snprintf(nature->facts.package, sizeof nature->facts.package, "%s", kind);
    nature->facts.promise = PROMISE_PROGRAM;
    nature->facts.is_opened = text_is(unpacking->mode, UNPACK_ALL);
    nature->kind = nature->facts.is_opened ? nature->kind : CONTAINER_NONE;
}

/* Returns whether that is all there is to say of the file. */
static bool send_package(const struct unpacking *unpacking, struct cursor file, const char *name,
                         const struct nature *nature)
{
    struct strings needs = {0};
    const char *kind = text_is(unpacking->mode, UNPACK_ALL)
                           ? NULL
                           : recognise_package(unpacking, file, name, nature, &needs);

    if (kind)
        unpacking->listen(unpacking->context, UNPACKER_PACKAGE, kind, strlen(kind));
    for (size_t i = 0; kind && i < needs.count; i++)
        unpacking->listen(unpacking->context, UNPACKER_NEED, needs.items[i], strlen(needs.items[i]));
    strings_free(&needs);
    return kind || text_is(unpacking->mode, UNPACK_IDENTIFY);
}

static bool may_read_more(const struct unpacking *unpacking)
{
    return clock_steady() < unpacking->reading_ends && unpacking->facts_bytes < LIMIT_FACTS_BYTES;
}

static void send_member(struct unpacking *unpacking, const struct member *member,
                        struct unpacker_member facts)
{
    struct buffer message = {0};
    char *type = type_describe(unpacking->magic, MAGIC_NONE, member->content);

    snprintf(facts.type, sizeof facts.type, "%s", type);
    buffer_add(&message, &facts, sizeof facts);
    buffer_add_text(&message, member->path);
    unpacking->listen(unpacking->context, UNPACKER_CONTENT, member->content.data, member->content.left);
    unpacking->listen(unpacking->context, UNPACKER_MEMBER, message.data, message.length);
    unpacking->members_sent++;
    buffer_free(&message);
    free(type);
}

static void send_links(const struct unpacking *unpacking, const struct container *container, uint32_t number)
{
    for (size_t i = 0; i < container->links.count; i++) {
        struct buffer message = {0};

        buffer_add(&message, &number, sizeof number);
        buffer_add(&message, container->links.items[i], strlen(container->links.items[i]) + 1);
        buffer_add_text(&message, container->targets.items[i]);
        if (*container->targets.items[i])
            unpacking->listen(unpacking->context, UNPACKER_LINK, message.data, message.length);
        buffer_free(&message);
    }
}

/* A mail's text is never run. The addresses that name a kind of markup are no links. */
static void judge_text(const struct unpacking *unpacking, const struct place *place, struct cursor text,
                       bool was_read)
{
    struct candidate candidate = {.file = text, .mime_type = "text/plain", .name = "text"};

    if (inert_has_active_markup(text) || pattern_is_in("\\\\objdata", text, NULL))
        say(unpacking, UNPACKER_UNREAD, place,
            "its text has scripts, forms or objects, which were not opened");
    else if (script_guess(&candidate).has_commands)
        say(unpacking, UNPACKER_UNREAD, place, "its text has commands, which were not run");
    else if (!was_read &&
             pattern_is_in("(?i)\\b(?:https?|ftp|file)://(?!www\\.w3\\.org/|schemas\\.microsoft\\.com/)",
                           text, NULL))
        say(unpacking, UNPACKER_UNREAD, place, "its text has links, which were not followed");
}

static struct container read_container(struct unpacking *unpacking, struct cursor file,
                                       const struct nature *nature, const struct place *place)
{
    size_t extra = nature->says_package ? LIMIT_DOCUMENT_FILES : 0;
    struct container container = {.file = file,
                                  .name = place->name,
                                  .passwords = place->passwords->items,
                                  .spool = &unpacking->spool,
                                  .room_bytes = unpacking->room_bytes,
                                  .room_members = unpacking->room_members + extra};

    if (nature->kind)
        container_read(&container, nature->kind);
    if (unpacking->has_7zip && (container.reading == READ_DAMAGED || container.reading == READ_LOCKED) &&
        (cursor_starts_with(container.archive, "7z") || cursor_starts_with(container.archive, "PK")))
        container_read_with_7zip(&container, unpacking->guessing_ends);
    container_check_links(&container);
    return container;
}

/* Returns NULL unless it is a document. Its members take their room here, since a package's parts take none.
 */
static json_object *read_document(struct unpacking *unpacking, struct container *container,
                                  struct nature nature)
{
    enum document_format format = nature.kind == CONTAINER_MAIL     ? DOCUMENT_MAIL
                                  : documents_is_package(container) ? DOCUMENT_PACKAGE
                                                                    : nature.format;
    json_object *facts = NULL;

    if (format && !may_read_more(unpacking))
        container_fail(container, READ_DAMAGED, "it was not read, since there are too many documents");
    else if (format && container->reading != READ_REFUSED)
        facts = documents_read(unpacking, container, format);
    if (container->count + container->links.count > unpacking->room_members)
        container_fail(container, READ_REFUSED, "it has more than %d members", LIMIT_MEMBERS);
    else
        unpacking->room_members -= container->count + container->links.count;
    unpacking->room_bytes = container->room_bytes;
    return facts;
}

static void send_document(struct unpacking *unpacking, json_object *facts, struct cursor file,
                          uint32_t number)
{
    json_set_text(facts, "sha256", digest_with("SHA256", file.data, file.left).hex);
    documents_send(unpacking, facts, number);
}

/* A picture is inert unless it has a QR code. One in an archive is shown to nobody, so it may be damaged. */
static json_object *search_picture(struct unpacking *unpacking, const struct member *member,
                                   struct place around)
{
    if (!may_read_more(unpacking))
        return NULL;

    struct container container = {
        .file = member->content, .name = member->path, .passwords = around.passwords->items};
    json_object *facts = documents_read(unpacking, &container, DOCUMENT_IMAGE);

    if (json_count(json_member(facts, "codes")) ||
        (json_count(json_member(facts, "unread")) && !text_is(around.how, "member")))
        return facts;
    json_object_put(facts);
    return NULL;
}

static bool unpack(struct unpacking *unpacking, struct cursor file, struct nature nature, struct place place);

/* Nobody put a comment or a Mac's metadata there to be looked at, so they are left out if they are inert. */
static bool take_member(struct unpacking *unpacking, const struct member *member, struct place around)
{
    struct cursor file = member->content;
    struct nature nature = recognise(unpacking, file, member->path);
    bool is_picture = nature.format == DOCUMENT_IMAGE;

    if (nature.facts.is_inert && (member->is_leftover || inert_is_mac_metadata(file)))
        return true;

    json_object *facts =
        is_picture && nature.facts.is_inert ? search_picture(unpacking, member, around) : NULL;

    nature.facts.is_inert &= !is_picture || text_is(around.how, "member") || may_read_more(unpacking);
    recognise_packed_member(unpacking, member, &nature);
    nature.facts.container = around.number;
    snprintf(nature.facts.how, sizeof nature.facts.how, "%s", around.how);
    send_member(unpacking, member, nature.facts);
    if (facts)
        send_document(unpacking, facts, file, unpacking->members_sent);
    return nature.facts.is_inert || is_picture || (!nature.kind && !nature.format) ||
           unpack(unpacking, file, nature,
                  (struct place){member->path, unpacking->members_sent, around.depth + 1, around.passwords,
                                 "member"});
}

static void take_text(struct unpacking *unpacking, const struct place *place,
                      const struct container *container, json_object *facts, struct strings *passwords)
{
    const char *words = json_text(facts, "text");
    struct cursor text = container->text.length ? buffer_cursor(&container->text) : cursor_of_text(words);

    if (container->text.length || json_text_is(facts, "format", "mail"))
        judge_text(unpacking, place, text, facts);
    if (text.left)
        passwords_add_words(passwords, text);
}

/* Returns false once the whole file is refused. A document that breaks a limit is only left unread. */
static bool unpack(struct unpacking *unpacking, struct cursor file, struct nature nature, struct place place)
{
    bool is_document = !nature.kind || nature.says_package;

    if (place.depth == LIMIT_NESTING) {
        say(unpacking, is_document ? UNPACKER_UNEXAMINED : UNPACKER_REFUSED, &place,
            is_document ? "the files are nested too deeply" : "the archives are nested too deeply");
        return is_document;
    }

    size_t start = unpacking->spool.start;
    struct container container = read_container(unpacking, file, &nature, &place);
    json_object *facts = read_document(unpacking, &container, nature);
    struct strings passwords = {0};
    bool is_whole = container.reading != READ_REFUSED, ok = is_whole || is_document;

    if (container.reading != READ_WHOLE)
        say(unpacking, ok ? UNPACKER_UNEXAMINED : UNPACKER_REFUSED, &place, container.why.message);
    if (container.special_files)
        unpacking->listen(unpacking->context, UNPACKER_SPECIAL, NULL, 0);
    for (size_t i = 0; i < place.passwords->count; i++)
        strings_add(&passwords, "%s", place.passwords->items[i]);
    place.passwords = &passwords;
    place.how = json_text_is(facts, "format", "mail") || nature.kind == CONTAINER_TNEF ? "attachment"
                : json_member(facts, "password") && nature.format == DOCUMENT_COMPOUND && container.count == 1
                    ? "decrypted"
                : facts ? "embedded"
                        : "member";
    if (ok)
        take_text(unpacking, &place, &container, facts, &passwords);
    if (facts)
        send_document(unpacking, facts, file, place.number);
    if (is_whole)
        send_links(unpacking, &container, place.number);
    for (size_t i = 0; ok && is_whole && i < container.count; i++)
        ok = take_member(unpacking, &container.members[i], place);
    strings_free(&passwords);
    container_free(&container);
    spool_rewind(&unpacking->spool, start);
    return ok;
}

void unpack_all(struct unpacking *unpacking, struct cursor file, const char *name,
                const struct strings *passwords)
{
    const char *hints = unpacking->hints ?: "";
    struct strings all = {0};
    struct place place = {name, 0, 0, &all, unpacking->how};

    for (size_t i = 0; i < passwords->count; i++)
        strings_add(&all, "%s", passwords->items[i]);
    passwords_add_customary(&all);
    passwords_add_words(&all, cursor_of_text(hints));
    unpacking->room_bytes = LIMIT_UNPACKED_BYTES;
    unpacking->room_members = LIMIT_MEMBERS;
    unpacking->members_sent = 0;
    unpacking->guessing_ends = clock_steady() + LIMIT_GUESSING_SECONDS * SECOND;
    unpacking->reading_ends = clock_steady() + LIMIT_READING_SECONDS * SECOND;
    if (place.how && *place.how) {
        take_member(unpacking, &(struct member){(char *)name, file, false}, place);
    } else {
        struct nature nature = recognise(unpacking, file, name);

        nature.kind = nature.kind || nature.format ? nature.kind : CONTAINER_ARCHIVE;
        if (!send_package(unpacking, file, name, &nature))
            unpack(unpacking, file, nature, place);
    }
    strings_free(&all);
}
