/* The decoders of HTTP/2, WebSocket, QUIC and Redis give the same whichever way the bytes are split. */
#include "tests/unit/testing.h"

#include <fcntl.h>

#include "capture/decode/quic.h"
#include "capture/decode/redis.h"
#include "capture/decode/web/http2.h"
#include "capture/decode/web/websocket.h"
#include "common/limits.h"

#define ROUNDS 300
#define BYTES(text) ((struct cursor){(const uint8_t *)(text), sizeof(text) - 1})

static struct cursor take_piece(struct dice *dice, struct cursor *rest)
{
    struct cursor piece = cursor_first(*rest, 1 + roll(dice, roll(dice, 2) ? 9 : 9000));

    cursor_take(rest, piece.left);
    return piece;
}

static void collect(void *context, enum websocket_opcode opcode, struct cursor message)
{
    buffer_printf(context, "%d:", opcode);
    buffer_add(context, message.data, message.left);
}

static void hear_frames(struct dice *dice, struct cursor frames, size_t room, struct buffer *heard)
{
    struct websocket *websocket = websocket_open(room, collect, heard);

    while (frames.left && websocket_take(websocket, take_piece(dice, &frames)))
        ;
    websocket_finish(websocket);
    websocket_free(websocket);
}

static void a_websocket_message_of_any_length_comes_back(void **state)
{
    static const size_t lengths[] = {0, 1, 125, 126, 127, 65535, 65536, 70000};
    struct dice dice = dice_make();

    for (size_t i = 0; i < COUNT_OF(lengths); i++) {
        struct buffer message = {0}, frames = {0}, heard = {0};

        while (message.length < lengths[i])
            buffer_add(&message, &(uint8_t){(uint8_t)roll(&dice, 256)}, 1);
        websocket_write(&frames, WEBSOCKET_BINARY, buffer_cursor(&message));
        hear_frames(&dice, buffer_cursor(&frames), MIB, &heard);
        assert_int_equal(heard.length, 2 + lengths[i]);
        assert_memory_equal(heard.data + 2, buffer_text(&message), lengths[i]);
        buffer_free(&heard);
        buffer_free(&frames);
        buffer_free(&message);
    }
}

/* The frames are the examples of RFC 6455, 5.7, and of RFC 7692, 7.2.3.2. */
static void masked_split_and_compressed_messages_are_read(void **state)
{
    struct dice dice = dice_make();

    for (int round = 0; round < ROUNDS; round++) {
        struct buffer heard = {0};

        hear_frames(&dice,
                    BYTES("\x81\x85\x37\xfa\x21\x3d\x7f\x9f\x4d\x51\x58"
                          "\x01\x03Hel\x89\x01?\x80\x02lo"
                          "\xc1\x07\xf2\x48\xcd\xc9\xc9\x07\x00\xc1\x05\xf2\x00\x11\x00\x00"),
                    MIB, &heard);
        assert_string_equal(buffer_text(&heard), "1:Hello9:?1:Hello1:Hello1:Hello");
        buffer_free(&heard);
    }
}

/* The headers are those of RFC 7541, C.4.1, split over a CONTINUATION; the body is padded. */
static void an_http2_exchange_is_read(void **state)
{
    const struct cursor sides[] = {
        BYTES("PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n"
              "\0\0\5\1\0\0\0\0\1\x82\x86\x84\x41\x8c"
              "\0\0\x0c\x09\4\0\0\0\1\xf1\xe3\xc2\xe5\xf2\x3a\x6b\xa0\xab\x90\xf4\xff"
              "\0\0\5\0\x09\0\0\0\1\2up\0\0"),
        BYTES("\0\0\0\4\0\0\0\0\0"
              "\0\0\1\1\4\0\0\0\1\x8d"
              "\0\0\2\0\1\0\0\0\1no")};
    struct dice dice = dice_make();

    for (int round = 0; round < ROUNDS; round++) {
        struct exchanges exchanges = {.body_room = MIB};
        struct http2 *http2 = http2_open(&exchanges);

        for (int direction = 0; direction < DIRECTIONS; direction++)
            for (struct cursor rest = sides[direction]; rest.left;)
                assert_true(http2_take(http2, direction, take_piece(&dice, &rest), 0));
        assert_int_equal(exchanges.count, 1);

        const struct http_exchange *exchange = exchanges.items[0];

        assert_string_equal(exchange->method, "GET");
        assert_string_equal(http_header(&exchange->messages[SENT], "Host"), "www.example.com");
        assert_string_equal(buffer_text(&exchange->messages[SENT].body), "up");
        assert_int_equal(exchange->status, 404);
        assert_string_equal(buffer_text(&exchange->messages[RECEIVED].body), "no");
        http2_free(http2);
        exchanges_free(&exchanges);
    }
}

static bool names_its_server(struct cursor datagram)
{
    struct stream datagrams = {0};
    struct buffer handshake = {0};

    stream_add(&datagrams, datagram, 0);
    quic_read_handshake(&datagrams, &handshake);

    bool found = memmem(buffer_text(&handshake), handshake.length, "three.test", strlen("three.test"));

    buffer_free(&handshake);
    stream_free(&datagrams);
    return found;
}

static void quic_is_read_only_if_it_is_sound_and_a_refusal_gets_no_answer(void **state)
{
    struct buffer datagram = {0}, refusal = {0}, second = {0};
    struct error error;

    assert_true(read_file(AT_FDCWD, SEEDS_FOLDER "/quic-initial", MIB, &datagram, &error));
    assert_true(names_its_server(buffer_cursor(&datagram)));
    assert_true(quic_write_refusal(buffer_cursor(&datagram), &refusal));
    assert_true(quic_is_refusal(buffer_cursor(&refusal)));
    assert_false(quic_write_refusal(buffer_cursor(&refusal), &second));
    datagram.data[100] ^= 1;
    assert_false(names_its_server(buffer_cursor(&datagram)));
    buffer_free(&refusal);
    buffer_free(&datagram);
}

static void a_redis_command_is_taken_only_when_it_is_whole(void **state)
{
    struct cursor whole = BYTES("*2\r\n$3\r\nSET\r\n$4\r\na\r\nb\r\n");

    for (size_t length = 0; length <= whole.left; length++) {
        struct cursor part = cursor_first(whole, length);
        struct strings words = {0};

        assert_int_equal(redis_take(&part, &words), length == whole.left);
        assert_int_equal(part.left, length == whole.left ? 0 : length);
        if (length == whole.left)
            assert_string_equal(words.items[1], "a\r\nb");
        strings_free(&words);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_websocket_message_of_any_length_comes_back),
        cmocka_unit_test(masked_split_and_compressed_messages_are_read),
        cmocka_unit_test(an_http2_exchange_is_read),
        cmocka_unit_test(quic_is_read_only_if_it_is_sound_and_a_refusal_gets_no_answer),
        cmocka_unit_test(a_redis_command_is_taken_only_when_it_is_whole)};

    return cmocka_run_group_tests(tests, NULL, NULL);
}
