/* A split virtqueue (virtio 1.2, section 2.7) whose driver is hostile. */
#pragma once

#include <stdbool.h>
#include <sys/uio.h>

#include "vmm/kvm/state/guest_memory.h"

#define VIRTQUEUE_MAX_SIZE 256
#define VIRTQUEUE_MAX_CHAIN_BYTES (64U << 20) /* descriptors may overlap, and so add up to more than RAM */

struct virtqueue {
    uint64_t descriptors, available, used; /* guest addresses */
    uint16_t size, enabled, vector;
    uint16_t next; /* requests are finished in order, so this is the next index of both rings */
};

/* Pieces of guest RAM, each checked. */
struct pieces {
    struct iovec *parts;
    int count;
    size_t bytes;
};

struct chain {
    uint16_t head;
    struct pieces readable, writable;
    struct iovec storage[VIRTQUEUE_MAX_SIZE];
};

/*
 * Describes the oldest waiting request, which stays in the queue until it is finished. Returns 1 if there
 * is one and 0 if not. Returns -1 if the queue is malformed, with `*fault` saying how.
 */
int virtqueue_peek(const struct virtqueue *queue, const struct guest_memory *memory, struct chain *chain,
                   const char **fault);
/* Finishes the request that virtqueue_peek just gave. Returns whether the driver wants an interrupt. */
bool virtqueue_finish(struct virtqueue *queue, const struct guest_memory *memory, const struct chain *chain,
                      uint32_t written);

/* Each copies up to `length` bytes, moves past them, and returns how many there were. */
size_t pieces_read(struct pieces *pieces, void *destination, size_t length);
size_t pieces_write(struct pieces *pieces, const void *source, size_t length);
/* Takes the last byte away, and returns where it is; NULL if there is none. */
uint8_t *pieces_take_last(struct pieces *pieces);
