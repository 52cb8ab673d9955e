/* The VMM's devices, driven through their registers by a hostile guest. None of this needs KVM. */
#include "tests/unit/testing.h"

#include "tests/unit/driver.h"

static uint8_t ask_disk(struct board *board, uint32_t type, uint64_t sector)
{
    lay_request(board, type, sector);
    write_memory(board, DISK_BAR + NOTIFY, 2, 0);
    return *(uint8_t *)ram(board, STATUS);
}

static void the_disk_reads_within_its_size_and_never_writes(void **state)
{
    struct board *board = make_board();

    start_queue(board, 1, 0);
    assert_int_equal(ask_disk(board, VIRTIO_BLK_T_OUT, 1), VIRTIO_BLK_S_IOERR);
    assert_int_equal(ask_disk(board, VIRTIO_BLK_T_IN, 1), VIRTIO_BLK_S_OK);
    assert_string_equal(ram(board, DATA), "second");
    assert_int_equal(ask_disk(board, VIRTIO_BLK_T_IN, 2), VIRTIO_BLK_S_IOERR);
    assert_int_equal(ask_disk(board, VIRTIO_BLK_T_IN, (1ULL << 55) + 1), VIRTIO_BLK_S_IOERR);
    free_board(board);
}

static uint8_t ask_scratch(struct board *board, uint32_t type, uint64_t sector)
{
    lay_request(board, type, sector);
    write_memory(board, LAYOUT_PCI_WINDOW + 4 * PCI_BAR_BYTES + NOTIFY, 2, 0);
    return *(uint8_t *)ram(board, STATUS);
}

static void the_scratch_disk_writes_within_its_size(void **state)
{
    struct board *board = make_board();

    start_queue(board, 4, 0);
    memcpy(ram(board, DATA), "written", sizeof "written");
    assert_int_equal(ask_scratch(board, VIRTIO_BLK_T_OUT, 1), VIRTIO_BLK_S_OK);
    assert_int_equal(ask_scratch(board, VIRTIO_BLK_T_OUT, 2), VIRTIO_BLK_S_IOERR);
    assert_int_equal(ask_scratch(board, VIRTIO_BLK_T_OUT, 1ULL << 55), VIRTIO_BLK_S_IOERR);
    assert_int_equal(ask_scratch(board, VIRTIO_BLK_T_IN, 0), VIRTIO_BLK_S_OK);
    assert_string_equal(ram(board, DATA), "");
    assert_int_equal(ask_scratch(board, VIRTIO_BLK_T_IN, 1), VIRTIO_BLK_S_OK);
    assert_string_equal(ram(board, DATA), "written");
    assert_int_equal(lseek(board->wiring.scratch.fd, 0, SEEK_END), 1024);
    free_board(board);
}

static void a_malformed_chain_ends_the_run_with_a_reason(void **state)
{
    static const struct {
        struct vring_desc second;
        const char *reason;
    } cases[] = {{{RAM_BYTES - 1, 2, 0, 0}, "outside its memory"},
                 {{UINT64_MAX, 2, 0, 0}, "outside its memory"},
                 {{DATA, 1, VRING_DESC_F_NEXT, 1}, "loops"},
                 {{DATA, 1, VRING_DESC_F_NEXT, QUEUE_SIZE}, "outside its queue"},
                 {{DATA, 1, VRING_DESC_F_NEXT | VRING_DESC_F_WRITE, 0}, "after a writable one"},
                 {{DATA, 16, VRING_DESC_F_INDIRECT, 0}, "indirect"},
                 {{DATA, 1, 0, 0}, "no status"}};

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct board *board = make_board();

        start_queue(board, 1, 0);
        lay_request(board, VIRTIO_BLK_T_IN, 0)[1] = cases[i].second;
        write_memory(board, DISK_BAR + NOTIFY, 2, 0);
        assert_true(board->wiring.broken);
        assert_contains(board->wiring.fault.message, cases[i].reason);
        free_board(board);
    }
}

static void act_at_random(struct board *board, struct dice *dice, unsigned device, unsigned queue)
{
    static const uint16_t ports[] = {PORT_SERIAL, PORT_PCI_ADDRESS};
    static const unsigned regions[] = {0, 0x20, 0x100, 0x200, PCI_BAR_MSIX_START, PCI_BAR_BYTES - 0x20};
    uint64_t bar = LAYOUT_PCI_WINDOW + device * PCI_BAR_BYTES;
    struct access access = {roll(dice, 2), 1U << roll(dice, 3),
                            roll(dice, 2) ? roll(dice, 9) : ~roll(dice, 4096)};

    lay_request(board, roll(dice, 2), roll(dice, 3));
    *(uint8_t *)ram(board, roll(dice, 3 * sizeof(struct vring_desc))) = (uint8_t)roll(dice, 17);
    if (roll(dice, 2))
        board_access_port(board, ports[roll(dice, COUNT_OF(ports))] + roll(dice, 8), &access);
    else
        board_access_memory(board, bar + regions[roll(dice, COUNT_OF(regions))] + roll(dice, 0x20), &access);
    write_memory(board, bar + NOTIFY, 2, queue);
    board_deliver(board);
}

static void no_guest_reaches_past_its_memory(void **state)
{
    struct dice dice = dice_make();
    unsigned served = 0, broken = 0;

    for (int round = 0; round < 4000; round++) {
        struct board *board = make_board();
        unsigned device = roll(&dice, BOARD_VIRTIO_DEVICES),
                 queue = roll(&dice, 2) * roll(&dice, VIRTIO_MAX_QUEUES);

        start_queue(board, device, queue);
        for (int step = 0; step < 30 && !board->wiring.broken; step++)
            act_at_random(board, &dice, device, queue);
        served += board->virtio[device].registers.queues[queue].next > 0;
        broken += board->wiring.broken;
        free_board(board);
    }
    assert_true(served > 500 && broken > 500);
}

static bool load(struct board *board, struct cursor saved, struct error *error)
{
    struct state_file file = state_file_for_loading(saved, error);

    board_state(board, &file);
    return state_file_finish(&file);
}

static void a_restored_board_goes_on_and_a_damaged_state_does_no_harm(void **state)
{
    struct board *first = make_board(), *second = make_board();
    struct dice dice = dice_make();
    struct error error;
    struct state_file file = state_file_for_saving(&error);

    start_queue(first, 1, 0);
    ask_disk(first, VIRTIO_BLK_T_IN, 0);
    board_state(first, &file);
    assert_true(state_file_finish(&file));
    assert_false(load(second, (struct cursor){file.saved.data, file.saved.length - 1}, &error));
    assert_true(load(second, (struct cursor){file.saved.data, file.saved.length}, &error));
    memcpy(ram(second, 0), ram(first, 0), RAM_BYTES);
    assert_int_equal(ask_disk(second, VIRTIO_BLK_T_IN, 1), VIRTIO_BLK_S_OK);
    assert_int_equal(((struct vring_used *)ram(second, USED))->idx, 2);

    for (int round = 0; round < 3000; round++) {
        struct board *board = make_board();
        struct cursor saved = damage(&dice, file.saved.data, file.saved.length);

        if (load(board, saved, &error))
            act_at_random(board, &dice, 1, 0);
        free((void *)saved.data);
        free_board(board);
    }
    buffer_free(&file.saved);
    free_board(second);
    free_board(first);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_disk_reads_within_its_size_and_never_writes),
        cmocka_unit_test(the_scratch_disk_writes_within_its_size),
        cmocka_unit_test(a_malformed_chain_ends_the_run_with_a_reason),
        cmocka_unit_test(no_guest_reaches_past_its_memory),
        cmocka_unit_test(a_restored_board_goes_on_and_a_damaged_state_does_no_harm)};

    return cmocka_run_group_tests(tests, NULL, NULL);
}
