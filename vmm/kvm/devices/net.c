/* A virtio network card with no offloads (virtio 1.2, section 5.1), joined to a tap that does not block. */
#include <linux/if_ether.h>
#include <linux/virtio_ids.h>
#include <linux/virtio_net.h>
#include <string.h>
#include <unistd.h>

#include "vmm/kvm/devices/virtio.h"
#include "vmm/machine.h"

enum {
    QUEUE_RECEIVE,
    QUEUE_TRANSMIT
};

static void describe(const struct wiring *wiring, void *config)
{
    memcpy(config, wiring->mac, ETH_ALEN);
}

/* With no buffer from the guest the tap is left unread. The guest's next notification resumes here. */
static int64_t receive(struct virtio *device, struct chain *chain)
{
    const struct virtio_net_hdr_v1 header = {.num_buffers = 1};

    if (chain->writable.bytes < sizeof header + ETH_HLEN)
        return virtio_fault(device, "a receive buffer that holds no frame");
    pieces_write(&chain->writable, &header, sizeof header);

    ssize_t count = readv(device->wiring->tap, chain->writable.parts, chain->writable.count);

    if (count <= 0)
        return VIRTIO_NOT_YET;
    /* A tap reports a frame's whole length, even when it had to cut it. */
    return (int64_t)(sizeof header +
                     ((size_t)count < chain->writable.bytes ? (size_t)count : chain->writable.bytes));
}

/* A frame that the tap refuses is dropped, as on a wire. */
static int64_t transmit(struct virtio *device, struct chain *chain)
{
    struct virtio_net_hdr_v1 header;

    if (pieces_read(&chain->readable, &header, sizeof header) != sizeof header)
        return virtio_fault(device, "a frame with no header");
    if (chain->readable.bytes <= ETH_MAX_MTU)
        (void)!writev(device->wiring->tap, chain->readable.parts, chain->readable.count);
    return 0;
}

const struct virtio_kind virtio_net = {
    .name = "network card",
    .id = VIRTIO_ID_NET,
    .pci_class = 0x0200,
    .queue_count = 2,
    .features = 1U << VIRTIO_NET_F_MAC,
    .describe = describe,
    .servers = {[QUEUE_RECEIVE] = receive, [QUEUE_TRANSMIT] = transmit},
    .inbound_queues = 1U << QUEUE_RECEIVE,
};
