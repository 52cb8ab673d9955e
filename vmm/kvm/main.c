/*
 * The kvm engine. One thread runs the vCPU and the devices in turn. Whatever arrives from the host raises
 * SIGIO, which ends KVM_RUN, so there is no second thread and nothing to lock.
 */
#include <errno.h>
#include <fcntl.h>
#include <netinet/ether.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/io.h"
#include "common/jail/jail.h"
#include "common/limits.h"
#include "vmm/kvm/boot/boot.h"
#include "vmm/kvm/skipper.h"

struct machine {
    struct vm vm;
    struct skipper skipper;
    bool held;
    sigset_t wake;
    struct message command;
};

static void print(void *context, const uint8_t *bytes, size_t length)
{
    (void)context;
    jail_tell(MACHINE_CONSOLE, bytes, length);
}

static bool wake_on_input(int fd, int flags, struct error *error)
{
    return (fcntl(fd, F_SETOWN, getpid()) == 0 && fcntl(fd, F_SETFL, O_ASYNC | flags) == 0) ||
           error_system(error, "cannot watch a descriptor");
}

static bool map_memory(const struct machine_arguments *arguments, struct guest_memory *memory,
                       struct error *error)
{
    struct stat file;

    memory->size = arguments->shape.memory_mib * MIB;
    if (fstat(MACHINE_FD_MEMORY, &file) < 0 || (uint64_t)file.st_size != memory->size)
        return error_set(error, "the snapshot's memory has the wrong size");
    memory->base = mmap(NULL, memory->size, PROT_READ | PROT_WRITE,
                        (arguments->start == MACHINE_BOOT ? MAP_SHARED : MAP_PRIVATE) | MAP_NORESERVE,
                        MACHINE_FD_MEMORY, 0);
    return memory->base != MAP_FAILED || error_system(error, "cannot map the guest's memory");
}

static bool boot(struct vm *vm, const struct machine_shape *shape, struct error *error)
{
    struct cursor kernel = {0}, initramfs = {0};
    uint32_t entry;
    bool ok = map_file(MACHINE_FD_KERNEL, &kernel, error) &&
              map_file(MACHINE_FD_INITRAMFS, &initramfs, error) &&
              boot_load(&vm->board.wiring.memory, shape, kernel, initramfs, &entry, error) &&
              cpu_prepare_boot(vm, shape, entry, error) && clocks_hold(vm, error);

    unmap_file(initramfs);
    unmap_file(kernel);
    return ok;
}

static bool restore(struct vm *vm, struct error *error)
{
    struct cursor state;
    bool ok = map_file(MACHINE_FD_STATE, &state, error) && snapshot_restore(vm, state, error);

    unmap_file(state);
    return ok;
}

static bool prepare(struct machine *machine, const struct machine_arguments *arguments, struct error *error)
{
    struct wiring wiring = {.scratch = {.fd = MACHINE_FD_SCRATCH, .bytes = LIMIT_SCRATCH_BYTES},
                            .tap = MACHINE_FD_TAP,
                            .channel = MACHINE_FD_CHANNEL,
                            .print = print};
    struct stat disk;

    if (fstat(MACHINE_FD_DISK, &disk) < 0)
        return error_system(error, "cannot examine the disk");
    wiring.disk = (struct disk){.fd = MACHINE_FD_DISK, .bytes = (uint64_t)disk.st_size};
    memcpy(wiring.disk.serial, arguments->shape.texts[MACHINE_DISK_SERIAL], MACHINE_TEXT_BYTES);
    memcpy(wiring.scratch.serial, arguments->shape.texts[MACHINE_SCRATCH_SERIAL], MACHINE_TEXT_BYTES);
    ether_aton_r(arguments->shape.texts[MACHINE_MAC], (struct ether_addr *)wiring.mac);
    machine->held = true;
    sigemptyset(&machine->wake);
    sigaddset(&machine->wake, SIGIO);
    sigaddset(&machine->wake, SKIPPER_SIGNAL);
    sigprocmask(SIG_BLOCK, &machine->wake, NULL);
    return wake_on_input(ROLE_CONTROL_FD, 0, error) && wake_on_input(MACHINE_FD_CHANNEL, 0, error) &&
           wake_on_input(MACHINE_FD_TAP, O_NONBLOCK, error) && map_memory(arguments, &wiring.memory, error) &&
           vm_create(&machine->vm, wiring, 1ULL << (SIGIO - 1) | 1ULL << (SKIPPER_SIGNAL - 1), error) &&
           (arguments->real_time || skipper_start(&machine->skipper, error)) &&
           machine_await_pages(arguments, error) &&
           (arguments->start == MACHINE_BOOT ? boot(&machine->vm, &arguments->shape, error)
                                             : restore(&machine->vm, error));
}

static bool obey_while_held(struct machine *machine, struct error *error)
{
    switch (machine->command.type) {
    case MACHINE_RESUME:
        machine->held = false;
        return clocks_release(&machine->vm, error);
    case MACHINE_PROBE:
        jail_tell(MACHINE_ALIVE, NULL, 0);
        return true;
    case MACHINE_SAVE:
        if (!snapshot_save(&machine->vm, MACHINE_FD_STATE, error))
            return false;
        break;
    case MACHINE_CHECKPOINT:
        if (!snapshot_save(&machine->vm, machine->command.fd, error))
            return false;
        close_fd(&machine->command.fd);
        break;
    default:
        return error_set(error, "the command %u is not for a held guest", machine->command.type);
    }
    jail_tell(MESSAGE_DONE, NULL, 0);
    return true;
}

static bool obey_while_running(struct machine *machine, struct error *error)
{
    struct board *board = &machine->vm.board;

    serial_flush(&board->serial, &board->wiring);
    switch (machine->command.type) {
    case MACHINE_PROBE:
        jail_tell(MACHINE_ALIVE, NULL, 0);
        if (vm_has_halted(&machine->vm)) {
            board->down = true;
            board->cause = MACHINE_HALT;
        }
        return true;
    case MACHINE_HOLD:
        machine->held = true;
        if (!clocks_hold(&machine->vm, error))
            return false;
        jail_tell(MESSAGE_DONE, NULL, 0);
        return true;
    default:
        return error_set(error, "the command %u is not for a running guest", machine->command.type);
    }
}

/* Returns once the guest is to run and no command is waiting. */
static bool obey_commands(struct machine *machine, struct error *error)
{
    while (
        message_receive(ROLE_CONTROL_FD, &machine->command, machine->held, machine->held ? 0 : MSG_DONTWAIT))
        if (!(machine->held ? obey_while_held(machine, error) : obey_while_running(machine, error)))
            return false;
    return errno == EAGAIN || error_system(error, "cannot hear the supervisor");
}

/* The signal is taken before anything is read, so what arrives later raises it again. */
static bool run(struct machine *machine, struct error *error)
{
    struct board *board = &machine->vm.board;

    while (!board->down && !board->wiring.broken) {
        bool alarm =
            !machine->held && sigtimedwait(&machine->wake, NULL, &(struct timespec){0}) == SKIPPER_SIGNAL;

        if (!(alarm ? skipper_look(&machine->skipper, &machine->vm, error) : obey_commands(machine, error)))
            return false;
        if (!alarm)
            board_deliver(board);
        if (!vm_run(&machine->vm, error))
            return false;
    }
    serial_flush(&board->serial, &board->wiring);
    if (board->down)
        jail_tell(MACHINE_DOWN, &(uint32_t){board->cause}, sizeof(uint32_t));
    else
        jail_tell(MACHINE_FAULT, board->wiring.fault.message, strlen(board->wiring.fault.message));
    return true;
}

/* A restored guest's memory is a private mapping, so nothing is left that leads to the snapshot. */
static bool close_jail(struct machine *machine, enum machine_start start, struct error *error)
{
    close(MACHINE_FD_MEMORY);
    if (start == MACHINE_BOOT)
        close_range(MACHINE_FD_KERNEL, MACHINE_FD_INITRAMFS, 0);
    else
        close(MACHINE_FD_STATE);
    if (start == MACHINE_RESTORE)
        close_fd(&machine->vm.kvm);
    return jail_close(start == MACHINE_RESTORE ? ROLE_MACHINE_KVM : ROLE_MACHINE_KVM_BOOT, error);
}

int main(int argc, char **argv)
{
    static struct machine machine;
    struct machine_arguments arguments;
    struct error error;
    bool ok = machine_parse_arguments(argc, argv, &arguments, &error) &&
              prepare(&machine, &arguments, &error) && close_jail(&machine, arguments.start, &error) &&
              run(&machine, &error);

    return ok ? EXIT_SUCCESS : jail_fail(&error);
}
