/* Where things are in the guest's physical address space and among its I/O ports. dsdt.asl uses this too. */
#pragma once

#define LAYOUT_START_INFO 0x6000
#define LAYOUT_LOW_RAM_END 0x9fc00
#define LAYOUT_ACPI 0xe0000
#define LAYOUT_SMBIOS 0xf0000
#define LAYOUT_HIGH_RAM 0x100000

#define LAYOUT_PCI_WINDOW 0xe0000000
#define LAYOUT_PCI_WINDOW_SIZE 0x10000000
#define LAYOUT_PCI_WINDOW_LAST 0xefffffff /* spelt out, since iasl does no sums in a resource */
#define LAYOUT_IOAPIC 0xfec00000
#define LAYOUT_LAPIC 0xfee00000
#define LAYOUT_TSS 0xfffbd000 /* three pages that Intel's KVM needs for itself */

#define PORT_KEYBOARD_COMMAND 0x64
#define PORT_SERIAL 0x3f8
#define PORT_SLEEP 0x600
#define PORT_PCI_ADDRESS 0xcf8
#define PORT_RESET 0xcf9
#define PORT_PCI_DATA 0xcfc

#define SERIAL_IRQ 4
#define RESET_VALUE 0x06
#define SLEEP_TYPE_OFF 5
