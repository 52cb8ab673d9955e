#include "vmm/kvm/devices/virtio.h"

#include <linux/virtio_config.h>
#include <linux/virtio_pci.h>

#define VIRTIO_VENDOR 0x1af4
#define FIRST_MODERN_DEVICE 0x1040

/* The regions of the BAR. */
#define REGION_BYTES 0x100
enum {
    REGION_COMMON,
    REGION_ISR,
    REGION_DEVICE,
    REGION_NOTIFY
};

static uint64_t offered_features(const struct virtio *device)
{
    return device->kind->features | 1ULL << VIRTIO_F_VERSION_1;
}

static void reset(struct virtio *device)
{
    device->registers = (struct virtio_registers){.config_vector = VIRTIO_MSI_NO_VECTOR};
    for (unsigned i = 0; i < VIRTIO_MAX_QUEUES; i++)
        device->registers.queues[i] =
            (struct virtqueue){.size = VIRTQUEUE_MAX_SIZE, .vector = VIRTIO_MSI_NO_VECTOR};
}

/* With a multiplier of zero, all queues share one notification register. */
static void add_region(struct virtio *device, uint8_t type, unsigned region)
{
    uint8_t size =
        region == REGION_NOTIFY ? sizeof(struct virtio_pci_notify_cap) : sizeof(struct virtio_pci_cap);
    struct virtio_pci_notify_cap capability = {.cap = {.cap_vndr = PCI_CAP_ID_VNDR,
                                                       .cap_len = size,
                                                       .cfg_type = type,
                                                       .offset = region * REGION_BYTES,
                                                       .length = REGION_BYTES}};

    pci_add_capability(&device->pci, &capability, size);
}

void virtio_init(struct virtio *device, const struct virtio_kind *kind, struct wiring *wiring, uint32_t bar)
{
    *device = (struct virtio){.kind = kind, .wiring = wiring};
    pci_init(&device->pci, (struct pci_identity){VIRTIO_VENDOR, FIRST_MODERN_DEVICE + kind->id,
                                                 kind->pci_class, 0x1100, 1});
    pci_add_bar(&device->pci, bar);
    add_region(device, VIRTIO_PCI_CAP_COMMON_CFG, REGION_COMMON);
    add_region(device, VIRTIO_PCI_CAP_ISR_CFG, REGION_ISR);
    add_region(device, VIRTIO_PCI_CAP_DEVICE_CFG, REGION_DEVICE);
    add_region(device, VIRTIO_PCI_CAP_NOTIFY_CFG, REGION_NOTIFY);
    if (kind->describe)
        kind->describe(wiring, device->config);
    reset(device);
}

int64_t virtio_fault(struct virtio *device, const char *what)
{
    wiring_fault(device->wiring, device->kind->name, what);
    return VIRTIO_NOT_YET;
}

/* A request can overwrite its own ring, so one call serves at most a queue's worth. */
static void serve_queue(struct virtio *device, unsigned index)
{
    if (index >= device->kind->queue_count || !device->kind->servers[index] ||
        !(device->registers.status & VIRTIO_CONFIG_S_DRIVER_OK) || !device->registers.queues[index].enabled)
        return;

    struct virtqueue *queue = &device->registers.queues[index];
    struct wiring *wiring = device->wiring;
    bool interrupt = false;

    for (unsigned served = 0; served < VIRTQUEUE_MAX_SIZE && !wiring->broken; served++) {
        struct chain chain;
        const char *fault = NULL;
        int found = virtqueue_peek(queue, &wiring->memory, &chain, &fault);

        if (found < 0)
            virtio_fault(device, fault);

        int64_t written = found > 0 ? device->kind->servers[index](device, &chain) : VIRTIO_NOT_YET;

        if (written == VIRTIO_NOT_YET)
            break;
        interrupt |= virtqueue_finish(queue, &wiring->memory, &chain, (uint32_t)written);
    }
    if (interrupt)
        pci_interrupt(&device->pci, wiring, queue->vector);
}

void virtio_deliver(struct virtio *device)
{
    for (unsigned i = 0; i < device->kind->queue_count; i++)
        if (device->kind->inbound_queues & 1U << i)
            serve_queue(device, i);
}

static struct virtqueue *selected_queue(struct virtio *device)
{
    uint16_t index = device->registers.queue_select;

    return index < device->kind->queue_count ? &device->registers.queues[index] : NULL;
}

static uint32_t half_of(uint64_t value, uint32_t which)
{
    return which < 2 ? (uint32_t)(value >> 32 * which) : 0;
}

static void set_half(uint64_t *value, uint32_t which, uint32_t half)
{
    if (which < 2)
        *value = (*value & ~(0xffffffffULL << 32 * which)) | (uint64_t)half << 32 * which;
}

static void read_common(struct virtio *device, unsigned offset, struct access *access)
{
    const struct virtio_registers *registers = &device->registers;
    struct virtqueue queue = selected_queue(device) ? *selected_queue(device) : (struct virtqueue){0};
    struct virtio_pci_common_cfg common = {
        .device_feature_select = registers->device_feature_select,
        .device_feature = half_of(offered_features(device), registers->device_feature_select),
        .guest_feature_select = registers->driver_feature_select,
        .guest_feature = half_of(registers->driver_features, registers->driver_feature_select),
        .msix_config = registers->config_vector,
        .num_queues = device->kind->queue_count,
        .device_status = registers->status,
        .queue_select = registers->queue_select,
        .queue_size = queue.size,
        .queue_msix_vector = queue.vector,
        .queue_enable = queue.enabled,
        .queue_desc_lo = half_of(queue.descriptors, 0),
        .queue_desc_hi = half_of(queue.descriptors, 1),
        .queue_avail_lo = half_of(queue.available, 0),
        .queue_avail_hi = half_of(queue.available, 1),
        .queue_used_lo = half_of(queue.used, 0),
        .queue_used_hi = half_of(queue.used, 1),
    };

    registers_read(&common, sizeof common, offset, access);
}

static uint16_t checked_vector(uint32_t vector)
{
    return vector < PCI_VECTORS ? (uint16_t)vector : VIRTIO_MSI_NO_VECTOR;
}

static void write_status(struct virtio *device, uint8_t status)
{
    uint64_t features = device->registers.driver_features;

    if (status == 0) {
        reset(device);
        return;
    }
    if ((features & ~offered_features(device)) || !(features & 1ULL << VIRTIO_F_VERSION_1))
        status &= (uint8_t) ~(VIRTIO_CONFIG_S_FEATURES_OK | VIRTIO_CONFIG_S_DRIVER_OK);
    device->registers.status |= status;
    virtio_deliver(device);
}

/* A queue's shape is frozen once it is enabled. */
static void write_queue(struct virtqueue *queue, unsigned offset, uint32_t value)
{
    uint64_t *addresses[] = {&queue->descriptors, &queue->available, &queue->used};
    unsigned word = (offset - VIRTIO_PCI_COMMON_Q_DESCLO) / 4;

    if (offset == VIRTIO_PCI_COMMON_Q_MSIX)
        queue->vector = checked_vector(value);
    else if (queue->enabled)
        return;
    else if (offset == VIRTIO_PCI_COMMON_Q_SIZE)
        queue->size = (uint16_t)value;
    else if (offset == VIRTIO_PCI_COMMON_Q_ENABLE)
        queue->enabled = value == 1;
    else if (offset >= VIRTIO_PCI_COMMON_Q_DESCLO && offset <= VIRTIO_PCI_COMMON_Q_USEDHI)
        set_half(addresses[word / 2], word % 2, value);
}

static void write_common(struct virtio *device, unsigned offset, uint32_t value)
{
    struct virtio_registers *registers = &device->registers;

    switch (offset) {
    case VIRTIO_PCI_COMMON_DFSELECT:
        registers->device_feature_select = value;
        break;
    case VIRTIO_PCI_COMMON_GFSELECT:
        registers->driver_feature_select = value;
        break;
    case VIRTIO_PCI_COMMON_GF:
        if (!(registers->status & VIRTIO_CONFIG_S_FEATURES_OK))
            set_half(&registers->driver_features, registers->driver_feature_select, value);
        break;
    case VIRTIO_PCI_COMMON_MSIX:
        registers->config_vector = checked_vector(value);
        break;
    case VIRTIO_PCI_COMMON_STATUS:
        write_status(device, (uint8_t)value);
        break;
    case VIRTIO_PCI_COMMON_Q_SELECT:
        registers->queue_select = (uint16_t)value;
        break;
    default:
        if (selected_queue(device))
            write_queue(selected_queue(device), offset, value);
    }
}

void virtio_access(struct virtio *device, unsigned offset, struct access *access)
{
    unsigned region = offset / REGION_BYTES, within = offset % REGION_BYTES;

    if (offset >= PCI_BAR_MSIX_START) {
        pci_access_msix(&device->pci, device->wiring, offset, access);
    } else if (access->write && region == REGION_COMMON) {
        write_common(device, within, (uint32_t)access->value);
    } else if (access->write && region == REGION_NOTIFY) {
        serve_queue(device, (uint16_t)access->value);
        if (device->registers.notices_owed)
            virtio_deliver(device);
    } else if (region == REGION_COMMON) {
        read_common(device, within, access);
    } else {
        registers_read(device->config, region == REGION_DEVICE ? sizeof device->config : 0, within, access);
    }
}

void virtio_state(struct virtio *device, struct state_file *file)
{
    struct virtio_registers *registers = &device->registers;

    state_section(file, device->kind->name);
    pci_state(&device->pci, file);
    STATE_FIELD(file, registers->driver_features);
    STATE_FIELD(file, registers->device_feature_select);
    STATE_FIELD(file, registers->driver_feature_select);
    STATE_FIELD(file, registers->config_vector);
    STATE_FIELD(file, registers->queue_select);
    STATE_FIELD(file, registers->status);
    STATE_FIELD(file, registers->notices_owed);
    for (unsigned i = 0; i < device->kind->queue_count; i++) {
        struct virtqueue *queue = &registers->queues[i];

        STATE_FIELD(file, queue->descriptors);
        STATE_FIELD(file, queue->available);
        STATE_FIELD(file, queue->used);
        STATE_FIELD(file, queue->size);
        STATE_FIELD(file, queue->enabled);
        STATE_FIELD(file, queue->vector);
        STATE_FIELD(file, queue->next);
    }
}
