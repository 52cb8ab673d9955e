#include "common/layout.h"

#include <libgen.h>
#include <stdlib.h>

#include "common/memory.h"

static char *installed_path(const char *folder, const char *name)
{
    char *program = realpath("/proc/self/exe", NULL);
    char *path = xasprintf("%s/%s/detonator/%s", program ? dirname(dirname(program)) : "/usr", folder, name);

    free(program);
    return path;
}

char *layout_program(const char *name)
{
    return installed_path("libexec", name);
}

char *layout_data(const char *name)
{
    return installed_path("share", name);
}
