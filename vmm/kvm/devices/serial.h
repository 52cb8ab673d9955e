/* A 16550A UART that only transmits, and is always ready to. */
#pragma once

#include "vmm/kvm/devices/wiring.h"
#include "vmm/kvm/state/state_file.h"

#define SERIAL_REGISTERS 8

struct serial {
    uint8_t interrupts_enabled, fifo_control, line_control, modem_control, scratch, divisor[2];
    bool interrupt_pending;
    uint8_t line[256];
    size_t line_length;
};

void serial_access(struct serial *serial, struct wiring *wiring, unsigned offset, struct access *access);
/* Prints the part of a line that is waiting for its end. */
void serial_flush(struct serial *serial, struct wiring *wiring);
void serial_state(struct serial *serial, struct state_file *file);
