/* The kvm engine's state file, restored into a stand-in for KVM. `--seed=FILE` writes a sound one. */
#include <fcntl.h>

#include "common/text.h"
#include "tests/fuzz/fuzzing.h"
#include "tests/unit/driver.h"
#include "vmm/kvm/msr.h"

/* It reads as much as the kernel would, so ASan sees a count that is too large. */
int __wrap_ioctl(int fd, unsigned long request, void *argument)
{
    struct kvm_cpuid2 *cpuid = argument;
    struct kvm_msrs *msrs = argument;

    if (request == KVM_SET_CPUID2)
        require(cpuid->nent <= VM_MAX_CPUID_ENTRIES, "the CPUID table is within its array");
    if (request == KVM_GET_MSR_INDEX_LIST)
        ((struct kvm_msr_list *)argument)->nmsrs = 0;
    if (request != KVM_SET_MSRS)
        return request == KVM_GET_MSRS;
    for (uint32_t i = 0; i < msrs->nmsrs; i++)
        if (msrs->entries[i].index == 0)
            return (int)i;
    return (int)msrs->nmsrs;
}

static struct vm *make_vm(const struct board *model)
{
    struct vm *vm = xcalloc(1, sizeof *vm);

    board_init(&vm->board, model->wiring);
    vm->clocks.tsc_khz = 1;
    return vm;
}

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
    if (*argc < 2 || !text_starts_with((*argv)[1], "--seed="))
        return 0;

    struct board *model = make_board();
    struct vm *vm = make_vm(model);
    struct error error;

    for (unsigned device = 0; device < BOARD_VIRTIO_DEVICES; device++)
        start_queue(&vm->board, device, 0);
    _exit(!snapshot_save(vm, creat((*argv)[1] + strlen("--seed="), 0644), &error));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct board *model = make_board();
    struct vm *vm = make_vm(model);
    struct error error;

    if (snapshot_restore(vm, (struct cursor){data, size}, &error)) {
        lay_request(&vm->board, VIRTIO_BLK_T_IN, 1);
        for (unsigned device = 0; device < BOARD_VIRTIO_DEVICES; device++)
            for (unsigned queue = 0; queue < VIRTIO_MAX_QUEUES; queue++)
                write_memory(&vm->board, LAYOUT_PCI_WINDOW + device * PCI_BAR_BYTES + NOTIFY, 2, queue);
        write_port(&vm->board, PORT_SERIAL, 1, '\n');
        write_port(&vm->board, PORT_PCI_DATA, 4, 0);
        clocks_release(vm, &error);
    }
    free(vm);
    free_board(model);
    return 0;
}
