/* Intake: works out, in a jail, what a submitted file is and how to start it. */
#include <string.h>

#include "common/binary/type.h"
#include "common/io.h"
#include "common/jail/jail.h"
#include "common/limits.h"
#include "detonator/intake/launch.h"
#include "detonator/intake/recognition.h"
#include "detonator/intake/role.h"

#define SAMPLE_FD ROLE_FIRST_FD
#define MAX_TEXT_BYTES (LIMIT_PATH_BYTES - 1)

static void send_text(uint32_t type, const char *text)
{
    jail_tell(type, text, strnlen(text, MAX_TEXT_BYTES));
}

static void send_texts(uint32_t type, const struct strings *texts)
{
    for (size_t i = 0; i < texts->count; i++)
        send_text(type, texts->items[i]);
}

/* libmagic reads an ELF file's details only from a descriptor. The text lasts until the next call. */
static const char *ask(magic_t magic, int flags, const char *otherwise)
{
    magic_setflags(magic, flags);

    const char *answer = magic_descriptor(magic, SAMPLE_FD);

    return answer ? answer : otherwise;
}

static void send_mails(struct cursor file)
{
    for (size_t count = 1; file.left; count++) {
        struct cursor next =
            count < LIMIT_MBOX_MAILS ? recognise_next_mail(recognise_mail(file)) : cursor_first(file, 0);

        jail_tell(INTAKE_MAIL, &(struct intake_mail){file.left - next.left}, sizeof(struct intake_mail));
        file = next;
    }
}

int main(int argc, char **argv)
{
    struct error error;
    magic_t magic = type_load(&error);
    struct launch launch = {0};
    struct cursor file;

    if (!magic || !jail_close(ROLE_INTAKE, &error) || !map_file(SAMPLE_FD, &file, &error))
        return jail_fail(&error);
    send_text(INTAKE_TYPE, ask(magic, MAGIC_NONE, "data"));

    const char *mime_type = ask(magic, MAGIC_MIME_TYPE, "application/octet-stream");
    struct candidate candidate = {file, mime_type, "", "", .package = ""};

    if (argc == INTAKE_ARGUMENTS)
        candidate = (struct candidate){file,
                                       mime_type,
                                       argv[INTAKE_NAME],
                                       argv[INTAKE_EXPORT],
                                       strtoul(argv[INTAKE_GUESS], NULL, 10),
                                       argv[INTAKE_PACKAGE],
                                       (enum setting)strtoul(argv[INTAKE_SETTING], NULL, 10),
                                       *argv[INTAKE_HAS_COMMAND]};

    bool is_decided = *candidate.package || candidate.has_command;
    bool container = !is_decided && recognise_container(file, mime_type) != CONTAINER_NONE;

    if (argc < 2 && recognise_container(file, mime_type) == CONTAINER_MBOX)
        send_mails(file);
    if (!container)
        launch_plan(&candidate, &launch);
    if (!container && !is_decided && recognise_document(&candidate, &launch)) {
        container = true;
        launch_free(&launch);
        launch = (struct launch){0};
    }
    if (launch.obstacle)
        send_text(INTAKE_OBSTACLE, launch.obstacle);
    if (launch.command)
        jail_tell(INTAKE_COMMAND, launch.command, strlen(launch.command));
    if (launch.suffix)
        send_text(INTAKE_SUFFIX, launch.suffix);
    send_texts(INTAKE_ADAPTED, &launch.notes);
    send_texts(INTAKE_BEFORE, &launch.before);
    send_texts(INTAKE_AFTER, &launch.after);
    jail_tell(INTAKE_TRAITS,
              &(struct intake_traits){container, launch.needs_root, launch.needs_plain_name,
                                      launch.has_next_guess, launch.has_driver, launch.platform},
              sizeof(struct intake_traits));
    jail_tell_stream(INTAKE_CONTENT, launch.content.data, launch.content.length);
    jail_tell(MESSAGE_DONE, NULL, 0);
    launch_free(&launch);
    return EXIT_SUCCESS;
}
