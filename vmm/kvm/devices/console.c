/* A virtio console (virtio 1.2, section 5.3) with one port: the agent's channel. */
#include <linux/virtio_console.h>
#include <linux/virtio_ids.h>
#include <sys/socket.h>

#include "vmm/kvm/devices/virtio.h"
#include "vmm/machine.h"

enum {
    QUEUE_CONTROL_IN = 2,
    QUEUE_CONTROL_OUT,
    QUEUE_PORT_IN,
    QUEUE_PORT_OUT,
    QUEUE_COUNT
};
enum {
    OWE_PORT_ADD = 1,
    OWE_PORT_OPEN = 2
};

_Static_assert(QUEUE_PORT_IN == 2 + 2 * MACHINE_CHANNEL_PORT, "the queues are those of the channel's port");

static void describe(const struct wiring *wiring, void *config)
{
    (void)wiring;
    ((struct virtio_console_config *)config)->max_nr_ports = MACHINE_CHANNEL_PORT + 1;
}

static int64_t take_control(struct virtio *device, struct chain *chain)
{
    struct virtio_console_control control;

    if (pieces_read(&chain->readable, &control, sizeof control) != sizeof control)
        return virtio_fault(device, "a control message that is cut short");
    if (control.event == VIRTIO_CONSOLE_DEVICE_READY && control.value)
        device->registers.notices_owed |= OWE_PORT_ADD;
    if (control.event == VIRTIO_CONSOLE_PORT_READY && control.value)
        device->registers.notices_owed |= OWE_PORT_OPEN;
    return 0;
}

static int64_t give_control(struct virtio *device, struct chain *chain)
{
    uint32_t *owed = &device->registers.notices_owed;
    bool add = *owed & OWE_PORT_ADD;
    struct virtio_console_control control = {MACHINE_CHANNEL_PORT,
                                             add ? VIRTIO_CONSOLE_PORT_ADD : VIRTIO_CONSOLE_PORT_OPEN, 1};

    if (!*owed)
        return VIRTIO_NOT_YET;
    *owed &= add ? OWE_PORT_OPEN : 0;
    return (int64_t)pieces_write(&chain->writable, &control, sizeof control);
}

static int64_t give_data(struct virtio *device, struct chain *chain)
{
    struct msghdr data = {.msg_iov = chain->writable.parts, .msg_iovlen = (size_t)chain->writable.count};
    ssize_t count = recvmsg(device->wiring->channel, &data, MSG_DONTWAIT);

    return count > 0 ? count : VIRTIO_NOT_YET;
}

/* This blocks while the receiver is behind, which holds the whole guest still and so loses no event. */
static int64_t take_data(struct virtio *device, struct chain *chain)
{
    struct msghdr data = {.msg_iov = chain->readable.parts, .msg_iovlen = (size_t)chain->readable.count};

    sendmsg(device->wiring->channel, &data, MSG_NOSIGNAL);
    return 0;
}

const struct virtio_kind virtio_console = {
    .name = "console",
    .id = VIRTIO_ID_CONSOLE,
    .pci_class = 0x0780,
    .queue_count = QUEUE_COUNT,
    .features = 1U << VIRTIO_CONSOLE_F_MULTIPORT,
    .describe = describe,
    .servers = {[QUEUE_CONTROL_IN] = give_control,
                [QUEUE_CONTROL_OUT] = take_control,
                [QUEUE_PORT_IN] = give_data,
                [QUEUE_PORT_OUT] = take_data},
    .inbound_queues = 1U << QUEUE_CONTROL_IN | 1U << QUEUE_PORT_IN,
};
