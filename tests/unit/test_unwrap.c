#include "tests/unit/testing.h"

#include <glib.h>
#include <zlib.h>

#include "reports/static/values.h"
#include "reports/support/unwrap.h"

#define MARKER "Qm7ZxK2pLw"

static void wrap_in_hex(struct buffer *wrapped, struct cursor bytes)
{
    for (size_t i = 0; i < bytes.left; i++)
        buffer_printf(wrapped, "%02x%s", bytes.data[i], i % 30 == 29 ? "\n" : "");
}

static void wrap_in_base64(struct buffer *wrapped, struct cursor bytes)
{
    char *text = g_base64_encode(bytes.data, bytes.left);

    buffer_add_text(wrapped, text);
    g_free(text);
}

static void wrap_in_percents(struct buffer *wrapped, struct cursor bytes)
{
    for (size_t i = 0; i < bytes.left; i++)
        buffer_printf(wrapped, "%%%02X", bytes.data[i]);
}

static void wrap_in_zlib(struct buffer *wrapped, struct cursor bytes)
{
    uLongf length = compressBound(bytes.left);
    uint8_t *packed = xcalloc(length, 1);

    assert_int_equal(compress(packed, &length, bytes.data, bytes.left), Z_OK);
    buffer_add(wrapped, packed, length);
    free(packed);
}

static void note_marker(void *found, struct cursor bytes, const char *encoding)
{
    *(bool *)found |= memmem(bytes.data, bytes.left, MARKER, strlen(MARKER)) != NULL;
}

static void a_marker_is_found_under_any_layers_and_after_any_letters(void **state)
{
    void (*const wrappers[])(struct buffer *, struct cursor) = {wrap_in_hex, wrap_in_base64, wrap_in_percents,
                                                                wrap_in_zlib};
    struct dice dice = dice_make();

    for (int round = 0; round < 300; round++) {
        struct buffer bytes = {0};
        bool found = false, is_there = roll(&dice, 4);

        buffer_printf(&bytes, "%*s%s and more", (int)roll(&dice, 40), "", is_there ? MARKER : "nothing much");
        for (uint32_t layers = roll(&dice, 5); layers; layers--) {
            struct buffer wrapped = {0};

            buffer_add(&wrapped, "name=abc", roll(&dice, 9));
            wrappers[roll(&dice, COUNT_OF(wrappers))](&wrapped, buffer_cursor(&bytes));
            buffer_free(&bytes);
            bytes = wrapped;
        }
        assert_true(unwrap(buffer_cursor(&bytes), &(size_t){1 << 28}, note_marker, &found));
        assert_int_equal(found, is_there);
        buffer_free(&bytes);
    }
}

static void a_bomb_uses_up_the_budget_and_says_so(void **state)
{
    struct buffer bomb = {0};
    uint8_t *zeros = xcalloc(1 << 22, 1);

    wrap_in_zlib(&bomb, (struct cursor){zeros, 1 << 22});
    assert_false(unwrap(buffer_cursor(&bomb), &(size_t){1 << 20}, note_marker, &(bool){0}));
    buffer_free(&bomb);
    free(zeros);
}

static void note_value(void *text, const char *type, const char *value)
{
    buffer_printf(text, "%s %s;", type, value);
}

static void values_are_told_from_names_and_versions(void **state)
{
    static const char *const cases[][2] = {
        {"go to https://a.test/b?c=1. Then", "url https://a.test/b?c=1;"},
        {"pool.a.test:3333", "endpoint pool.a.test;host pool.a.test;"},
        {"\"192.0.2.7\"", "host 192.0.2.7;"},
        {"1.2.3.4.5 256.1.1.1 main.py:12 libc.so.6 os.path.join", ""},
        {"0x00000000000000000000000000000000000000aB", "wallet 0x00000000000000000000000000000000000000aB;"},
        {"1d41d8cd98f11b214e9811998ecf8427e", ""}};

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct buffer found = {0};

        values_find((struct cursor){(const uint8_t *)cases[i][0], strlen(cases[i][0])}, VALUES_IN_ASCII,
                    note_value, &found);
        assert_string_equal(buffer_text(&found), cases[i][1]);
        buffer_free(&found);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_marker_is_found_under_any_layers_and_after_any_letters),
        cmocka_unit_test(a_bomb_uses_up_the_budget_and_says_so),
        cmocka_unit_test(values_are_told_from_names_and_versions)};

    return cmocka_run_group_tests(tests, NULL, NULL);
}
