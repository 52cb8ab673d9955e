/* One PCI function: its configuration space, a single memory BAR, and MSI-X. There is no interrupt pin. */
#pragma once

#include <linux/pci_regs.h>

#include "vmm/kvm/devices/wiring.h"
#include "vmm/kvm/state/state_file.h"

#define PCI_BAR_BYTES 0x4000
#define PCI_BAR_MSIX_START 0x2000 /* the BAR is the device's below this, and MSI-X's from here */
#define PCI_VECTORS 8

struct pci_function {
    uint8_t config[PCI_CFG_SPACE_SIZE];
    uint8_t writable[PCI_CFG_SPACE_SIZE]; /* the bits of `config` that the guest may change */
    uint8_t last_link, next_capability, msix;
    uint32_t vectors[PCI_VECTORS][PCI_MSIX_ENTRY_SIZE / 4];
    uint64_t pending_vectors;
};

struct pci_identity {
    uint16_t vendor, device, class, subsystem;
    uint8_t revision;
};

void pci_init(struct pci_function *function, struct pci_identity identity);
/* Gives the function its BAR, at this address, and MSI-X. */
void pci_add_bar(struct pci_function *function, uint32_t address);
/* The capability's second byte, its link, is filled in here. */
void pci_add_capability(struct pci_function *function, const void *capability, size_t size);

void pci_access_config(struct pci_function *function, struct wiring *wiring, unsigned offset,
                       struct access *access);
/* Whether the address is in the function's BAR, and where. */
bool pci_decode(const struct pci_function *function, uint64_t address, unsigned *offset);
void pci_access_msix(struct pci_function *function, struct wiring *wiring, unsigned offset,
                     struct access *access);
/* A vector that the function does not have raises nothing. */
void pci_interrupt(struct pci_function *function, struct wiring *wiring, unsigned vector);
void pci_state(struct pci_function *function, struct state_file *file);

/* Reads from a block of registers. What lies past its end reads as zero. */
void registers_read(const void *block, size_t size, size_t offset, struct access *access);
