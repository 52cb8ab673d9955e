#include "vmm/kvm/devices/virtqueue.h"

#include <linux/virtio_ring.h>
#include <stdbool.h>
#include <string.h>

struct rings {
    const struct vring_desc *descriptors;
    const struct vring_avail *available;
    struct vring_used *used;
};

static bool find_rings(const struct virtqueue *queue, const struct guest_memory *memory, struct rings *rings)
{
    size_t size = queue->size;

    if (size == 0 || size > VIRTQUEUE_MAX_SIZE || (size & (size - 1)) ||
        queue->descriptors % VRING_DESC_ALIGN_SIZE || queue->available % VRING_AVAIL_ALIGN_SIZE ||
        queue->used % VRING_USED_ALIGN_SIZE)
        return false;
    rings->descriptors = guest_memory_span(memory, queue->descriptors, size * sizeof *rings->descriptors);
    rings->available =
        guest_memory_span(memory, queue->available, sizeof *rings->available + size * sizeof(uint16_t));
    rings->used =
        guest_memory_span(memory, queue->used, sizeof *rings->used + size * sizeof(struct vring_used_elem));
    return rings->descriptors && rings->available && rings->used;
}

static const char *add_descriptor(struct chain *chain, const struct guest_memory *memory,
                                  struct vring_desc descriptor)
{
    void *bytes = guest_memory_span(memory, descriptor.addr, descriptor.len);
    bool writable = descriptor.flags & VRING_DESC_F_WRITE;
    struct pieces *pieces = writable ? &chain->writable : &chain->readable;

    if (descriptor.flags & VRING_DESC_F_INDIRECT)
        return "an indirect descriptor, which was not offered";
    if (!bytes)
        return "a buffer outside its memory";
    if (!writable && chain->writable.count)
        return "a readable buffer after a writable one";
    if (chain->readable.bytes + chain->writable.bytes + descriptor.len > VIRTQUEUE_MAX_CHAIN_BYTES)
        return "a request that is too large";
    if (descriptor.len == 0)
        return NULL;
    pieces->parts[pieces->count++] = (struct iovec){bytes, descriptor.len};
    pieces->bytes += descriptor.len;
    chain->writable.parts = chain->storage + chain->readable.count;
    return NULL;
}

static const char *follow_chain(const struct virtqueue *queue, const struct guest_memory *memory,
                                const struct rings *rings, struct chain *chain)
{
    uint16_t index = chain->head = rings->available->ring[queue->next % queue->size];

    chain->readable = chain->writable = (struct pieces){chain->storage, 0, 0};
    for (unsigned length = 0; length < queue->size; length++) {
        if (index >= queue->size)
            return "a descriptor outside its queue";

        struct vring_desc descriptor = rings->descriptors[index];
        const char *fault = add_descriptor(chain, memory, descriptor);

        if (fault || !(descriptor.flags & VRING_DESC_F_NEXT))
            return fault;
        index = descriptor.next;
    }
    return "a chain of descriptors that loops";
}

int virtqueue_peek(const struct virtqueue *queue, const struct guest_memory *memory, struct chain *chain,
                   const char **fault)
{
    struct rings rings;

    if (!find_rings(queue, memory, &rings)) {
        *fault = "a queue with a bad size or address";
        return -1;
    }

    uint16_t waiting = (uint16_t)(rings.available->idx - queue->next);

    if (waiting == 0)
        return 0;
    *fault = waiting > queue->size ? "more requests than its queue holds"
                                   : follow_chain(queue, memory, &rings, chain);
    return *fault ? -1 : 1;
}

bool virtqueue_finish(struct virtqueue *queue, const struct guest_memory *memory, const struct chain *chain,
                      uint32_t written)
{
    struct rings rings;

    if (!find_rings(queue, memory, &rings))
        return false;
    rings.used->ring[queue->next % queue->size] = (struct vring_used_elem){chain->head, written};
    rings.used->idx = ++queue->next;
    return !(rings.available->flags & VRING_AVAIL_F_NO_INTERRUPT);
}

/* Takes up to `length` bytes from the first piece. */
static struct iovec take_front(struct pieces *pieces, size_t length)
{
    struct iovec *first = pieces->parts;
    struct iovec taken = {first->iov_base, length < first->iov_len ? length : first->iov_len};

    first->iov_base = (uint8_t *)first->iov_base + taken.iov_len;
    first->iov_len -= taken.iov_len;
    pieces->bytes -= taken.iov_len;
    if (first->iov_len == 0) {
        pieces->parts++;
        pieces->count--;
    }
    return taken;
}

size_t pieces_read(struct pieces *pieces, void *destination, size_t length)
{
    size_t done = 0;

    while (done < length && pieces->count) {
        struct iovec part = take_front(pieces, length - done);

        memcpy((uint8_t *)destination + done, part.iov_base, part.iov_len);
        done += part.iov_len;
    }
    return done;
}

size_t pieces_write(struct pieces *pieces, const void *source, size_t length)
{
    size_t done = 0;

    while (done < length && pieces->count) {
        struct iovec part = take_front(pieces, length - done);

        memcpy(part.iov_base, (const uint8_t *)source + done, part.iov_len);
        done += part.iov_len;
    }
    return done;
}

uint8_t *pieces_take_last(struct pieces *pieces)
{
    if (pieces->count == 0)
        return NULL;

    struct iovec *last = &pieces->parts[pieces->count - 1];

    pieces->bytes--;
    if (--last->iov_len == 0)
        pieces->count--;
    return (uint8_t *)last->iov_base + last->iov_len;
}
