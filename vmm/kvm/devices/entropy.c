/* A virtio entropy source (virtio 1.2, section 5.4). */
#include <linux/virtio_ids.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "vmm/kvm/devices/virtio.h"

static int64_t serve_request(struct virtio *device, struct chain *chain)
{
    uint8_t bytes[256]; /* getrandom never returns less than this when asked for it */

    (void)device;
    /* A later C library maps memory for its own getrandom, which the jail forbids. */
    if (syscall(SYS_getrandom, bytes, sizeof bytes, 0) != sizeof bytes)
        return VIRTIO_NOT_YET;
    return (int64_t)pieces_write(&chain->writable, bytes, sizeof bytes);
}

const struct virtio_kind virtio_entropy = {
    .name = "entropy source",
    .id = VIRTIO_ID_RNG,
    .pci_class = 0x00ff,
    .queue_count = 1,
    .servers = {serve_request},
};
