/* Decoding captures that are made here, segment by segment. */
#include "tests/unit/testing.h"

#include <netinet/tcp.h>

#include "capture/decode/tls.h"
#include "capture/decode/web/web.h"
#include "common/guest.h"

#define FIRST_SEQUENCE 0xfffffff0U /* so that the numbers wrap */

static const char request[] = "POST /a?b HTTP/1.1\r\nHost: Gate.test:81\r\nContent-Length: 4\r\n\r\nid=1"
                              "GET /next HTTP/1.1\r\nHost: gate.test\r\n\r\n";
/* The first body is "hello", by gzip, in two chunks. */
static const char response[] =
    "HTTP/1.1 200 OK\r\nContent-Encoding: gzip\r\nTransfer-Encoding: chunked\r\n\r\n"
    "c\r\n\x1f\x8b\x08\0\0\0\0\0\0\3\xcb\x48\r\nd\r\n\xcd\xc9\xc9\7\0\x86\xa6\x10\x36\5\0\0\0\r\n0\r\n\r\n"
    "HTTP/1.1 404 Not Found\r\n\r\nto the end";

static void add_number(struct buffer *bytes, uint32_t number, int width)
{
    while (width--)
        buffer_add(bytes, &(uint8_t){(uint8_t)(number >> 8 * width)}, 1);
}

static void add_segment(struct buffer *file, int direction, uint32_t offset, uint8_t flags,
                        struct cursor data)
{
    static const uint8_t macs[][6] = {{0xfa, 0x16, 0x3e, 0x4b, 0x7c, 0x21}, {GUEST_GATEWAY_MAC}};
    static const uint32_t addresses[] = {0x0a180011, 0xc0000201}, ports[] = {40000, 81};
    uint32_t length = 54 + (uint32_t)data.left;

    buffer_add(file, (uint32_t[]){1, 0, length, length}, 16);
    buffer_add(file, macs[!direction], 6);
    buffer_add(file, macs[direction], 6);
    add_number(file, 0x08004500, 4);
    add_number(file, length - 14, 2);
    buffer_add(file, "\0\0\0\0\x40\6\0\0", 8);
    add_number(file, addresses[direction], 4);
    add_number(file, addresses[!direction], 4);
    add_number(file, ports[direction] << 16 | ports[!direction], 4);
    add_number(file, FIRST_SEQUENCE + offset, 4);
    buffer_add(file, (uint8_t[]){0, 0, 0, 0, 0x50, flags, 0xff, 0xff, 0, 0, 0, 0}, 12);
    buffer_add(file, data.data, data.left);
}

static struct buffer open_connection(void)
{
    struct buffer file = {0};

    buffer_add(&file, (uint32_t[]){0xa1b2c3d4, 0x40002, 0, 0, 2048, 1}, 24);
    add_segment(&file, SENT, 0, TH_SYN, cursor_of(""));
    add_segment(&file, RECEIVED, 0, TH_SYN | TH_ACK, cursor_of(""));
    return file;
}

/* Random pieces, which overlap and repeat, until every byte has gone at least once. */
static void add_in_pieces(struct buffer *file, struct dice *dice, int direction, const char *text,
                          size_t length)
{
    char *gone = xcalloc(length, 1);

    while (memchr(gone, false, length)) {
        uint32_t start = roll(dice, length),
                 count = 1 + roll(dice, length - start < 40 ? length - start : 40);

        add_segment(file, direction, 1 + start, TH_ACK,
                    (struct cursor){(const uint8_t *)text + start, count});
        memset(gone + start, true, count);
    }
    free(gone);
}

static struct web decode(const struct flow *flow)
{
    return web_read((const struct stream *[]){&flow->sides[SENT].stream, &flow->sides[RECEIVED].stream},
                    1000);
}

static void http_survives_any_order_of_segments(void **state)
{
    struct dice dice = dice_make();

    for (int round = 0; round < 200; round++) {
        struct buffer file = open_connection();
        struct flows flows = {0};
        struct error error;

        add_in_pieces(&file, &dice, SENT, request, sizeof request - 1);
        add_in_pieces(&file, &dice, RECEIVED, response, sizeof response - 1);
        assert_true(flows_read(buffer_cursor(&file), &flows, &error));
        assert_int_equal(flows.count, 1);
        assert_int_equal(flows.items[0]->sides[SENT].bytes, sizeof request - 1);
        assert_string_equal(buffer_text(&flows.items[0]->sides[SENT].stream.bytes), request);

        struct web web = decode(flows.items[0]);
        const struct http_exchange *first = exchanges_at(&web.exchanges, 0),
                                   *second = exchanges_at(&web.exchanges, 1);

        assert_string_equal(first->target, "/a?b");
        assert_string_equal(buffer_text(&first->messages[SENT].body), "id=1");
        assert_string_equal(buffer_text(&first->messages[RECEIVED].body), "hello");
        assert_int_equal(second->status, 404);
        assert_string_equal(buffer_text(&second->messages[RECEIVED].body), "to the end");
        exchanges_free(&web.exchanges);
        flows_free(&flows);
        buffer_free(&file);
    }
}

static void bytes_after_a_gap_are_counted_but_not_decoded(void **state)
{
    struct buffer file = open_connection();
    struct flows flows = {0};
    struct error error;

    add_segment(&file, SENT, 1, TH_ACK, cursor_of("ab"));
    add_segment(&file, SENT, 9, TH_ACK, cursor_of("xyz"));
    add_segment(&file, SENT, 9, TH_ACK, cursor_of("xyz"));
    assert_true(flows_read(buffer_cursor(&file), &flows, &error));
    assert_string_equal(buffer_text(&flows.items[0]->sides[SENT].stream.bytes), "ab");
    assert_int_equal(flows.items[0]->sides[SENT].bytes, 5);
    assert_true(flows.items[0]->sides[SENT].has_gap);
    flows_free(&flows);
    buffer_free(&file);
}

static void a_damaged_capture_is_read_as_far_as_it_goes(void **state)
{
    struct dice dice = dice_make();
    struct buffer file = open_connection();
    size_t found = 0;

    add_segment(&file, SENT, 1, TH_ACK, cursor_of(request));
    add_segment(&file, RECEIVED, 1, TH_ACK, (struct cursor){(const uint8_t *)response, sizeof response - 1});
    for (int round = 0; round < 5000; round++) {
        struct cursor damaged = damage(&dice, file.data, file.length);
        struct flows flows = {0};
        struct error error;

        flows_read(damaged, &flows, &error);
        for (size_t i = 0; i < flows.count; i++, found++) {
            struct web web = decode(flows.items[i]);

            exchanges_free(&web.exchanges);
        }
        flows_free(&flows);
        free((void *)damaged.data);
    }
    assert_true(found > 4000);
    buffer_free(&file);
}

static void add_counted(struct buffer *bytes, int width, const void *part, size_t length)
{
    add_number(bytes, (uint32_t)length, width);
    buffer_add(bytes, part, length);
}

/* The browser's hello that FoxIO's description of JA4 works through, with GREASE, in two records. */
static struct buffer example_hello(void)
{
    static const char ciphers[] =
        "\x2a\x2a\x13\x01\x13\x02\x13\x03\xc0\x2b\xc0\x2f\xc0\x2c\xc0\x30\xcc\xa9\xcc\xa8"
        "\xc0\x13\xc0\x14\0\x9c\0\x9d\0\x2f\0\x35";
    static const struct {
        uint16_t type, length;
        const char *data;
    } extensions[] = {{0x3a3a},
                      {0x1b},
                      {0, 11, "\0\x09\0\0\6a.test"},
                      {0x33},
                      {0x10, 5, "\0\3\2h2"},
                      {0x4469},
                      {0x17},
                      {0x2d},
                      {0xd, 18, "\0\x10\4\3\x08\4\4\1\5\3\x08\5\5\1\x08\6\6\1"},
                      {5},
                      {0x23},
                      {0x12},
                      {0x2b, 7, "\6\x1a\x1a\3\4\3\3"},
                      {0xff01},
                      {0xb, 2, "\1\0"},
                      {0xa, 4, "\0\2\0\x1d"},
                      {0x15}};
    struct buffer list = {0}, body = {0}, message = {0}, records = {0};

    for (size_t i = 0; i < COUNT_OF(extensions); i++) {
        add_number(&list, extensions[i].type, 2);
        add_counted(&list, 2, extensions[i].length ? extensions[i].data : "", extensions[i].length);
    }
    buffer_add(&body, (uint8_t[35]){3, 3}, 35);
    add_counted(&body, 2, ciphers, sizeof ciphers - 1);
    add_counted(&body, 1, "", 1);
    add_counted(&body, 2, list.data, list.length);
    add_number(&message, 1, 1);
    add_counted(&message, 3, body.data, body.length);
    add_number(&records, 0x160301, 3);
    add_counted(&records, 2, message.data, 50);
    add_number(&records, 0x160301, 3);
    add_counted(&records, 2, message.data + 50, message.length - 50);
    buffer_free(&list);
    buffer_free(&body);
    buffer_free(&message);
    return records;
}

static void ja4_is_that_of_the_published_example(void **state)
{
    struct buffer records = example_hello();
    struct dice dice = dice_make();
    struct tls_hello hello;

    assert_true(tls_read_hello(buffer_cursor(&records), &hello));
    assert_string_equal(hello.name, "a.test");
    assert_string_equal(hello.ja4, "t13d1516h2_8daaf6152771_e5627efa2ab1");
    free(hello.name);
    for (int round = 0; round < 10000; round++) {
        struct cursor damaged = damage(&dice, records.data, records.length);

        if (tls_read_hello(damaged, &hello)) {
            assert_int_equal(strlen(hello.ja4), 36);
            free(hello.name);
        }
        tls_judge(damaged, true);
        free((void *)damaged.data);
    }
    buffer_free(&records);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(http_survives_any_order_of_segments),
                                       cmocka_unit_test(bytes_after_a_gap_are_counted_but_not_decoded),
                                       cmocka_unit_test(a_damaged_capture_is_read_as_far_as_it_goes),
                                       cmocka_unit_test(ja4_is_that_of_the_published_example)};

    return cmocka_run_group_tests(tests, NULL, NULL);
}
