/* The agent's reading of what programs ask of Wine's server. */
#include "tests/unit/testing.h"

#include <uchar.h>

#include "introspection/agent/hooks/wine_protocol.h"
#include "introspection/agent/wine/exchanges.h"

#define PID 40
#define OPEN_KEY 81 /* in Wine 8.0 */
#define SET_KEY_VALUE 85

struct message {
    struct wine_request_block request;
    struct wine_reply_block reply;
    char16_t data[64];
};

static void note(void *told, const struct wire_event *event, const char *parts)
{
    for (size_t i = 0; i < WIRE_PARTS; parts += event->lengths[i++])
        if (event->lengths[i])
            buffer_printf(told, "%.*s|", event->lengths[i], parts);
}

static void take(struct exchanges *exchanges, struct cursor bytes)
{
    exchanges_take(exchanges, &(struct wire_event){.pid = PID, .lengths = {(uint16_t)bytes.left}},
                   (const char *)bytes.data);
}

static struct cursor bytes_of(const struct message *message)
{
    return (struct cursor){(const uint8_t *)message, sizeof *message};
}

static const struct message story[] = {
    {{OPEN_KEY}, {.fields = {4}}, u"\\Registry\\User\\S-1-5-21-0-0-0-1000\\"},
    {{OPEN_KEY, .fields = {4}}, {.fields = {8}}, u"Software\\Run"},
    {{SET_KEY_VALUE, .fields = {8, 1, 6}}, {0}, u"\0abvalue"},
};

static void a_value_is_told_with_its_whole_key(void **state)
{
    struct buffer told = {0};
    struct exchanges exchanges = {.report = note, .context = &told};

    for (size_t i = 0; i < COUNT_OF(story); i++)
        take(&exchanges, bytes_of(&story[i]));
    exchanges_forget(&exchanges, PID);
    take(&exchanges, bytes_of(&story[2]));
    assert_string_equal(buffer_text(&told), "set|HKCU\\Software\\Run|\\0ab|value|set|(unknown)|\\0ab|value|");
    exchanges_free(&exchanges);
    buffer_free(&told);
}

static void any_request_is_read_within_its_bounds(void **state)
{
    struct buffer told = {0};
    struct exchanges exchanges = {.report = note, .context = &told};
    struct dice dice = dice_make();

    for (int round = 0; round < 100000; round++) {
        struct message message = story[roll(&dice, COUNT_OF(story))];

        exchanges.is_wine_10 = roll(&dice, 2);
        message.request.code = roll(&dice, 160);
        struct cursor bytes = damage(&dice, &message, sizeof message);

        take(&exchanges, bytes);
        free((void *)bytes.data);
    }
    assert_contains(buffer_text(&told), "delete_key|");
    exchanges_free(&exchanges);
    buffer_free(&told);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_value_is_told_with_its_whole_key),
                                       cmocka_unit_test(any_request_is_read_within_its_bounds)};

    return cmocka_run_group_tests(tests, NULL, NULL);
}
