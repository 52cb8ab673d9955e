/* The virtio PCI transport (virtio 1.2, section 4.1), and the kinds of device on it. */
#pragma once

#include "vmm/kvm/devices/pci.h"
#include "vmm/kvm/devices/virtqueue.h"

#define VIRTIO_MAX_QUEUES 6
#define VIRTIO_CONFIG_BYTES 64

/* What a server returns in place of the count of bytes that it wrote. */
#define VIRTIO_NOT_YET (-1)

struct virtio;

/* Carries out one request. With VIRTIO_NOT_YET, the request stays in the queue. */
typedef int64_t virtio_server(struct virtio *device, struct chain *chain);

struct virtio_kind {
    const char *name;
    uint16_t id, pci_class, queue_count;
    uint64_t features;
    void (*describe)(const struct wiring *wiring, void *config); /* may be NULL */
    virtio_server *servers[VIRTIO_MAX_QUEUES];                   /* NULL for a queue that is left alone */
    unsigned inbound_queues; /* a bit for each queue that waits for the host, not for the guest */
};

extern const struct virtio_kind virtio_block, virtio_scratch, virtio_net, virtio_console, virtio_entropy;

struct virtio {
    const struct virtio_kind *kind;
    struct wiring *wiring;
    struct pci_function pci;
    uint8_t config[VIRTIO_CONFIG_BYTES] __attribute__((aligned(8)));

    struct virtio_registers {
        uint64_t driver_features;
        uint32_t device_feature_select, driver_feature_select;
        uint16_t config_vector, queue_select;
        uint8_t status;
        uint32_t notices_owed; /* for the kind's own use */
        struct virtqueue queues[VIRTIO_MAX_QUEUES];
    } registers;
};

void virtio_init(struct virtio *device, const struct virtio_kind *kind, struct wiring *wiring, uint32_t bar);
void virtio_access(struct virtio *device, unsigned offset, struct access *access);
/* Gives the guest whatever the host has for it. */
void virtio_deliver(struct virtio *device);
void virtio_state(struct virtio *device, struct state_file *file);

/* For a server: records that the guest broke the rules. Returns VIRTIO_NOT_YET. */
int64_t virtio_fault(struct virtio *device, const char *what);
