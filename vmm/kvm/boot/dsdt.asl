/* The devices that a guest cannot find by probing. acpi.c rewrites the header. */
#include "vmm/kvm/state/layout.h"

DefinitionBlock ("", "DSDT", 2, "", "", 1)
{
    Name (\_S5, Package () { SLEEP_TYPE_OFF })

    Scope (\_SB)
    {
        Device (CPU0)
        {
            Name (_HID, "ACPI0007")
            Name (_UID, 0)
        }

        Device (COM1)
        {
            Name (_HID, EisaId ("PNP0501"))
            Name (_UID, 0)
            Name (_CRS, ResourceTemplate ()
            {
                IO (Decode16, PORT_SERIAL, PORT_SERIAL, 1, 8)
                Interrupt (ResourceConsumer, Edge, ActiveHigh, Exclusive) { SERIAL_IRQ }
            })
        }

        Device (PCI0)
        {
            Name (_HID, EisaId ("PNP0A03"))
            Name (_UID, 0)
            Name (_CRS, ResourceTemplate ()
            {
                WordBusNumber (ResourceProducer, MinFixed, MaxFixed, PosDecode, 0, 0, 0, 0, 1)
                IO (Decode16, PORT_PCI_ADDRESS, PORT_PCI_ADDRESS, 1, 8)
                DWordMemory (ResourceProducer, PosDecode, MinFixed, MaxFixed, NonCacheable, ReadWrite, 0,
                    LAYOUT_PCI_WINDOW, LAYOUT_PCI_WINDOW_LAST, 0,
                    LAYOUT_PCI_WINDOW_SIZE)
            })
        }
    }
}
