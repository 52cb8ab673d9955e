#include "vmm/role.h"

#include <stdlib.h>
#include <string.h>

#include "vmm/machine.h"

bool machine_parse_arguments(int argc, char **argv, struct machine_arguments *arguments, struct error *error)
{
    if (argc != 4)
        return error_set(error, "this program is started by detonator, not by hand");
    arguments->boot = strcmp(argv[1], "boot") == 0;
    arguments->real_time = strcmp(argv[3], "real-time") == 0;
    arguments->memory_mib = strtoul(argv[2], NULL, 10);
    return (arguments->memory_mib >= MACHINE_MIN_MIB && arguments->memory_mib <= MACHINE_MAX_MIB) ||
           error_set(error, "a guest's memory must be %d to %d MiB", MACHINE_MIN_MIB, MACHINE_MAX_MIB);
}
