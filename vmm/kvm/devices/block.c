/* A read-only virtio disk (virtio 1.2, section 5.2). */
#include <linux/virtio_blk.h>
#include <linux/virtio_ids.h>

#include "vmm/kvm/devices/virtio.h"
#include "vmm/machine.h"

#define SECTOR_BYTES 512

static void describe(const struct wiring *wiring, void *config)
{
    struct {
        uint64_t capacity;
        uint32_t size_max, seg_max;
    } *disk = config;

    disk->capacity = wiring->disk_bytes / SECTOR_BYTES;
    disk->seg_max = VIRTQUEUE_MAX_SIZE - 2;
}

static bool read_sectors(const struct wiring *wiring, uint64_t sector, const struct pieces *data)
{
    uint64_t sectors = wiring->disk_bytes / SECTOR_BYTES;

    return sector <= sectors && data->bytes % SECTOR_BYTES == 0 &&
           data->bytes / SECTOR_BYTES <= sectors - sector &&
           preadv(wiring->disk, data->parts, data->count, (off_t)(sector * SECTOR_BYTES)) ==
               (ssize_t)data->bytes;
}

static int64_t serve_request(struct virtio *device, struct chain *chain)
{
    struct virtio_blk_outhdr request;
    uint8_t *status = pieces_take_last(&chain->writable);
    size_t written = 0;

    if (!status || pieces_read(&chain->readable, &request, sizeof request) != sizeof request)
        return virtio_fault(device, "a request with no header or no status");
    if (request.type == VIRTIO_BLK_T_IN && read_sectors(device->wiring, request.sector, &chain->writable)) {
        written = chain->writable.bytes;
        *status = VIRTIO_BLK_S_OK;
    } else if (request.type == VIRTIO_BLK_T_GET_ID) {
        written = pieces_write(&chain->writable, MACHINE_DISK_SERIAL, VIRTIO_BLK_ID_BYTES);
        *status = VIRTIO_BLK_S_OK;
    } else {
        *status = request.type <= VIRTIO_BLK_T_OUT ? VIRTIO_BLK_S_IOERR : VIRTIO_BLK_S_UNSUPP;
    }
    return (int64_t)written + 1;
}

const struct virtio_kind virtio_block = {
    .name = "disk",
    .id = VIRTIO_ID_BLOCK,
    .pci_class = 0x0100,
    .queue_count = 1,
    .features = 1U << VIRTIO_BLK_F_RO | 1U << VIRTIO_BLK_F_SEG_MAX,
    .describe = describe,
    .servers = {serve_request},
};
