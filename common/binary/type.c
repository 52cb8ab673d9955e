#include "common/binary/type.h"

#include <string.h>

#include "common/binary/elf.h"

#define TYPED_BYTES 65536 /* its patterns for text are slow, and there may be thousands of files */
#define SHARED "shared object"

magic_t type_load(struct error *error)
{
    magic_t magic = magic_open(MAGIC_NONE);

    if (magic && magic_load(magic, NULL) == 0)
        return magic;
    magic_close(magic);
    error_set(error, "libmagic cannot load its database");
    return NULL;
}

/* Without a descriptor, libmagic takes every position-independent program for a library. */
char *type_describe(magic_t magic, int flags, struct cursor file)
{
    magic_setflags(magic, flags);

    const char *type = magic_buffer(magic, file.data, file.left < TYPED_BYTES ? file.left : TYPED_BYTES),
               *shared = type ? strstr(type, SHARED) : NULL;
    struct elf_facts elf = {0};
    bool program = shared && elf_examine(file, &elf) && !elf.shared_object;

    elf_facts_free(&elf);
    if (program)
        return xasprintf("%.*spie executable%s", (int)(shared - type), type, shared + strlen(SHARED));
    return xstrdup(type ? type : "data");
}
