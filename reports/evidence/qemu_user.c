#include "reports/evidence/qemu_user.h"

#include <string.h>

#define EMULATOR_START "/usr/bin/qemu-"
#define EMULATOR_END "-static" /* in Debian 12 */
#define EMULATOR_NAMES "*" EMULATOR_END " aarch64* arm* m68k mips* ppc* riscv* sh4* sparc*"
#define LOADER_FOLDERS "/etc/qemu-binfmt/* /usr/gnemul/*"

/* The kernel puts the emulator and the program's path before the program's own arguments. */
#define ADDED_ARGUMENTS 2

/* The emulator reads each of these once as it starts. Any later reading is the program's. */
#define STARTING_READS                                                                                       \
    "/proc/sys/vm/* /proc/*/maps /sys/kernel/mm/* /sys/devices/system/cpu/* /usr/*/gconv/* /etc/localtime"

struct emulated {
    bool is_fork;
    GHashTable *reads;
};

static bool is_emulator(const char *path)
{
    return text_starts_with(path, EMULATOR_START) &&
           text_fits_any(path + strlen(EMULATOR_START), EMULATOR_NAMES);
}

static void take_exec(struct qemu_user *qemu, struct event *exec)
{
    const char *name = exec->exe + strlen(EMULATOR_START), *given = list_text(exec->argv, 1);

    exec->emulator = arena_escape(
        qemu->arena, name, strlen(name) - (text_ends_with(name, EMULATOR_END) ? strlen(EMULATOR_END) : 0));
    exec->exe = qemu->opened && qemu->opener == exec->replaced ? qemu->opened : given;
    exec->flags &= ~(FLAG_SCRIPT | FLAG_MEMFD | FLAG_DELETED);
    exec->flags |=
        (text_is(exec->invoked, given) ? 0 : FLAG_SCRIPT) | (strstr(exec->exe, "memfd:") ? FLAG_MEMFD : 0);
    g_ptr_array_remove_range(exec->argv, 0, ADDED_ARGUMENTS);
    by_number_set(qemu->arena, &qemu->instances, exec->instance, NEW(qemu->arena, struct emulated, 0));
}

/* The emulator's translations are code in writable memory. The program's own code is only data to it. */
static bool is_emulators_own(struct qemu_user *qemu, struct emulated *emulated, const struct event *event)
{
    if (event->kind == KIND_CODE)
        return true;
    if ((event->kind != KIND_OPEN && event->kind != KIND_FIND) || event->flags & FLAG_WRITE)
        return false;
    return text_fits_any(event->path, LOADER_FOLDERS) || is_emulator(event->path) ||
           (!emulated->is_fork && text_fits_any(event->path, STARTING_READS) &&
            !map_tally(qemu->arena, &emulated->reads, event->path));
}

bool qemu_user_translate(struct qemu_user *qemu, struct event *event)
{
    struct emulated *emulated = by_number_get(qemu->instances, event->instance);

    if (event->flags & FLAG_EXECUTE && is_emulator(event->path))
        return false;
    if (event->flags & FLAG_EXECUTE) {
        qemu->opened = event->path;
        qemu->opener = event->instance;
    } else if (event->kind == KIND_EXEC && event->flags & FLAG_SCRIPT && is_emulator(event->exe) &&
               list_count(event->argv) > ADDED_ARGUMENTS) {
        take_exec(qemu, event);
    } else if (event->kind == KIND_FORK && by_number_get(qemu->instances, event->parent)) {
        by_number_set(qemu->arena, &qemu->instances, event->instance,
                      NEW(qemu->arena, struct emulated, .is_fork = true));
    } else if (emulated) {
        return !is_emulators_own(qemu, emulated, event);
    }
    return true;
}
