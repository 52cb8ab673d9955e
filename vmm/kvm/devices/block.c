/* The virtio disks (virtio 1.2, section 5.2): the read-only root, and the scratch disk. */
#include <errno.h>
#include <linux/virtio_blk.h>
#include <linux/virtio_ids.h>

#include "vmm/kvm/devices/virtio.h"
#include "vmm/machine.h"

#define SECTOR_BYTES 512

static void describe(struct disk disk, void *config)
{
    struct {
        uint64_t capacity;
        uint32_t size_max, seg_max;
    } *fields = config;

    fields->capacity = disk.bytes / SECTOR_BYTES;
    fields->seg_max = VIRTQUEUE_MAX_SIZE - 2;
}

static bool fits(struct disk disk, uint64_t sector, const struct pieces *data)
{
    uint64_t sectors = disk.bytes / SECTOR_BYTES;

    return sector <= sectors && data->bytes % SECTOR_BYTES == 0 &&
           data->bytes / SECTOR_BYTES <= sectors - sector;
}

static bool read_disk(struct disk disk, uint64_t sector, const struct pieces *data)
{
    return fits(disk, sector, data) &&
           preadv(disk.fd, data->parts, data->count, (off_t)(sector * SECTOR_BYTES)) == (ssize_t)data->bytes;
}

/* A host that has no room stops the machine, or the sample would be blamed for what follows. */
static bool write_scratch(struct wiring *wiring, uint64_t sector, const struct pieces *data)
{
    if (!fits(wiring->scratch, sector, data))
        return false;

    ssize_t count = pwritev(wiring->scratch.fd, data->parts, data->count, (off_t)(sector * SECTOR_BYTES));

    if (count == (ssize_t)data->bytes)
        return true;
    if (count >= 0 || errno == ENOSPC) {
        error_set(&wiring->fault, MACHINE_NO_ROOM);
        wiring->broken = true;
    }
    return false;
}

static int64_t serve_request(struct virtio *device, struct chain *chain)
{
    bool is_scratch = device->kind == &virtio_scratch;
    struct disk disk = is_scratch ? device->wiring->scratch : device->wiring->disk;
    struct virtio_blk_outhdr request;
    uint8_t *status = pieces_take_last(&chain->writable);
    size_t written = 0;

    if (!status || pieces_read(&chain->readable, &request, sizeof request) != sizeof request)
        return virtio_fault(device, "a request with no header or no status");
    *status = VIRTIO_BLK_S_OK;
    if (request.type == VIRTIO_BLK_T_IN && read_disk(disk, request.sector, &chain->writable))
        written = chain->writable.bytes;
    else if (request.type == VIRTIO_BLK_T_GET_ID)
        written = pieces_write(&chain->writable, disk.serial, VIRTIO_BLK_ID_BYTES);
    else if (request.type > VIRTIO_BLK_T_OUT)
        *status = VIRTIO_BLK_S_UNSUPP;
    else if (request.type == VIRTIO_BLK_T_IN || !is_scratch ||
             !write_scratch(device->wiring, request.sector, &chain->readable))
        *status = VIRTIO_BLK_S_IOERR;
    return (int64_t)written + 1;
}

static void describe_root(const struct wiring *wiring, void *config)
{
    describe(wiring->disk, config);
}

static void describe_scratch(const struct wiring *wiring, void *config)
{
    describe(wiring->scratch, config);
}

const struct virtio_kind virtio_block = {
    .name = "disk",
    .id = VIRTIO_ID_BLOCK,
    .pci_class = 0x0100,
    .queue_count = 1,
    .features = 1U << VIRTIO_BLK_F_RO | 1U << VIRTIO_BLK_F_SEG_MAX,
    .describe = describe_root,
    .servers = {serve_request},
};

const struct virtio_kind virtio_scratch = {
    .name = "scratch disk",
    .id = VIRTIO_ID_BLOCK,
    .pci_class = 0x0100,
    .queue_count = 1,
    .features = 1U << VIRTIO_BLK_F_SEG_MAX,
    .describe = describe_scratch,
    .servers = {serve_request},
};
