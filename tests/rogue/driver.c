#include "tests/rogue/driver.h"

#include <linux/pci_regs.h>
#include <linux/virtio_config.h>
#include <linux/virtio_pci.h>

#include "vmm/kvm/state/layout.h"

#define NEGOTIATED (VIRTIO_CONFIG_S_ACKNOWLEDGE | VIRTIO_CONFIG_S_DRIVER | VIRTIO_CONFIG_S_FEATURES_OK)

uint32_t port_read(uint16_t port, unsigned size)
{
    uint32_t value = 0;

    if (size == 1)
        __asm__ volatile("inb %w1, %b0" : "+a"(value) : "d"(port));
    else
        __asm__ volatile("inl %w1, %0" : "+a"(value) : "d"(port));
    return value;
}

void port_write(uint16_t port, unsigned size, uint32_t value)
{
    if (size == 1)
        __asm__ volatile("outb %b0, %w1" : : "a"(value), "d"(port));
    else
        __asm__ volatile("outl %0, %w1" : : "a"(value), "d"(port));
}

volatile void *at_address(uintptr_t address)
{
    return (volatile void *)address; /* NOLINT(performance-no-int-to-ptr) */
}

static uint32_t read_config(unsigned slot, unsigned offset)
{
    port_write(PORT_PCI_ADDRESS, 4, 0x80000000U | slot << 11 | offset);
    return port_read(PORT_PCI_DATA, 4);
}

static volatile struct virtio_pci_common_cfg *common_of(const struct device *device)
{
    return at_address(device->common);
}

struct device device_open(unsigned slot, uint32_t features)
{
    struct device device = {0};

    for (unsigned at = read_config(slot, PCI_CAPABILITY_LIST) & 0xff; at;
         at = read_config(slot, at) >> 8 & 0xff) {
        uint32_t head = read_config(slot, at), type = (head & 0xff) == PCI_CAP_ID_VNDR ? head >> 24 : 0;
        uint32_t bar = read_config(slot, PCI_BASE_ADDRESS_0 + 4 * (read_config(slot, at + 4) & 7)) & ~0xfU;

        if (type == VIRTIO_PCI_CAP_COMMON_CFG)
            device.common = bar + read_config(slot, at + VIRTIO_PCI_CAP_OFFSET);
        if (type == VIRTIO_PCI_CAP_NOTIFY_CFG) {
            device.notify = bar + read_config(slot, at + VIRTIO_PCI_CAP_OFFSET);
            device.multiplier = read_config(slot, at + VIRTIO_PCI_NOTIFY_CAP_MULT);
        }
    }
    read_config(slot, PCI_COMMAND);
    port_write(PORT_PCI_DATA, 4, PCI_COMMAND_MEMORY | PCI_COMMAND_MASTER | PCI_COMMAND_INTX_DISABLE);
    common_of(&device)->device_status = 0;
    for (unsigned half = 0; half < 2; half++) {
        common_of(&device)->guest_feature_select = half;
        common_of(&device)->guest_feature = half ? 1U << (VIRTIO_F_VERSION_1 - 32) : features;
    }
    common_of(&device)->device_status = NEGOTIATED;
    return device;
}

void device_add_queue(const struct device *device, struct queue *queue, uint16_t number, uint32_t used)
{
    volatile struct virtio_pci_common_cfg *common = common_of(device);

    common->queue_select = queue->number = number;
    common->queue_size = QUEUE_SIZE;
    common->queue_desc_lo = (uintptr_t)queue->descriptors;
    common->queue_avail_lo = (uintptr_t)&queue->available;
    common->queue_used_lo = used ? used : (uintptr_t)&queue->used;
    common->queue_enable = 1;
    queue->doorbell = device->notify + common->queue_notify_off * device->multiplier;
}

void device_start(const struct device *device)
{
    common_of(device)->device_status = NEGOTIATED | VIRTIO_CONFIG_S_DRIVER_OK;
}

void queue_offer(struct queue *queue, uint16_t count)
{
    __asm__ volatile("" : : : "memory");
    queue->available.index += count;
    *(volatile uint16_t *)at_address(queue->doorbell) = queue->number;
}

uint32_t queue_exchange(struct queue *queue, const void *bytes, size_t length, uint16_t flags)
{
    queue->descriptors[0] = (struct descriptor){(uintptr_t)bytes, length, flags, 0};
    queue_offer(queue, 1);
    while (queue->used.index != queue->available.index)
        __asm__ volatile("" : : : "memory");
    return queue->used.ring[(uint16_t)(queue->used.index - 1) % QUEUE_SIZE].length;
}
