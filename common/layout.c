#include "common/layout.h"

#include <libgen.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

#include "common/memory.h"

/* Once an upgrade has replaced the program, its link leads nowhere, but still names the right folder. */
static char *installed_path(const char *folder, const char *name)
{
    char program[PATH_MAX] = "";
    bool known = readlink("/proc/self/exe", program, sizeof program - 1) > 0;
    char *above = dirname(dirname(program));

    if (strcmp(basename(above), "libexec") == 0)
        above = dirname(above);
    return xasprintf("%s/%s/%s", known ? above : "/usr", folder, name);
}

char *layout_program(const char *name)
{
    return installed_path("libexec/detonator", name);
}

char *layout_data(const char *name)
{
    return installed_path("share/detonator", name);
}

char *layout_command(void)
{
    return installed_path("bin", "detonator");
}
