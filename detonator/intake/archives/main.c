/* The unpacker: opens a container, and those inside it, in a jail. */
#include <locale.h>
#include <stdio.h>
#include <string.h>

#include "common/binary/type.h"
#include "common/io.h"
#include "common/jail/jail.h"
#include "common/limits.h"
#include "common/mime.h"
#include "common/text.h"
#include "detonator/intake/archives/container.h"
#include "detonator/intake/launch.h"
#include "detonator/intake/role.h"

struct unpacking {
    magic_t magic;
    struct strings passwords;
    size_t room_bytes, room_members;
    uint32_t members_sent;
};

/* Where a container is. */
struct place {
    const char *name;
    uint32_t number, depth;
};

static void say(uint32_t type, const struct place *place, const char *what)
{
    char *sentence = place->depth ? xasprintf("in %.200s, %s", place->name, what) : xstrdup(what);

    jail_tell(type, sentence, strlen(sentence));
    free(sentence);
}

/* libmagic cannot tell a shell script with no #! line from prose, so its name has to. */
static enum promise promise_of(struct cursor file, const char *mime_type, const char *path)
{
    struct launch launch = {0};

    launch_plan(&(struct candidate){file, mime_type, basename(path), ""}, &launch);

    enum promise promise = launch.promise;

    if (launch.before.count && !promise &&
        (text_ends_with(path, ".sh") || text_ends_with(path, ".py") || text_ends_with(path, ".pl")))
        promise = PROMISE_PROGRAM;
    launch_free(&launch);
    return promise;
}

static void send_member(struct unpacking *unpacking, const struct member *member, const char *mime_type,
                        uint32_t container)
{
    struct cursor file = {member->content.data, member->content.length};
    struct unpacker_member head = {container, promise_of(file, mime_type, member->path), ""};
    struct buffer message = {0};
    char *type = type_describe(unpacking->magic, MAGIC_NONE, file);

    snprintf(head.type, sizeof head.type, "%s", type);
    buffer_add(&message, &head, sizeof head);
    buffer_add_text(&message, member->path);
    jail_tell_stream(UNPACKER_CONTENT, file.data, file.left);
    jail_tell(UNPACKER_MEMBER, message.data, message.length);
    unpacking->members_sent++;
    buffer_free(&message);
    free(type);
}

static struct container read_container(const struct unpacking *unpacking, struct cursor file,
                                       const char *mime_type, const char *name)
{
    struct container first = {.file = file,
                              .name = name,
                              .passwords = unpacking->passwords.items,
                              .room_bytes = unpacking->room_bytes,
                              .room_members = unpacking->room_members};
    struct container second = first;

    launch_is_mail(file, mime_type) ? container_read_mail(&first) : container_read_archive(&first);
    if (first.reading == READ_WHOLE || first.reading == READ_REFUSED ||
        (memcmp(file.data, "7z", 2) != 0 && memcmp(file.data, "PK", 2) != 0))
        return first;
    container_read_with_7zip(&second);
    container_free(second.reading == READ_DAMAGED ? &second : &first);
    return second.reading == READ_DAMAGED ? first : second;
}

/* Returns false once the whole file is refused. */
static bool unpack(struct unpacking *unpacking, struct cursor file, const char *mime_type, struct place place)
{
    if (place.depth == LIMIT_NESTING) {
        say(UNPACKER_REFUSED, &place, "the archives are nested too deeply");
        return false;
    }

    struct container container = read_container(unpacking, file, mime_type, place.name);
    bool ok = container.reading != READ_REFUSED;

    unpacking->room_bytes = container.room_bytes;
    unpacking->room_members = container.room_members;
    if (container.reading != READ_WHOLE)
        say(ok ? UNPACKER_UNEXAMINED : UNPACKER_REFUSED, &place, container.why.message);
    if (container.special_files)
        jail_tell(UNPACKER_SPECIAL, NULL, 0);
    for (size_t i = 0; ok && i < container.count; i++) {
        const struct member *member = &container.members[i];
        struct cursor inner = {member->content.data, member->content.length};
        char *inner_type = type_describe(unpacking->magic, MAGIC_MIME_TYPE, inner);

        send_member(unpacking, member, inner_type, place.number);
        if (launch_is_container(inner, inner_type))
            ok = unpack(unpacking, inner, inner_type,
                        (struct place){member->path, unpacking->members_sent, place.depth + 1});
        free(inner_type);
    }
    container_free(&container);
    return ok;
}

int main(int argc, char **argv)
{
    static const char *const customary[] = {"infected", "malware",   "virus",
                                            "password", "dangerous", "infected!"};
    struct unpacking unpacking = {NULL, {0}, LIMIT_UNPACKED_BYTES, LIMIT_MEMBERS, 0};
    struct error error;
    struct cursor file;

    setlocale(LC_CTYPE, "C.UTF-8");
    mime_prepare();
    unpacking.magic = type_load(&error);
    if (!unpacking.magic || !jail_close(ROLE_UNPACKER, &error) || !map_file(ROLE_FIRST_FD, &file, &error))
        return jail_fail(&error);
    for (int i = 2; i < argc; i++)
        strings_add(&unpacking.passwords, "%s", argv[i]);
    for (size_t i = 0; i < COUNT_OF(customary); i++)
        strings_add(&unpacking.passwords, "%s", customary[i]);

    char *mime_type = type_describe(unpacking.magic, MAGIC_MIME_TYPE, file);

    unpack(&unpacking, file, mime_type, (struct place){argc > 1 ? argv[1] : "", 0, 0});
    jail_tell(MESSAGE_DONE, NULL, 0);
    free(mime_type);
    return EXIT_SUCCESS;
}
