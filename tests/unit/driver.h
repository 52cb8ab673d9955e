/* A board with no KVM, and a guest's side of its devices. The unit tests and the fuzzers share it. */
#pragma once

#include <linux/virtio_blk.h>
#include <linux/virtio_config.h>
#include <linux/virtio_pci.h>
#include <linux/virtio_ring.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "common/memory.h"
#include "vmm/kvm/devices/board.h"
#include "vmm/kvm/state/layout.h"
#include "vmm/machine.h"

enum {
    DESCRIPTORS = 0,
    AVAILABLE = 0x100,
    USED = 0x200,
    REQUEST = 0x300,
    STATUS = 0x320,
    DATA = 0x400
};
#define RAM_BYTES 0x1000
#define QUEUE_SIZE 8
#define NOTIFY 0x300
#define DISK_BAR (LAYOUT_PCI_WINDOW + PCI_BAR_BYTES)

static inline void ignore_msi(void *context, uint64_t address, uint32_t data)
{
}

static inline void ignore_irq(void *context, uint32_t line)
{
}

static inline void ignore_print(void *context, const uint8_t *bytes, size_t length)
{
}

/* RAM is a block of exactly its size, so ASan sees any access past it. */
static inline struct board *make_board(void)
{
    struct board *board = xcalloc(1, sizeof *board);
    int disk = memfd_create("disk", MFD_CLOEXEC), scratch = memfd_create("scratch", MFD_CLOEXEC);

    if (ftruncate(disk, 1024) < 0 || ftruncate(scratch, 1024) < 0 || pwrite(disk, "second", 6, 512) != 6)
        abort();
    board_init(board, (struct wiring){.memory = {xcalloc(RAM_BYTES, 1), RAM_BYTES},
                                      .disk = {disk, 1024},
                                      .scratch = {scratch, 1024},
                                      .tap = -1,
                                      .channel = -1,
                                      .send_msi = ignore_msi,
                                      .pulse_irq = ignore_irq,
                                      .print = ignore_print});
    return board;
}

static inline void free_board(struct board *board)
{
    close(board->wiring.disk.fd);
    close(board->wiring.scratch.fd);
    free(board->wiring.memory.base);
    free(board);
}

static inline void write_port(struct board *board, uint16_t port, unsigned size, uint64_t value)
{
    board_access_port(board, port, &(struct access){true, size, value});
}

static inline void write_memory(struct board *board, uint64_t address, unsigned size, uint64_t value)
{
    board_access_memory(board, address, &(struct access){true, size, value});
}

static inline void start_queue(struct board *board, unsigned device, unsigned queue)
{
    uint64_t bar = LAYOUT_PCI_WINDOW + device * PCI_BAR_BYTES;

    write_port(board, PORT_PCI_ADDRESS, 4, 0x80000000U | (MACHINE_SLOT_NET + device) << 11 | PCI_COMMAND);
    write_port(board, PORT_PCI_DATA, 2, PCI_COMMAND_MEMORY | PCI_COMMAND_MASTER);
    write_memory(board, bar + VIRTIO_PCI_COMMON_GFSELECT, 4, 1);
    write_memory(board, bar + VIRTIO_PCI_COMMON_GF, 4, 1);
    write_memory(board, bar + VIRTIO_PCI_COMMON_STATUS, 1, VIRTIO_CONFIG_S_FEATURES_OK);
    write_memory(board, bar + VIRTIO_PCI_COMMON_Q_SELECT, 2, queue);
    write_memory(board, bar + VIRTIO_PCI_COMMON_Q_SIZE, 2, QUEUE_SIZE);
    write_memory(board, bar + VIRTIO_PCI_COMMON_Q_AVAILLO, 4, AVAILABLE);
    write_memory(board, bar + VIRTIO_PCI_COMMON_Q_USEDLO, 4, USED);
    write_memory(board, bar + VIRTIO_PCI_COMMON_Q_ENABLE, 2, 1);
    write_memory(board, bar + VIRTIO_PCI_COMMON_STATUS, 1,
                 VIRTIO_CONFIG_S_FEATURES_OK | VIRTIO_CONFIG_S_DRIVER_OK);
}

static inline void *ram(struct board *board, size_t address)
{
    return board->wiring.memory.base + address;
}

static inline struct vring_desc *lay_request(struct board *board, uint32_t type, uint64_t sector)
{
    const struct vring_desc chain[] = {
        {REQUEST, sizeof(struct virtio_blk_outhdr), VRING_DESC_F_NEXT, 1},
        {DATA, 512, VRING_DESC_F_NEXT | (type == VIRTIO_BLK_T_IN ? VRING_DESC_F_WRITE : 0), 2},
        {STATUS, 1, VRING_DESC_F_WRITE, 0}};

    *(struct virtio_blk_outhdr *)ram(board, REQUEST) =
        (struct virtio_blk_outhdr){.type = type, .sector = sector};
    *(uint8_t *)ram(board, STATUS) = 0xff;
    ((struct vring_avail *)ram(board, AVAILABLE))->idx++;
    return memcpy(ram(board, DESCRIPTORS), chain, sizeof chain);
}
