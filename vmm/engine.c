#include "vmm/engine.h"

#include <string.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "common/io.h"
#include "common/layout.h"
#include "common/limits.h"
#include "vmm/host.h"

static bool kvm_usable(struct error *error)
{
    int fd = host_open_kvm(error);

    return fd >= 0 && close(fd) == 0;
}

static bool emulator_usable(struct error *error)
{
    return access(ROLE_QEMU, X_OK) == 0 || error_system(error, "cannot run " ROLE_QEMU);
}

static const struct engine engines[] = {
    {"kvm", ROLE_MACHINE_KVM, ROLE_MACHINE_KVM_BOOT, kvm_usable,
     "turn on virtualisation in the firmware or the hypervisor, then: sudo adduser $USER kvm", NULL},
    {"emulated", ROLE_MACHINE_EMULATED, ROLE_MACHINE_EMULATED, emulator_usable,
     "sudo apt-get install qemu-system-x86", ROLE_QEMU},
};

const struct engine *engine_at(size_t index)
{
    return index < COUNT_OF(engines) ? &engines[index] : NULL;
}

const struct engine *engine_choose(const char *name, struct error *error)
{
    bool any = strcmp(name, "auto") == 0;

    error_refuse(error, "there is no engine \"%s\"; choose auto, kvm or emulated", name);
    for (size_t i = 0; i < COUNT_OF(engines); i++) {
        if (!any && strcmp(name, engines[i].name) != 0)
            continue;
        if (engines[i].usable(error))
            return &engines[i];
        error_prefix(error, "the %s engine cannot run here", engines[i].name);
        error->code = !any ? ERROR_REFUSED : ERROR_FAILED;
    }
    return NULL;
}

/* The program holds the machine's description and the format of its state. */
bool engine_identify(const struct engine *engine, struct digest *identity, struct error *error)
{
    char *program = layout_program(role_describe(engine->role)->program), *cpu = host_describe_cpu();
    struct stat other = {0};
    struct utsname kernel = {0};
    bool ok = digest_of_program(program, identity, error);

    if (engine->depends_on)
        stat(engine->depends_on, &other);
    else
        uname(&kernel);
    if (ok) {
        char *all = xasprintf("%s %s %s %ld %ld", identity->hex, cpu, kernel.release, other.st_size,
                              other.st_mtim.tv_sec);

        *identity = digest_of_text(all);
        free(all);
    }
    free(cpu);
    free(program);
    return ok;
}

struct role *engine_start(const struct engine *engine, struct machine_arguments arguments,
                          const struct machine_files *files, struct error *error)
{
    const int fds[] = {files->memory, files->state,   files->disk,   files->scratch,
                       files->tap,    files->channel, files->kernel, files->initramfs};
    char *size = xasprintf("%zu", arguments.memory_mib);
    struct role *machine = role_spawn_with_memory(
        arguments.boot ? engine->booting_role : engine->role, arguments.memory_mib * MIB,
        (char *[]){arguments.boot ? "boot" : "restore", size, arguments.real_time ? "real-time" : "skip",
                   NULL},
        fds, (arguments.boot ? MACHINE_FD_END : MACHINE_FD_KERNEL) - ROLE_FIRST_FD, error);

    free(size);
    return machine;
}
