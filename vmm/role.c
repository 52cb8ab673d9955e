#include "vmm/role.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/jail/jail.h"

#define FIRST_TEXT 5

static const char *const starts[] = {"restore", "boot", "live", "checkpoint"};

void machine_list_arguments(const struct machine_arguments *arguments, struct strings *words)
{
    strings_add(words, "%s", starts[arguments->start]);
    strings_add(words, "%zu", arguments->shape.memory_mib);
    strings_add(words, "%s", arguments->real_time ? "real-time" : "skip");
    strings_add(words, "%u", arguments->shape.cpus);
    for (size_t i = 0; i < MACHINE_TEXTS; i++)
        strings_add(words, "%s", arguments->shape.texts[i]);
}

bool machine_parse_arguments(int argc, char **argv, struct machine_arguments *arguments, struct error *error)
{
    struct machine_shape *shape = &arguments->shape;

    if (argc != FIRST_TEXT + MACHINE_TEXTS)
        return error_set(error, "this program is started by detonator, not by hand");
    *arguments = (struct machine_arguments){.real_time = strcmp(argv[3], "real-time") == 0};
    for (size_t i = 0; i < COUNT_OF(starts); i++)
        if (strcmp(argv[1], starts[i]) == 0)
            arguments->start = i;
    shape->memory_mib = strtoul(argv[2], NULL, 10);
    shape->cpus = (unsigned)strtoul(argv[4], NULL, 10);
    for (size_t i = 0; i < MACHINE_TEXTS; i++)
        snprintf(shape->texts[i], sizeof shape->texts[i], "%s", argv[FIRST_TEXT + i]);
    return (shape->memory_mib >= MACHINE_MIN_MIB && shape->memory_mib <= MACHINE_MAX_MIB && shape->cpus &&
            shape->cpus <= MACHINE_MAX_CPUS) ||
           error_set(error, "a guest has %d to %d MiB of memory, and up to %d processors", MACHINE_MIN_MIB,
                     MACHINE_MAX_MIB, MACHINE_MAX_CPUS);
}

bool machine_await_pages(const struct machine_arguments *arguments, struct error *error)
{
    if (arguments->start != MACHINE_RESTORE_CHECKPOINT)
        return true;

    struct message answer;

    jail_tell(MACHINE_MAPPED, NULL, 0);
    return (message_receive(ROLE_CONTROL_FD, &answer, false, 0) && answer.type == MACHINE_LOAD) ||
           error_set(error, "it was not given the checkpoint's memory");
}
