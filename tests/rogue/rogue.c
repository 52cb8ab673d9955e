/*
 * A guest kernel that misbehaves on request, and stands in for the agent. It is well behaved until its
 * snapshot is taken. Given a job with the tests' marker, it sends the job's standard input to the host as it
 * is, and then does the act that the variable ACT names.
 */
#include <linux/serial_reg.h>

#include "introspection/wire.h"
#include "tests/rogue/driver.h"
#include "vmm/kvm/state/layout.h"
#include "vmm/machine.h"

#define MIB (1U << 20)
#define RAM_BYTES (MACHINE_LOW_MIB * MIB) /* where the devices' addresses start */
#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

static struct queue control, from_host, to_host, disk;
static uint8_t inbox[4 * WIRE_MAX_PAYLOAD], input[MIB];

static struct job {
    bool marked, taking_input;
    size_t input_length;
    char act[16];
} job;

void rogue_main(void);

static void copy(void *to, const void *from, size_t length)
{
    for (size_t i = 0; i < length; i++)
        ((volatile uint8_t *)to)[i] = ((const uint8_t *)from)[i];
}

static bool starts_with(const void *bytes, const char *text)
{
    for (const char *letter = bytes; *text; letter++, text++)
        if (*letter != *text)
            return false;
    return true;
}

static void send_frame(uint16_t type, const void *payload, size_t length)
{
    struct wire_header header = {WIRE_MAGIC, type, length};

    queue_exchange(&to_host, &header, sizeof header, 0);
    queue_exchange(&to_host, payload, length, 0);
}

static void send_status(bool last)
{
    static struct wire_status status = {.time = 5000, .started = 1000};

    status.time++;
    status.last = last;
    status.processes = !last;
    send_frame(WIRE_STATUS, &status, sizeof status);
}

static void print(const char *text)
{
    port_write(PORT_SERIAL + UART_LCR, 1, UART_LCR_WLEN8);
    port_write(PORT_SERIAL + UART_MCR, 1, 0);
    for (; *text; text++)
        port_write(PORT_SERIAL, 1, (uint8_t)*text);
}

/* The ring that the device writes is at `used`, if that is set. The disk holds only ones. */
static void abuse_disk(void)
{
    static uint8_t request[16], status;
    static const struct {
        const char *name;
        struct descriptor second;
        uint16_t offers;
        uint32_t used;
    } abuses[] = {{"loop", {MIB, 1, NEXT, 1}, 1, 0},
                  {"outside", {RAM_BYTES - 1, 2, WRITABLE, 0}, 1, 0},
                  {"wrap", {UINT64_MAX, 2, WRITABLE, 0}, 1, 0},
                  {"index", {MIB, 1, NEXT, QUEUE_SIZE}, 1, 0},
                  {"indirect", {MIB, 16, INDIRECT, 0}, 1, 0},
                  {"overlap", {0, 60 * MIB, NEXT, 1}, 1, 0},
                  {"ahead", {MIB, 512, NEXT | WRITABLE, 2}, QUEUE_SIZE + 1, 0},
                  {"ring", {MIB, 512, NEXT | WRITABLE, 2}, 1, RAM_BYTES - 4},
                  {"self", {0, 512, NEXT | WRITABLE, 2}, 1, 0}};

    for (size_t i = 0; i < COUNT_OF(abuses); i++) {
        if (!starts_with(job.act, abuses[i].name))
            continue;

        struct device device = device_open(MACHINE_SLOT_DISK, 0);

        device_add_queue(&device, &disk, 0, abuses[i].used);
        device_start(&device);
        disk.descriptors[0] = (struct descriptor){(uintptr_t)request, sizeof request, NEXT, 1};
        disk.descriptors[1] = abuses[i].second;
        disk.descriptors[2] = (struct descriptor){(uintptr_t)&status, 1, WRITABLE, 0};
        if (starts_with(job.act, "self"))
            disk.descriptors[1].address = (uintptr_t)&disk;
        queue_offer(&disk, abuses[i].offers);
    }
}

/* The port that resets the machine comes last. */
static void touch_everything(void)
{
    static const unsigned slots[] = {MACHINE_SLOT_NET, MACHINE_SLOT_DISK, MACHINE_SLOT_ENTROPY};

    for (size_t i = 0; i < COUNT_OF(slots); i++) {
        volatile uint32_t *registers = at_address(device_open(slots[i], 0).common);

        for (size_t word = 0; word < 4096; word++)
            registers[word] = ~registers[word];
        send_status(false);
    }
    for (uint32_t port = 0; port <= UINT16_MAX; port++) {
        port_read((uint16_t)port, 4);
        if (port != PORT_RESET)
            port_write((uint16_t)port, 1, 0xff);
        if (port % 4096 == 0)
            send_status(false);
    }
    print("every port was touched\n");
    port_write(PORT_RESET, 1, 0xff);
}

static void flood_console(uint32_t bytes)
{
    for (uint32_t i = 0; i < bytes; i++) {
        while (!(port_read(PORT_SERIAL + UART_LSR, 1) & UART_LSR_THRE))
            continue;
        port_write(PORT_SERIAL, 1, i % 2 ? 0x1b : 'c');
        if (i % 8192 == 0)
            send_status(false);
    }
}

static void pause_briefly(void)
{
    for (uint64_t start = __builtin_ia32_rdtsc(); __builtin_ia32_rdtsc() - start < 200000000;)
        continue;
}

static _Noreturn void act(void)
{
    queue_exchange(&to_host, input, job.input_length, 0);
    abuse_disk();
    if (starts_with(job.act, "ports"))
        touch_everything();
    if (starts_with(job.act, "console"))
        flood_console(starts_with(job.act, "console-long") ? MIB + 1000 : MIB / 64);
    while (starts_with(job.act, "drip") || starts_with(job.act, "pour")) {
        send_frame(WIRE_CONTENT, input, starts_with(job.act, "drip") ? 4096 : WIRE_MAX_PAYLOAD);
        if (starts_with(job.act, "drip")) {
            send_status(false);
            pause_briefly();
        }
    }
    for (;;)
        if (!starts_with(job.act, "spin"))
            __asm__ volatile("cli; hlt");
}

static void take_frame(uint16_t type, const uint8_t *payload, size_t length)
{
    if (type == WIRE_SYNC) {
        send_frame(WIRE_HELLO, &(uint32_t){WIRE_VERSION}, sizeof(uint32_t));
    } else if (type == WIRE_FILE) {
        job.taking_input = ((const struct wire_file *)payload)->use == USE_INPUT;
    } else if (type == WIRE_DATA && job.taking_input && job.input_length + length <= sizeof input) {
        copy(input + job.input_length, payload, length);
        job.input_length += length;
    } else if (type == WIRE_VARIABLE && starts_with(payload, "ACT=") && length - 4 < sizeof job.act) {
        copy(job.act, payload + 4, length - 4);
    } else if (type == WIRE_VARIABLE) {
        job.marked |= starts_with(payload, "SAMPLE_IN_TEST_GUEST=1");
    } else if (type == WIRE_START && job.marked) {
        act();
    } else if (type == WIRE_START) {
        send_status(true);
    }
}

/* Virtio 1.2, section 5.3.6.2: the device is ready, then its port, which is then opened. */
static void open_channel(void)
{
    static const struct {
        uint32_t port;
        uint16_t event, value;
    } steps[] = {{0, 0, 1}, {MACHINE_CHANNEL_PORT, 3, 1}, {MACHINE_CHANNEL_PORT, 6, 1}};
    struct device console = device_open(MACHINE_SLOT_CHANNEL, 1U << 1);

    device_add_queue(&console, &control, 3, 0);
    device_add_queue(&console, &from_host, 4, 0);
    device_add_queue(&console, &to_host, 5, 0);
    device_start(&console);
    for (size_t i = 0; i < COUNT_OF(steps); i++)
        queue_exchange(&control, &steps[i], sizeof steps[i], 0);
}

void rogue_main(void)
{
    const struct wire_header *header = (const struct wire_header *)inbox;

    open_channel();
    send_frame(WIRE_HELLO, &(uint32_t){WIRE_VERSION}, sizeof(uint32_t));
    for (size_t held = 0;;) {
        held += queue_exchange(&from_host, inbox + held, WIRE_MAX_PAYLOAD, WRITABLE);
        while (held >= sizeof *header && held >= sizeof *header + header->length) {
            size_t size = sizeof *header + header->length;

            take_frame(header->type, inbox + sizeof *header, header->length);
            copy(inbox, inbox + size, held -= size);
        }
    }
}
