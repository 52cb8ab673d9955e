#include "vmm/kvm/devices/pci.h"

#include <assert.h>
#include <string.h>

#define PENDING_OFFSET 0x3000

enum {
    VECTOR_ADDRESS_LOW,
    VECTOR_ADDRESS_HIGH,
    VECTOR_DATA,
    VECTOR_CONTROL
};

static void put(uint8_t *space, unsigned offset, uint32_t value, size_t size)
{
    memcpy(space + offset, &value, size);
}

static uint32_t get(const struct pci_function *function, unsigned offset, size_t size)
{
    uint32_t value = 0;

    memcpy(&value, function->config + offset, size);
    return value;
}

void registers_read(const void *block, size_t size, size_t offset, struct access *access)
{
    access->value = 0;
    if (offset < size)
        memcpy(&access->value, (const uint8_t *)block + offset,
               access->size < size - offset ? access->size : size - offset);
}

void pci_init(struct pci_function *function, struct pci_identity identity)
{
    *function = (struct pci_function){.last_link = PCI_CAPABILITY_LIST, .next_capability = 0x40};
    put(function->config, PCI_VENDOR_ID, identity.vendor, 2);
    put(function->config, PCI_DEVICE_ID, identity.device, 2);
    put(function->config, PCI_REVISION_ID, identity.revision, 1);
    put(function->config, PCI_CLASS_DEVICE, identity.class, 2);
    put(function->config, PCI_SUBSYSTEM_VENDOR_ID, identity.vendor, 2);
    put(function->config, PCI_SUBSYSTEM_ID, identity.subsystem, 2);
    put(function->writable, PCI_COMMAND, PCI_COMMAND_MEMORY | PCI_COMMAND_MASTER | PCI_COMMAND_INTX_DISABLE,
        2);
}

void pci_add_capability(struct pci_function *function, const void *capability, size_t size)
{
    uint8_t at = function->next_capability;

    assert(size % 4 == 0 && at + size < sizeof function->config);
    memcpy(function->config + at, capability, size);
    function->config[function->last_link] = at;
    function->config[PCI_STATUS] |= PCI_STATUS_CAP_LIST;
    function->last_link = at + PCI_CAP_LIST_NEXT;
    function->next_capability = (uint8_t)(at + size);
}

void pci_add_bar(struct pci_function *function, uint32_t address)
{
    const uint32_t msix[] = {PCI_CAP_ID_MSIX | (PCI_VECTORS - 1) << 16, PCI_BAR_MSIX_START, PENDING_OFFSET};

    put(function->config, PCI_BASE_ADDRESS_0, address, 4);
    put(function->writable, PCI_BASE_ADDRESS_0, ~(PCI_BAR_BYTES - 1U), 4);
    function->msix = function->next_capability;
    pci_add_capability(function, msix, sizeof msix);
    put(function->writable, function->msix + PCI_MSIX_FLAGS, PCI_MSIX_FLAGS_ENABLE | PCI_MSIX_FLAGS_MASKALL,
        2);
    for (unsigned i = 0; i < PCI_VECTORS; i++)
        function->vectors[i][VECTOR_CONTROL] = PCI_MSIX_ENTRY_CTRL_MASKBIT;
}

static void deliver_pending(struct pci_function *function, struct wiring *wiring)
{
    uint32_t flags = get(function, function->msix + PCI_MSIX_FLAGS, 2);

    if (!(flags & PCI_MSIX_FLAGS_ENABLE) || (flags & PCI_MSIX_FLAGS_MASKALL))
        return;
    for (unsigned i = 0; i < PCI_VECTORS; i++) {
        const uint32_t *vector = function->vectors[i];

        if (!(function->pending_vectors & 1UL << i) || (vector[VECTOR_CONTROL] & PCI_MSIX_ENTRY_CTRL_MASKBIT))
            continue;
        function->pending_vectors &= ~(1UL << i);
        wiring->send_msi(wiring->context,
                         (uint64_t)vector[VECTOR_ADDRESS_HIGH] << 32 | vector[VECTOR_ADDRESS_LOW],
                         vector[VECTOR_DATA]);
    }
}

void pci_interrupt(struct pci_function *function, struct wiring *wiring, unsigned vector)
{
    if (vector < PCI_VECTORS)
        function->pending_vectors |= 1UL << vector;
    deliver_pending(function, wiring);
}

static void write_config(struct pci_function *function, size_t offset, uint8_t byte)
{
    uint8_t mask = function->writable[offset];

    function->config[offset] = (function->config[offset] & ~mask) | (byte & mask);
}

void pci_access_config(struct pci_function *function, struct wiring *wiring, unsigned offset,
                       struct access *access)
{
    if (!access->write) {
        registers_read(function->config, sizeof function->config, offset, access);
        return;
    }
    for (unsigned i = 0; i < access->size && offset + i < sizeof function->config; i++)
        write_config(function, offset + i, (uint8_t)(access->value >> 8 * i));
    deliver_pending(function, wiring);
}

bool pci_decode(const struct pci_function *function, uint64_t address, unsigned *offset)
{
    uint64_t distance = address - get(function, PCI_BASE_ADDRESS_0, 4);

    *offset = (unsigned)distance;
    return (get(function, PCI_COMMAND, 2) & PCI_COMMAND_MEMORY) && distance < PCI_BAR_BYTES;
}

void pci_access_msix(struct pci_function *function, struct wiring *wiring, unsigned offset,
                     struct access *access)
{
    size_t in_table = offset - PCI_BAR_MSIX_START;

    if (access->write && in_table + access->size <= sizeof function->vectors) {
        memcpy((uint8_t *)function->vectors + in_table, &access->value, access->size);
        deliver_pending(function, wiring);
    } else if (offset >= PENDING_OFFSET) {
        registers_read(&function->pending_vectors, sizeof(uint64_t), offset - PENDING_OFFSET, access);
    } else {
        registers_read(function->vectors, sizeof function->vectors, in_table, access);
    }
}

void pci_state(struct pci_function *function, struct state_file *file)
{
    uint8_t config[PCI_CFG_SPACE_SIZE];

    memcpy(config, function->config, sizeof config);
    STATE_FIELD(file, config);
    for (size_t i = 0; i < sizeof config; i++)
        write_config(function, i, config[i]);
    state_require(file, memcmp(config, function->config, sizeof config) == 0);
    STATE_FIELD(file, function->vectors);
    STATE_FIELD(file, function->pending_vectors);
}
