#include "tests/unit/testing.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/io.h"
#include "common/limits.h"
#include "common/spool.h"
#include "detonator/run/delivery.h"
#include "introspection/frames.h"

/* Stretches of zeros and of other bytes, of any length, added both to the spool and to its naive model. */
static void add_file(struct dice *dice, struct spool *spool, struct buffer *model)
{
    for (uint32_t stretches = roll(dice, 6); stretches; stretches--) {
        size_t length = roll(dice, roll(dice, 2) ? 9000 : 200000);
        uint8_t *bytes = xcalloc(length + 1, 1);

        for (uint32_t marks = roll(dice, 3); length && marks; marks--)
            bytes[roll(dice, (uint32_t)length)] = (uint8_t)(1 + roll(dice, 255));
        spool_add(spool, bytes, length);
        buffer_add(model, bytes, length);
        free(bytes);
    }
}

static void assert_same(struct cursor bytes, const struct buffer *model)
{
    assert_int_equal(bytes.left, model->length);
    assert_memory_equal(bytes.data, buffer_text(model), bytes.left);
}

static void what_is_spooled_comes_back_mapped_or_copied(void **state)
{
    struct dice dice = dice_make();
    struct spool spool = {memfd_create("spool", 0)};
    struct error error;

    for (int round = 0; round < 300; round++) {
        size_t start = spool.start;
        int copy = memfd_create("copy", 0);
        struct buffer model = {0};
        struct cursor bytes = {0};

        add_file(&dice, &spool, &model);
        if (roll(&dice, 2))
            bytes = spool_map(&spool);
        else
            assert_true(extent_copy(spool_take(&spool), copy) && map_file(copy, &bytes, &error));
        assert_same(bytes, &model);
        unmap_file(bytes);
        if (roll(&dice, 2))
            spool_rewind(&spool, start);
        buffer_free(&model);
        close(copy);
    }
    assert_true(spool_check(&spool, &error));
}

static void padding_takes_no_room(void **state)
{
    struct spool spool = {memfd_create("spool", 0)};
    struct stat status;

    assert_false(spool_add_all(&spool, open("/dev/zero", O_RDONLY), 64 * MIB));
    assert_int_equal(spool_take(&spool).length, 64 * MIB);
    assert_true(fstat(spool.fd, &status) == 0 && status.st_blocks == 0);
}

static void a_failed_write_is_remembered(void **state)
{
    struct spool spool = {open("/dev/full", O_RDWR)};
    struct error error;

    spool_add(&spool, "bytes", 5);
    assert_int_equal(spool_take(&spool).length, 0);
    assert_false(spool_check(&spool, &error));
    assert_contains(error.message, "No space left");
}

static void receive(struct cursor stream, struct buffer *received)
{
    static const uint8_t zeros[WIRE_MAX_PAYLOAD];

    for (struct frame frame; frame_take(&stream, &frame) == FRAME_WHOLE;)
        if (frame.type == WIRE_ZEROS)
            buffer_add(received, zeros, cursor_little(frame.payload, 0, 4));
        else
            buffer_add(received, frame.payload.data, frame.payload.left);
    assert_int_equal(stream.left, 0);
}

static void a_delivery_keeps_its_order_in_small_parts(void **state)
{
    struct dice dice = dice_make();
    struct spool spool = {memfd_create("spool", 0)};
    struct buffer model = {0}, received = {0}, part = {0};
    struct delivery delivery = {0};
    struct error error;

    for (int file = 0; file < 100; file++) {
        add_file(&dice, &spool, &model);
        delivery_add_content(&delivery, spool_take(&spool));
        frame_add(&delivery.frames, WIRE_ARGUMENT, "between", 7, NULL, 0);
        buffer_add_text(&model, "between");
    }
    for (; delivery_give(&delivery, &part, &error) && part.length; buffer_clear(&part)) {
        assert_in_range(part.length, 1, MIB + 2UL * WIRE_MAX_PAYLOAD);
        receive(buffer_cursor(&part), &received);
    }
    assert_same(buffer_cursor(&received), &model);
    delivery_free(&delivery);
    buffer_free(&part);
    buffer_free(&received);
    buffer_free(&model);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(what_is_spooled_comes_back_mapped_or_copied),
                                       cmocka_unit_test(padding_takes_no_room),
                                       cmocka_unit_test(a_failed_write_is_remembered),
                                       cmocka_unit_test(a_delivery_keeps_its_order_in_small_parts)};

    return cmocka_run_group_tests(tests, NULL, NULL);
}
