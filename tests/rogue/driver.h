/* Just enough of a polling virtio driver. There is no paging, so a pointer is a guest address. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define QUEUE_SIZE 8

enum {
    NEXT = 1,
    WRITABLE = 2,
    INDIRECT = 4
};

struct descriptor {
    uint64_t address;
    uint32_t length;
    uint16_t flags, next;
};

struct __attribute__((aligned(16))) queue {
    volatile struct descriptor descriptors[QUEUE_SIZE];
    volatile struct {
        uint16_t flags, index, ring[QUEUE_SIZE], unused[2];
    } available;
    volatile struct {
        uint16_t flags, index;
        struct {
            uint32_t head, length;
        } ring[QUEUE_SIZE];
        uint32_t unused;
    } used;
    uintptr_t doorbell;
    uint16_t number;
};

struct device {
    uintptr_t common, notify;
    uint32_t multiplier;
};

uint32_t port_read(uint16_t port, unsigned size);
void port_write(uint16_t port, unsigned size, uint32_t value);
volatile void *at_address(uintptr_t address);

struct device device_open(unsigned slot, uint32_t features);
/* The device is told that the used ring is at `used`, or where it truly is if that is 0. */
void device_add_queue(const struct device *device, struct queue *queue, uint16_t number, uint32_t used);
void device_start(const struct device *device);

/* Offers the chain that starts at descriptor 0, this many times. */
void queue_offer(struct queue *queue, uint16_t count);
/* Offers one buffer, waits until the device is done with it, and returns how much that wrote. */
uint32_t queue_exchange(struct queue *queue, const void *bytes, size_t length, uint16_t flags);
