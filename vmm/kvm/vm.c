#include "vmm/kvm/vm.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>

#include "common/memory.h"
#include "vmm/host.h"
#include "vmm/kvm/state/layout.h"

#define RFLAGS_INTERRUPTS (1U << 9)
#define MAX_RUN_RETRIES 1000

/* A guest may aim an interrupt at nothing, so neither of these can fail the machine. */
static void send_msi(void *context, uint64_t address, uint32_t data)
{
    struct kvm_msi msi = {
        .address_lo = (uint32_t)address, .address_hi = (uint32_t)(address >> 32), .data = data};

    ioctl(((struct vm *)context)->fd, KVM_SIGNAL_MSI, &msi);
}

static void pulse_irq(void *context, uint32_t line)
{
    const struct vm *vm = context;

    ioctl(vm->fd, KVM_IRQ_LINE, &(struct kvm_irq_level){.irq = line, .level = 1});
    ioctl(vm->fd, KVM_IRQ_LINE, &(struct kvm_irq_level){.irq = line, .level = 0});
}

static bool check_capabilities(const struct vm *vm, struct error *error)
{
    static const struct {
        int number;
        const char *name;
    } needed[] = {
        {KVM_CAP_SIGNAL_MSI, "MSI"},
        {KVM_CAP_TSC_DEADLINE_TIMER, "the TSC deadline timer"},
        {KVM_CAP_XCRS, "XSAVE"},
        {KVM_CAP_VCPU_ATTRIBUTES, "control of the TSC offset, which came with Linux 5.16"},
    };

    for (size_t i = 0; i < COUNT_OF(needed); i++)
        if (ioctl(vm->kvm, KVM_CHECK_EXTENSION, needed[i].number) <= 0)
            return error_set(error, "this KVM lacks %s", needed[i].name);
    return true;
}

/* Each must be set before the vCPU exists, and only some hosts offer it. */
static bool enable_protections(const struct vm *vm, struct error *error)
{
    static const struct kvm_enable_cap protections[] = {
        /* An instruction that never ends would keep a core of the host for ever. */
        {.cap = KVM_CAP_X86_NOTIFY_VMEXIT, .args = {KVM_X86_NOTIFY_VMEXIT_ENABLED}},
        /* An AMD guest has four performance counters, whatever CPUID says. */
        {.cap = KVM_CAP_PMU_CAPABILITY, .args = {KVM_PMU_CAP_DISABLE}},
    };

    for (size_t i = 0; i < COUNT_OF(protections); i++)
        if (ioctl(vm->fd, KVM_CHECK_EXTENSION, protections[i].cap) > 0 &&
            !VM_CALL(vm->fd, KVM_ENABLE_CAP, &protections[i], error))
            return false;
    return true;
}

static bool create_vcpu(struct vm *vm, uint64_t wake_signals, struct error *error)
{
    int size = ioctl(vm->kvm, KVM_GET_VCPU_MMAP_SIZE, 0);
    struct __attribute__((packed, aligned(4))) {
        uint32_t length;
        uint64_t blocked;
    } mask = {sizeof mask.blocked, ~wake_signals};

    vm->vcpu = ioctl(vm->fd, KVM_CREATE_VCPU, 0);
    if (vm->vcpu < 0 || size < 0)
        return error_system(error, "cannot create a vCPU");
    vm->run = mmap(NULL, (size_t)size, PROT_READ | PROT_WRITE, MAP_SHARED, vm->vcpu, 0);
    return (vm->run != MAP_FAILED || error_system(error, "cannot map the vCPU")) &&
           VM_CALL(vm->vcpu, KVM_SET_SIGNAL_MASK, &mask, error);
}

static bool add_memory(const struct vm *vm, const struct guest_memory *memory, struct error *error)
{
    uint64_t low = guest_memory_low_bytes(memory);
    const struct kvm_userspace_memory_region parts[] = {
        {0, 0, 0, low, (uintptr_t)memory->base},
        {1, 0, GUEST_MEMORY_HIGH, memory->size - low, (uintptr_t)memory->base + low}};

    return VM_CALL(vm->fd, KVM_SET_USER_MEMORY_REGION, &parts[0], error) &&
           (!parts[1].memory_size || VM_CALL(vm->fd, KVM_SET_USER_MEMORY_REGION, &parts[1], error));
}

bool vm_create(struct vm *vm, struct wiring wiring, uint64_t wake_signals, struct error *error)
{
    wiring.context = vm;
    wiring.send_msi = send_msi;
    wiring.pulse_irq = pulse_irq;
    board_init(&vm->board, wiring);

    vm->kvm = host_open_kvm(error);
    if (vm->kvm < 0 || !check_capabilities(vm, error))
        return false;
    vm->fd = ioctl(vm->kvm, KVM_CREATE_VM, 0);
    /* Memory comes first: once there is an interrupt controller, adding it waits out a grace period. */
    return (vm->fd >= 0 || error_system(error, "cannot create a virtual machine")) &&
           add_memory(vm, &wiring.memory, error) &&
           VM_CALL(vm->fd, KVM_SET_TSS_ADDR, (unsigned long)LAYOUT_TSS, error) &&
           VM_CALL(vm->fd, KVM_CREATE_IRQCHIP, 0, error) && enable_protections(vm, error) &&
           create_vcpu(vm, wake_signals, error);
}

static void serve_ports(struct vm *vm)
{
    const struct kvm_run *run = vm->run;
    uint8_t *data = (uint8_t *)vm->run + run->io.data_offset;

    for (uint32_t i = 0; i < run->io.count; i++, data += run->io.size) {
        struct access access = {.write = run->io.direction == KVM_EXIT_IO_OUT, .size = run->io.size};

        memcpy(&access.value, data, access.size);
        board_access_port(&vm->board, run->io.port, &access);
        if (!access.write)
            memcpy(data, &access.value, access.size);
    }
}

static void serve_memory(struct vm *vm)
{
    struct kvm_run *run = vm->run;
    struct access access = {.write = run->mmio.is_write, .size = run->mmio.len};

    memcpy(&access.value, run->mmio.data, access.size);
    board_access_memory(&vm->board, run->mmio.phys_addr, &access);
    if (!access.write)
        memcpy(run->mmio.data, &access.value, access.size);
}

static void serve_exit(struct vm *vm)
{
    switch (vm->run->exit_reason) {
    case KVM_EXIT_IO:
        serve_ports(vm);
        break;
    case KVM_EXIT_MMIO:
        serve_memory(vm);
        break;
    case KVM_EXIT_SHUTDOWN:
        vm->board.down = true;
        vm->board.cause = MACHINE_TRIPLE_FAULT;
        break;
    case KVM_EXIT_INTERNAL_ERROR:
        wiring_fault(&vm->board.wiring, "processor", "an instruction that KVM cannot carry out");
        break;
    default:
        wiring_fault(&vm->board.wiring, "processor", "a state that KVM cannot run");
    }
}

/* KVM_RUN finishes the access that the last exit was for before it looks for a signal. */
bool vm_run(struct vm *vm, struct error *error)
{
    for (int retries = 0; !vm->board.down && !vm->board.wiring.broken;) {
        if (ioctl(vm->vcpu, KVM_RUN, 0) == 0) {
            retries = 0;
            serve_exit(vm);
        } else if (errno != EAGAIN) {
            return errno == EINTR || error_system(error, "cannot run the vCPU");
        } else if (++retries == MAX_RUN_RETRIES) {
            /* From Linux 6.12, KVM's worker is a thread of ours, which the first run starts. */
            return error_set(error, "cannot run the vCPU, since KVM cannot start its worker thread; "
                                    "raise the limit on processes (`ulimit -u`, or systemd's TasksMax)");
        }
    }
    return true;
}

bool vm_is_waiting(const struct vm *vm)
{
    struct kvm_mp_state state;

    return ioctl(vm->vcpu, KVM_GET_MP_STATE, &state) == 0 && state.mp_state == KVM_MP_STATE_HALTED;
}

bool vm_has_halted(const struct vm *vm)
{
    struct kvm_regs registers;

    return vm_is_waiting(vm) && ioctl(vm->vcpu, KVM_GET_REGS, &registers) == 0 &&
           !(registers.rflags & RFLAGS_INTERRUPTS);
}
