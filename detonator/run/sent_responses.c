#include "detonator/run/sent_responses.h"

#include <arpa/inet.h>
#include <fcntl.h>
#include <string.h>

#include "capture/internet/script/role.h"
#include "common/jail/spawn.h"
#include "common/limits.h"

static bool pack(struct buffer *packed, const char *name, const char *path, struct error *error)
{
    struct buffer contents = {0};
    bool ok = read_file(AT_FDCWD, path, LIMIT_SENT_RESPONSES_BYTES, &contents, error);

    buffer_add(packed, name, strlen(name) + 1);
    buffer_add(packed, &(uint32_t){htonl((uint32_t)contents.length)}, sizeof(uint32_t));
    buffer_add(packed, buffer_text(&contents), contents.length);
    buffer_free(&contents);
    return ok;
}

static bool take_answer(const struct role *role, struct buffer *answer, struct responses *responses,
                        struct error *error)
{
    size_t length = strlen(buffer_text(answer));
    json_object *object = length < answer->length ? json_parse_object(answer->data, length) : NULL;
    bool ok = json_member(object, "refusal") ? error_refuse(error, "%s", json_text(object, "refusal"))
                                             : json_member(object, "rules") || role_misbehaved(role, error);

    if (ok) {
        responses->rules = json_object_get(json_member(object, "rules"));
        buffer_add(&responses->bodies, answer->data + length + 1, answer->length - length - 1);
    }
    json_object_put(object);
    return ok;
}

bool sent_responses_read(const struct strings *names, const struct strings *paths,
                         struct responses *responses, struct error *error)
{
    struct buffer packed = {0}, answer = {0};
    bool ok = true;

    for (size_t i = 0; ok && i < names->count; i++)
        ok = pack(&packed, names->items[i], paths->items[i], error);

    int fd = ok ? memory_file(packed.data, packed.length, error) : -1;
    struct role *role = fd >= 0 ? role_spawn(ROLE_RESPONSES, NULL, &fd, 1, error) : NULL;

    ok = role &&
         role_collect(role, RESPONSES_ANSWER, 2 * LIMIT_SENT_RESPONSES_BYTES, LIMIT_ROLE_SECONDS, &answer,
                      error) &&
         take_answer(role, &answer, responses, error);
    role_end(role);
    close_fd(&fd);
    buffer_free(&answer);
    buffer_free(&packed);
    return ok;
}
