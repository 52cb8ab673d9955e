#include "vmm/kvm/devices/board.h"

#include "vmm/kvm/state/layout.h"
#include "vmm/machine.h"

#define PCI_ADDRESS_ENABLE 0x80000000U
#define RESET_CPU 0x04
#define KEYBOARD_PULSE_RESET 0xfe
#define SLEEP_OFF (1 << 5 | SLEEP_TYPE_OFF << 2) /* ACPI 6.4, section 4.8.3.7 */

static const struct {
    enum machine_slot slot;
    const struct virtio_kind *kind;
} cards[BOARD_VIRTIO_DEVICES] = {
    {MACHINE_SLOT_NET, &virtio_net},         {MACHINE_SLOT_DISK, &virtio_block},
    {MACHINE_SLOT_CHANNEL, &virtio_console}, {MACHINE_SLOT_ENTROPY, &virtio_entropy},
    {MACHINE_SLOT_SCRATCH, &virtio_scratch},
};

void board_init(struct board *board, struct wiring wiring)
{
    *board = (struct board){.wiring = wiring};
    pci_init(&board->host_bridge, (struct pci_identity){0x8086, 0x1237, 0x0600, 0, 2});
    for (unsigned i = 0; i < BOARD_VIRTIO_DEVICES; i++)
        virtio_init(&board->virtio[i], cards[i].kind, &board->wiring, LAYOUT_PCI_WINDOW + i * PCI_BAR_BYTES);
}

/* The address has the bus in bits 16 to 23, the slot in 11 to 15 and the function in 8 to 10. */
static struct pci_function *addressed_function(struct board *board)
{
    uint32_t place = board->pci_address & (PCI_ADDRESS_ENABLE | 0xffff00);

    for (unsigned i = 0; i < BOARD_VIRTIO_DEVICES; i++)
        if (place == (PCI_ADDRESS_ENABLE | cards[i].slot << 11))
            return &board->virtio[i].pci;
    return place == PCI_ADDRESS_ENABLE ? &board->host_bridge : NULL;
}

static void go_down(struct board *board, enum machine_down cause)
{
    board->down = true;
    board->cause = cause;
}

static void write_power_port(struct board *board, uint16_t port, uint8_t value)
{
    if ((port == PORT_RESET && (value & RESET_CPU)) ||
        (port == PORT_KEYBOARD_COMMAND && value == KEYBOARD_PULSE_RESET))
        go_down(board, MACHINE_RESET);
    else if (port == PORT_SLEEP && value == SLEEP_OFF)
        go_down(board, MACHINE_POWER_OFF);
}

void board_access_port(struct board *board, uint16_t port, struct access *access)
{
    if (port >= PORT_SERIAL && port < PORT_SERIAL + SERIAL_REGISTERS) {
        serial_access(&board->serial, &board->wiring, port - PORT_SERIAL, access);
    } else if (port == PORT_PCI_ADDRESS && access->size == 4) {
        if (access->write)
            board->pci_address = (uint32_t)access->value;
        access->value = board->pci_address;
    } else if (port >= PORT_PCI_DATA && port < PORT_PCI_DATA + 4 && addressed_function(board)) {
        pci_access_config(addressed_function(board), &board->wiring,
                          (board->pci_address & 0xfc) + port - PORT_PCI_DATA, access);
    } else if (access->write) {
        write_power_port(board, port, (uint8_t)access->value);
    } else {
        access->value = UINT64_MAX;
    }
}

void board_access_memory(struct board *board, uint64_t address, struct access *access)
{
    for (unsigned i = 0, offset; i < BOARD_VIRTIO_DEVICES; i++) {
        if (pci_decode(&board->virtio[i].pci, address, &offset)) {
            virtio_access(&board->virtio[i], offset, access);
            return;
        }
    }
    access->value = UINT64_MAX;
}

void board_deliver(struct board *board)
{
    for (unsigned i = 0; i < BOARD_VIRTIO_DEVICES; i++)
        virtio_deliver(&board->virtio[i]);
}

void board_state(struct board *board, struct state_file *file)
{
    serial_state(&board->serial, file);
    state_section(file, "pci");
    STATE_FIELD(file, board->pci_address);
    pci_state(&board->host_bridge, file);
    for (unsigned i = 0; i < BOARD_VIRTIO_DEVICES; i++)
        virtio_state(&board->virtio[i], file);
}
