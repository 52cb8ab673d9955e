#include "tests/unit/testing.h"

#include "capture/decode/dns.h"
#include "capture/decode/packets.h"

/* A query for "Gate.test" in Ethernet, IPv4 and UDP, with two bytes of padding. */
static const char query[] = "\1\1\1\1\1\1\2\2\2\2\2\2\x08\x00"
                            "\x45\0\0\x37\0\0\0\0\x40\x11\0\0\x0a\x18\0\x11\xc0\0\x02\x35"
                            "\x30\x39\0\x35\0\x23\0\0"
                            "\0\1\1\0\0\1\0\0\0\0\0\0\4Gate\4test\0\0\1\0\1"
                            "\0";

static void a_query_is_decoded(void **state)
{
    struct packet packet;

    assert_true(packet_decode((struct cursor){(const uint8_t *)query, sizeof query}, &packet));
    assert_string_equal(packet.source, "10.24.0.17");
    assert_string_equal(packet.destination, "192.0.2.53");
    assert_string_equal(protocol_name(packet.protocol).text, "udp");
    assert_int_equal(packet.source_port, 12345);
    assert_int_equal(packet.destination_port, 53);
    assert_int_equal(packet.payload.left, 27);

    ldns_pkt *message = dns_parse(packet.payload, false);
    char *name = dns_name_text(ldns_rr_owner(dns_question(message)));

    assert_string_equal(name, "gate.test");
    free(name);
    ldns_pkt_free(message);

    struct cursor response = {(const uint8_t *)"\0\1\x81\x83\0\1\0\0\0\0\0\0\1a\0\0\1\0\1", 19};

    assert_null(dns_parse(packet.payload, true));
    assert_null(dns_parse(response, false));
    message = dns_parse(response, true);
    assert_non_null(message);
    ldns_pkt_free(message);
}

static void a_damaged_frame_is_never_read_past_its_end(void **state)
{
    struct dice dice = dice_make();
    unsigned decoded = 0;

    for (int round = 0; round < 50000; round++) {
        struct cursor frame = damage(&dice, query, sizeof query);
        struct packet packet;
        ldns_pkt *message = NULL;

        if (packet_decode(frame, &packet)) {
            assert_true(packet.payload.data + packet.payload.left <= frame.data + frame.left);
            message = dns_parse(packet.payload, false);
        }
        decoded += message != NULL;
        ldns_pkt_free(message);
        free((void *)frame.data);
    }
    assert_in_range(decoded, 1, 49999);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_query_is_decoded),
                                       cmocka_unit_test(a_damaged_frame_is_never_read_past_its_end)};

    return cmocka_run_group_tests(tests, NULL, NULL);
}
