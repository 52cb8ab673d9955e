#include "detonator/run/supplies.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "common/io.h"
#include "common/text.h"

bool supplies_hear(struct package_facts *facts, const struct message *message)
{
    if (message->type == UNPACKER_PACKAGE)
        return snprintf(facts->kind, sizeof facts->kind, "%s", message->data) < (int)sizeof facts->kind;
    if (message->type == UNPACKER_NEED && facts->needs.count < LIMIT_SUPPLIES * LIMIT_SUPPLIES)
        strings_add(&facts->needs, "%.*s", LIMIT_LABEL_BYTES, message->data);
    return message->type == UNPACKER_NEED;
}

static bool hear_unpacker(void *facts, const struct message *message, struct error *error)
{
    (void)error;
    return supplies_hear(facts, message);
}

bool supplies_identify(const struct submission *submission, const struct submitted_file *file,
                       struct package_facts *facts, struct error *error)
{
    return examination_consult(submission->home, ROLE_UNPACKER,
                               (char *[]){file->name, "", "", UNPACK_IDENTIFY, NULL}, file->content,
                               hear_unpacker, facts, error);
}

static int plain(char letter)
{
    return letter && strchr("/_.", letter) ? '-' : tolower((unsigned char)letter);
}

/* Each packer writes NAME-VERSION, in its own spelling of the name. */
static bool is_file_of(const char *file, const char *name, const char *kind)
{
    for (name += *name == '@'; *name && plain(*name) == plain(*file); name++)
        file++;
    return !*name && ((*file == '-' && isdigit((unsigned char)file[1])) || text_is(file, ".jar")) &&
           text_fits_any(file, text_is(kind, "npm")   ? "*.tgz"
                               : text_is(kind, "gem") ? "*.gem"
                               : text_is(kind, "jar") ? "*.jar"
                                                      : "*.whl *.tar.gz");
}

static bool take_supply(struct submission *submission, const char *path, size_t *room,
                        struct examination *examination, struct package_facts *facts, struct error *error)
{
    examination->supplies =
        array_grow(examination->supplies, examination->supply_count, sizeof *examination->supplies);

    struct submitted_file *supply = &examination->supplies[examination->supply_count++];

    return (examination->supply_count <= LIMIT_SUPPLIES ||
            error_refuse(error, "it needs more than %d files from --dependencies", LIMIT_SUPPLIES)) &&
           submission_read_file(submission, path, NULL, supply, room, error) &&
           supplies_identify(submission, supply, facts, error);
}

bool supplies_gather(struct submission *submission, const struct submitted_file *file, const char *folder,
                     struct examination *examination, struct error *error)
{
    struct package_facts facts = {0};
    struct strings paths = {0};
    size_t room = LIMIT_SUPPLIES_BYTES;
    bool ok = list_files(folder, &paths, error) && supplies_identify(submission, file, &facts, error);
    char *kind = xstrdup(facts.kind);

    for (size_t i = 0; ok && i < facts.needs.count; i++) {
        for (char **path = paths.items; ok && path && *path; path++) {
            if (!is_file_of(basename(*path), facts.needs.items[i], kind))
                continue;
            ok = take_supply(submission, *path, &room, examination, &facts, error);
            **path = '\0';
        }
    }
    free(kind);
    strings_free(&paths);
    strings_free(&facts.needs);
    return ok;
}
