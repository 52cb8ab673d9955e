#include "detonator/intake/archives/unpacking.h"

#include <stdio.h>
#include <string.h>

#include "common/clock.h"
#include "common/limits.h"
#include "common/parsing/pattern.h"
#include "detonator/intake/archives/container.h"
#include "detonator/intake/archives/inert.h"
#include "detonator/intake/archives/passwords.h"
#include "detonator/intake/recognition.h"
#include "detonator/intake/role.h"
#include "detonator/intake/scripts.h"

/* Where a container is. */
struct place {
    const char *name;
    uint32_t number, depth;
    const struct strings *passwords;
};

static void say(const struct unpacking *unpacking, uint32_t type, const struct place *place, const char *what)
{
    char *sentence = place->depth ? xasprintf("in %.200s, %s", place->name, what) : xstrdup(what);

    unpacking->listen(unpacking->context, type, sentence, strlen(sentence));
    free(sentence);
}

static struct unpacker_member judge_member(const struct candidate *candidate, enum container_kind kind)
{
    struct launch launch = {0};

    if (kind != CONTAINER_NONE)
        return (struct unpacker_member){.is_opened = true};
    launch_plan(candidate, &launch);

    struct unpacker_member facts = {.promise = launch.promise,
                                    .is_inert = !launch.promise && inert_is_known(candidate)};

    launch_free(&launch);
    return facts;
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
static void judge_text(const struct unpacking *unpacking, const struct place *place, struct cursor text)
{
    struct candidate candidate = {.file = text, .mime_type = "text/plain", .name = "text"};

    if (inert_has_active_markup(text) || pattern_is_in("\\\\objdata", text, NULL))
        say(unpacking, UNPACKER_UNREAD, place,
            "its text has scripts, forms or objects, which were not opened");
    else if (script_guess(&candidate).has_commands)
        say(unpacking, UNPACKER_UNREAD, place, "its text has commands, which were not run");
    else if (pattern_is_in("(?i)\\b(?:https?|ftp|file)://(?!www\\.w3\\.org/|schemas\\.microsoft\\.com/)",
                           text, NULL))
        say(unpacking, UNPACKER_UNREAD, place, "its text has links, which were not followed");
}

static struct container read_container(struct unpacking *unpacking, struct cursor file,
                                       enum container_kind kind, const struct place *place)
{
    struct container container = {.file = file,
                                  .name = place->name,
                                  .passwords = place->passwords->items,
                                  .spool = &unpacking->spool,
                                  .room_bytes = unpacking->room_bytes,
                                  .room_members = unpacking->room_members};

    container_read(&container, kind);
    if (unpacking->has_7zip && (container.reading == READ_DAMAGED || container.reading == READ_LOCKED) &&
        (cursor_starts_with(container.archive, "7z") || cursor_starts_with(container.archive, "PK")))
        container_read_with_7zip(&container, unpacking->guessing_ends);
    container_check_links(&container);
    unpacking->room_bytes = container.room_bytes;
    unpacking->room_members = container.room_members;
    return container;
}

static bool unpack(struct unpacking *unpacking, struct cursor file, enum container_kind kind,
                   struct place place);

/* Nobody put a comment or a Mac's metadata there to be looked at, so they are left out if they are inert. */
static bool take_member(struct unpacking *unpacking, const struct member *member, struct place around)
{
    struct cursor file = member->content;
    char *mime_type = type_describe(unpacking->magic, MAGIC_MIME_TYPE, file);
    enum container_kind kind = recognise_container(file, mime_type);
    struct unpacker_member facts = judge_member(
        &(struct candidate){
            .file = file, .mime_type = mime_type, .name = basename(member->path), .export = ""},
        kind);

    free(mime_type);
    facts.container = around.number;
    if (!facts.is_inert || !(member->is_leftover || inert_is_mac_metadata(file)))
        send_member(unpacking, member, facts);
    return !facts.is_opened ||
           unpack(unpacking, file, kind,
                  (struct place){member->path, unpacking->members_sent, around.depth + 1, around.passwords});
}

/* Returns false once the whole file is refused. */
static bool unpack(struct unpacking *unpacking, struct cursor file, enum container_kind kind,
                   struct place place)
{
    if (place.depth == LIMIT_NESTING) {
        say(unpacking, UNPACKER_REFUSED, &place, "the archives are nested too deeply");
        return false;
    }

    size_t start = unpacking->spool.start;
    struct container container = read_container(unpacking, file, kind, &place);
    struct strings passwords = {0};
    bool ok = container.reading != READ_REFUSED;

    if (container.reading != READ_WHOLE)
        say(unpacking, ok ? UNPACKER_UNEXAMINED : UNPACKER_REFUSED, &place, container.why.message);
    if (container.special_files)
        unpacking->listen(unpacking->context, UNPACKER_SPECIAL, NULL, 0);
    for (size_t i = 0; i < place.passwords->count; i++)
        strings_add(&passwords, "%s", place.passwords->items[i]);
    place.passwords = &passwords;
    if (ok && container.text.length) {
        judge_text(unpacking, &place, buffer_cursor(&container.text));
        passwords_add_words(&passwords, buffer_cursor(&container.text));
    }
    send_links(unpacking, &container, place.number);
    for (size_t i = 0; ok && i < container.count; i++)
        ok = take_member(unpacking, &container.members[i], place);
    strings_free(&passwords);
    container_free(&container);
    spool_rewind(&unpacking->spool, start);
    return ok;
}

void unpack_all(struct unpacking *unpacking, struct cursor file, const char *name,
                const struct strings *passwords)
{
    char *mime_type = type_describe(unpacking->magic, MAGIC_MIME_TYPE, file);
    struct strings all = {0};

    for (size_t i = 0; i < passwords->count; i++)
        strings_add(&all, "%s", passwords->items[i]);
    passwords_add_customary(&all);
    unpacking->room_bytes = LIMIT_UNPACKED_BYTES;
    unpacking->room_members = LIMIT_MEMBERS;
    unpacking->members_sent = 0;
    unpacking->guessing_ends = clock_steady() + LIMIT_GUESSING_SECONDS * SECOND;
    unpack(unpacking, file, recognise_container(file, mime_type), (struct place){name, 0, 0, &all});
    strings_free(&all);
    free(mime_type);
}
