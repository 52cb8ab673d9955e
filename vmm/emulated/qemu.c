#include "vmm/emulated/qemu.h"

#include <errno.h>
#include <fcntl.h>
#include <seccomp.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "common/io.h"
#include "common/jail/filter.h"
#include "common/jail/jail.h"
#include "vmm/machine.h"

#define KERNEL_PATH "/kernel"
#define INITRAMFS_PATH "/initramfs"
#define MODERN ",disable-legacy=on,ioeventfd=off,indirect_desc=off,event_idx=off"

/* QEMU maps RAM without reserving it only after it has read that the kernel allows that. */
bool qemu_close_jail(const struct machine_arguments *arguments, struct error *error)
{
    struct root_file files[] = {{"/proc/sys/vm/overcommit_memory", memory_file("0\n", 2, error)},
                                {arguments->start == MACHINE_BOOT ? KERNEL_PATH : NULL, MACHINE_FD_KERNEL},
                                {INITRAMFS_PATH, MACHINE_FD_INITRAMFS},
                                {0}};

    return files->fd >= 0 && jail_enter(ROLE_MACHINE_EMULATED, files, error) &&
           filter_apply(role_describe(ROLE_MACHINE_EMULATED), error);
}

static void add_words(struct strings *command, const char *words)
{
    for (size_t length; *words; words += length + (words[length] == ' ')) {
        length = strcspn(words, " ");
        strings_add(command, "%.*s", (int)length, words);
    }
}

/* QEMU 7.2 faults on a user-mode IRET when SMAP is on. The log of resets is what tells of a triple fault. */
static void describe_board(struct strings *command, const struct machine_arguments *arguments)
{
    const struct machine_shape *shape = &arguments->shape;
    const char(*texts)[MACHINE_TEXT_BYTES] = shape->texts;

    add_words(command, ROLE_QEMU " -nodefaults -no-user-config -display none -S -d cpu_reset "
                                 "-action reboot=shutdown,shutdown=pause -accel tcg,tb-size=256 "
                                 "-object main-loop,id=loop,thread-pool-max=4");
    /* The guest's clock counts instructions, at 2 ns each, and that is what lets QEMU skip a halt. */
    add_words(command, arguments->real_time ? "-rtc clock=vm -icount shift=1,sleep=on"
                                            : "-rtc clock=vm -icount shift=1,sleep=off");
    /* In newer versions the HPET ticks on after Linux has turned it off, and each tick ends a skip. */
    strings_add(command, "-machine");
    strings_add(command,
                "pc,memory-backend=ram,vmport=off,i8042=off,smm=off,hpet=off,x-oem-id=" MACHINE_ACPI_OEM
                ",x-oem-table-id=" MACHINE_ACPI_TABLE);
    strings_add(command, "-cpu");
    strings_add(command, "max,-smap,-la57,-svm,tcg-cpuid=off,xlevel=0x80000008,model-id=%s",
                texts[MACHINE_AMD_CPU]);
    strings_add(command, "-smp");
    strings_add(command, "1,sockets=1,cores=%u,threads=1,maxcpus=%u", shape->cpus, shape->cpus);
    strings_add(command, "-smbios");
    strings_add(command, "type=0,vendor=%s,version=%s,date=%s", texts[MACHINE_BIOS_VENDOR],
                texts[MACHINE_BIOS_VERSION], texts[MACHINE_BIOS_DATE]);
    strings_add(command, "-smbios");
    strings_add(command, "type=1,manufacturer=%s,product=%s,version=%s,serial=%s", texts[MACHINE_VENDOR],
                texts[MACHINE_PRODUCT], texts[MACHINE_PRODUCT_VERSION], texts[MACHINE_SERIAL]);
    strings_add(command, "-smbios");
    strings_add(command, "type=3,manufacturer=%s,version=%s", texts[MACHINE_VENDOR],
                texts[MACHINE_PRODUCT_VERSION]);
    strings_add(command, "-object");
    strings_add(command, "memory-backend-file,id=ram,mem-path=/memory,size=%zuM,reserve=off,share=%s",
                shape->memory_mib, arguments->start == MACHINE_BOOT ? "on" : "off");
    /* A checkpoint's state is the devices' alone, with neither a migration's head nor its tail. */
    if (arguments->start == MACHINE_RESTORE_CHECKPOINT)
        add_words(command, "-global migration.send-configuration=off -machine suppress-vmdesc=on");
    if (arguments->start == MACHINE_BOOT) {
        add_words(command, "-kernel " KERNEL_PATH " -initrd " INITRAMFS_PATH " -append");
        strings_add(command, MACHINE_COMMAND_LINE);
    } else {
        /* The saved machine has the ROM that started its kernel, so this one needs a place for it. */
        add_words(command, "-incoming defer -option-rom pvh.bin");
    }
}

static void describe_devices(struct strings *command, const struct machine_shape *shape, int monitor,
                             int serial)
{
    struct buffer words = {0};

    buffer_printf(&words, "-chardev socket,id=qmp,fd=%d -mon chardev=qmp,mode=control ", monitor);
    buffer_printf(&words, "-chardev socket,id=serial,fd=%d -serial chardev:serial ", serial);
    buffer_printf(&words,
                  "-netdev tap,id=net,fd=%d -device virtio-net-pci,addr=%d,netdev=net,romfile=" MODERN,
                  MACHINE_FD_TAP, MACHINE_SLOT_NET);
    buffer_printf(&words, ",ctrl_vq=off,ctrl_rx=off,ctrl_vlan=off,ctrl_mac_addr=off,guest_announce=off");
    buffer_printf(&words, ",ctrl_rx_extra=off,ctrl_guest_offloads=off,mac=%s ", shape->texts[MACHINE_MAC]);
    buffer_printf(&words, "-add-fd fd=%d,set=1 ", MACHINE_FD_DISK);
    buffer_printf(
        &words,
        "-blockdev file,node-name=disk,filename=/dev/fdset/1,read-only=on,locking=off,drop-cache=off ");
    buffer_printf(&words, "-device virtio-blk-pci,addr=%d,drive=disk,serial=%s" MODERN " ", MACHINE_SLOT_DISK,
                  shape->texts[MACHINE_DISK_SERIAL]);
    buffer_printf(&words, "-add-fd fd=%d,set=2 ", MACHINE_FD_SCRATCH);
    buffer_printf(&words, "-blockdev file,node-name=scratch,filename=/dev/fdset/2,locking=off,drop-cache=off,"
                          "cache.no-flush=on ");
    buffer_printf(&words,
                  "-device virtio-blk-pci,addr=%d,drive=scratch,serial=%s" MODERN
                  ",werror=enospc,discard=off,write-zeroes=off ",
                  MACHINE_SLOT_SCRATCH, shape->texts[MACHINE_SCRATCH_SERIAL]);
    buffer_printf(&words, "-device virtio-serial-pci,addr=%d,max_ports=%d" MODERN " ", MACHINE_SLOT_CHANNEL,
                  MACHINE_CHANNEL_PORT + 1);
    buffer_printf(&words, "-chardev socket,id=channel,fd=%d -device virtserialport,nr=%d,chardev=channel ",
                  MACHINE_FD_CHANNEL, MACHINE_CHANNEL_PORT);
    buffer_printf(&words, "-device virtio-rng-pci,addr=%d" MODERN, MACHINE_SLOT_ENTROPY);
    add_words(command, buffer_text(&words));
    buffer_free(&words);
}

/*
 * QEMU opens its memory file by name and for writing, even to map it privately, which would let it poison
 * the snapshot. It opens nothing else that way. So that call is made to return 0 without running, and
 * descriptor 0 is the memory file as the supervisor opened it.
 */
static bool redirect_memory_file(void)
{
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);

    return filter && seccomp_attr_set(filter, SCMP_FLTATR_CTL_NNP, false) == 0 &&
           dup2(MACHINE_FD_MEMORY, STDIN_FILENO) == STDIN_FILENO &&
           seccomp_rule_add(filter, SCMP_ACT_ERRNO(0), SCMP_SYS(openat), 1,
                            SCMP_A2_32(SCMP_CMP_EQ, O_RDWR)) == 0 &&
           seccomp_load(filter) == 0;
}

static _Noreturn void become_qemu(const struct machine_arguments *arguments, int monitor, int serial, int log)
{
    struct strings command = {0};
    struct error error;

    describe_board(&command, arguments);
    describe_devices(&command, &arguments->shape, dup(monitor), dup(serial));
    close(ROLE_CONTROL_FD);
    close(MACHINE_FD_STATE);
    if (dup2(log, STDERR_FILENO) >= 0 && redirect_memory_file() && filter_forbid_processes(&error))
        execve(ROLE_QEMU, command.items, (char *[]){"MALLOC_ARENA_MAX=2", NULL});
    dprintf(STDERR_FILENO, "cannot start " ROLE_QEMU ": %s\n", strerror(errno));
    _exit(127);
}

bool qemu_start(struct qemu *qemu, const struct machine_arguments *arguments, struct error *error)
{
    int *ours[] = {&qemu->monitor, &qemu->serial, &qemu->log}, theirs[COUNT_OF(ours)];

    for (size_t i = 0; i < COUNT_OF(ours); i++) {
        int pair[2];

        if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, pair) < 0)
            return error_system(error, "cannot make a socket for QEMU");
        *ours[i] = pair[0];
        theirs[i] = pair[1];
    }
    qemu->pid = fork();
    if (qemu->pid == 0)
        become_qemu(arguments, theirs[0], theirs[1], theirs[2]);
    for (size_t i = 0; i < COUNT_OF(theirs); i++)
        close(theirs[i]);
    return (qemu->pid > 0 || error_system(error, "cannot start QEMU")) && filter_forbid_processes(error);
}
