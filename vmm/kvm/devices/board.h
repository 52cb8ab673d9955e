/* All the devices, and the way from a port or an address to one of them. */
#pragma once

#include "vmm/kvm/devices/serial.h"
#include "vmm/kvm/devices/virtio.h"
#include "vmm/role.h"

#define BOARD_VIRTIO_DEVICES 5

struct board {
    struct wiring wiring;
    struct serial serial;
    uint32_t pci_address;
    struct pci_function host_bridge;
    struct virtio virtio[BOARD_VIRTIO_DEVICES];

    bool down; /* the guest has asked for a reset or for the power to go off */
    enum machine_down cause;
};

/* The board must stay where it is from then on. */
void board_init(struct board *board, struct wiring wiring);
/* Where there is no device, a read gives all ones and a write does nothing. */
void board_access_port(struct board *board, uint16_t port, struct access *access);
void board_access_memory(struct board *board, uint64_t address, struct access *access);
/* Gives the guest the frames and the channel's bytes that wait for it. */
void board_deliver(struct board *board);
void board_state(struct board *board, struct state_file *file);
