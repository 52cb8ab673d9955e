/* The virtqueues and every device's registers. An input is a list of a guest's steps. */
#include <sys/socket.h>

#include "tests/fuzz/fuzzing.h"
#include "tests/unit/driver.h"

enum step {
    STEP_PORT,
    STEP_REGISTER,
    STEP_RAM,
    STEP_START_QUEUE,
    STEP_REQUEST,
    STEP_NOTIFY,
    STEP_HOST_INPUT,
    STEPS
};

static int tap[2], channel[2];

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
    require(socketpair(AF_UNIX, SOCK_DGRAM | SOCK_NONBLOCK, 0, tap) == 0 &&
                socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, channel) == 0,
            "there are sockets");
    return 0;
}

static struct access take_access(struct cursor *input, unsigned sizes)
{
    uint32_t shape = take_number(input, 1);
    struct access access = {.write = shape & 1, .size = 1 + shape / 2 % sizes};

    if (access.write && !cursor_copy(input, &access.value, access.size))
        input->left = 0;
    return access;
}

static void use_register(struct board *board, struct cursor *input, bool port)
{
    uint32_t address = take_number(input, 2);
    struct access access = take_access(input, port ? 4 : 8);

    if (port)
        board_access_port(board, (uint16_t)address, &access);
    else
        board_access_memory(board, LAYOUT_PCI_WINDOW + address, &access);
}

static void take_step(struct board *board, struct cursor *input)
{
    uint32_t step = take_number(input, 1) % STEPS;
    uint32_t operand = step > STEP_REGISTER ? take_number(input, 2) : 0;
    unsigned device = (operand >> 8) % BOARD_VIRTIO_DEVICES, queue = operand % 8;
    struct cursor bytes;

    if (step == STEP_PORT || step == STEP_REGISTER) {
        use_register(board, input, step == STEP_PORT);
    } else if (step == STEP_START_QUEUE) {
        start_queue(board, device, queue);
    } else if (step == STEP_REQUEST) {
        lay_request(board, operand >> 8, operand & 0xff);
    } else if (step == STEP_NOTIFY) {
        write_memory(board, LAYOUT_PCI_WINDOW + device * PCI_BAR_BYTES + NOTIFY, 2, queue);
    } else if (!cursor_take_counted(input, 1, &bytes)) {
        input->left = 0;
    } else if (step == STEP_RAM) {
        memcpy(ram(board, operand % (RAM_BYTES - UINT8_MAX)), bytes.data, bytes.left);
    } else {
        send(operand % 2 ? tap[1] : channel[1], bytes.data, bytes.left, 0);
        board_deliver(board);
    }
}

static void require_restorable(struct board *board)
{
    struct error error;
    struct state_file saving = state_file_for_saving(&error);

    board_state(board, &saving);
    state_file_finish(&saving);
    board_init(board, board->wiring);

    struct state_file loading = state_file_for_loading(buffer_cursor(&saving.saved), &error);

    board_state(board, &loading);
    require(state_file_finish(&loading), "whatever state a guest reaches can be restored");
    buffer_free(&saving.saved);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct cursor input = {data, size};
    struct board *board = make_board();
    const int ends[] = {tap[0], tap[1], channel[0], channel[1]};
    uint8_t rest[RAM_BYTES];

    board->wiring.tap = tap[0];
    board->wiring.channel = channel[0];
    while (input.left && !board->wiring.broken && !board->down)
        take_step(board, &input);
    require_restorable(board);
    for (size_t i = 0; i < COUNT_OF(ends); i++)
        while (read(ends[i], rest, sizeof rest) >= 0)
            continue;
    free_board(board);
    return 0;
}
