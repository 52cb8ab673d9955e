/* The unpacker: opens a container, and those inside it, in a jail. */
#include <locale.h>
#include <unistd.h>

#include "common/io.h"
#include "common/jail/jail.h"
#include "detonator/intake/archives/unpacking.h"
#include "detonator/intake/documents/formats.h"
#include "detonator/intake/role.h"

/* Once the spool has failed, members read as empty, so nothing more is told of them. */
static void tell(void *spool, uint32_t type, const void *bytes, size_t length)
{
    struct error error;

    if (!spool_check(spool, &error))
        _exit(jail_fail(&error));
    type == UNPACKER_CONTENT || type == UNPACKER_FACTS ? jail_tell_stream(type, bytes, length)
                                                       : jail_tell(type, bytes, length);
}

int main(int argc, char **argv)
{
    struct unpacking unpacking = {
        .listen = tell, .context = &unpacking.spool, .has_7zip = true, .spool.fd = ROLE_FIRST_FD + 1};
    struct strings passwords = {0};
    struct error error;
    struct cursor file;

    setlocale(LC_CTYPE, "C.UTF-8");
    documents_prepare();
    unpacking.magic = type_load(&error);
    if (!unpacking.magic || !jail_close(ROLE_UNPACKER, &error) || !map_file(ROLE_FIRST_FD, &file, &error))
        return jail_fail(&error);
    unpacking.how = argc > 2 ? argv[2] : NULL;
    unpacking.hints = argc > 3 ? argv[3] : NULL;
    unpacking.mode = argc > 4 ? argv[4] : NULL;
    for (int i = 5; i < argc; i++)
        strings_add(&passwords, "%s", argv[i]);
    unpack_all(&unpacking, file, argc > 1 ? argv[1] : "", &passwords);
    tell(&unpacking.spool, MESSAGE_DONE, NULL, 0);
    return EXIT_SUCCESS;
}
