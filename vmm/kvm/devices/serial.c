#include "vmm/kvm/devices/serial.h"

#include <linux/serial_reg.h>

#include "vmm/kvm/state/layout.h"

#define FIFOS_WORK 0xc0

void serial_flush(struct serial *serial, struct wiring *wiring)
{
    if (serial->line_length)
        wiring->print(wiring->context, serial->line, serial->line_length);
    serial->line_length = 0;
}

static void announce_empty(struct serial *serial, struct wiring *wiring)
{
    bool wanted = serial->interrupts_enabled & UART_IER_THRI;

    if (wanted && !serial->interrupt_pending)
        wiring->pulse_irq(wiring->context, SERIAL_IRQ);
    serial->interrupt_pending = wanted;
}

static void transmit(struct serial *serial, struct wiring *wiring, uint8_t byte)
{
    if (!(serial->modem_control & UART_MCR_LOOP))
        serial->line[serial->line_length++] = byte;
    if (byte == '\n' || serial->line_length == sizeof serial->line)
        serial_flush(serial, wiring);
    announce_empty(serial, wiring);
}

static uint8_t identify_interrupt(struct serial *serial)
{
    uint8_t cause = serial->interrupt_pending ? UART_IIR_THRI : UART_IIR_NO_INT;

    serial->interrupt_pending = false;
    return cause | (serial->fifo_control & UART_FCR_ENABLE_FIFO ? FIFOS_WORK : 0);
}

static void plain(uint8_t *reg, struct access *access)
{
    if (access->write)
        *reg = (uint8_t)access->value;
    else
        access->value = *reg;
}

void serial_access(struct serial *serial, struct wiring *wiring, unsigned offset, struct access *access)
{
    if (offset <= UART_DLM && (serial->line_control & UART_LCR_DLAB)) {
        plain(&serial->divisor[offset], access);
        return;
    }
    switch (offset) {
    case UART_TX:
        if (access->write)
            transmit(serial, wiring, (uint8_t)access->value);
        access->value = 0;
        break;
    case UART_IER:
        access->value &= 0x0f;
        plain(&serial->interrupts_enabled, access);
        if (access->write)
            announce_empty(serial, wiring);
        break;
    case UART_IIR:
        if (access->write)
            serial->fifo_control = (uint8_t)access->value;
        else
            access->value = identify_interrupt(serial);
        break;
    case UART_LCR:
        plain(&serial->line_control, access);
        break;
    case UART_MCR:
        plain(&serial->modem_control, access);
        break;
    case UART_LSR:
        access->value = UART_LSR_THRE | UART_LSR_TEMT;
        break;
    case UART_MSR:
        access->value = UART_MSR_DCD | UART_MSR_DSR | UART_MSR_CTS;
        break;
    default:
        plain(&serial->scratch, access);
    }
}

void serial_state(struct serial *serial, struct state_file *file)
{
    state_section(file, "serial");
    STATE_FIELD(file, serial->interrupts_enabled);
    STATE_FIELD(file, serial->fifo_control);
    STATE_FIELD(file, serial->line_control);
    STATE_FIELD(file, serial->modem_control);
    STATE_FIELD(file, serial->scratch);
    STATE_FIELD(file, serial->divisor);
    state_flag(file, &serial->interrupt_pending);
}
