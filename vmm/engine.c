#include "vmm/engine.h"

#include <fcntl.h>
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
     "turn on virtualisation in the firmware or the hypervisor, then: sudo adduser $USER kvm", NULL,
     16 * MIB},
    {"emulated", ROLE_MACHINE_EMULATED, ROLE_MACHINE_EMULATED, emulator_usable,
     "sudo apt-get install qemu-system-x86", ROLE_QEMU, 384 * MIB},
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

struct role *engine_start(const struct engine *engine, const struct machine_arguments *arguments, size_t cap,
                          const struct machine_files *files, struct error *error)
{
    const int fds[] = {files->memory, files->state,   files->disk,   files->scratch,
                       files->tap,    files->channel, files->kernel, files->initramfs};
    size_t bytes = arguments->shape.memory_mib * MIB;
    struct strings words = {0};

    machine_list_arguments(arguments, &words);

    struct role *machine = role_spawn_with_memory(
        arguments->start == MACHINE_RESTORE ? engine->role : engine->saving_role,
        (struct more_memory){bytes, cap && cap < bytes ? cap : bytes}, words.items, fds,
        (arguments->start == MACHINE_BOOT ? MACHINE_FD_END : MACHINE_FD_KERNEL) - ROLE_FIRST_FD, error);

    strings_free(&words);
    return machine;
}

pid_t engine_find_process(const struct engine *engine, const struct role *machine)
{
    pid_t pid = role_pid(machine);
    char *path = xasprintf("/proc/%d/task/%d/children", pid, pid);
    struct buffer children = {0};

    if (engine->depends_on) {
        read_file(AT_FDCWD, path, KIB, &children, &(struct error){0});
        pid = (pid_t)strtol(buffer_text(&children), NULL, 10);
    }
    buffer_free(&children);
    free(path);
    return pid;
}
