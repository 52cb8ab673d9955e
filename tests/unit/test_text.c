#include "tests/unit/testing.h"

#include <fnmatch.h>

#include "common/stored/json.h"
#include "common/text.h"

static void assert_escaped(const char *bytes, size_t length, const char *wanted)
{
    struct buffer text = {0};

    text_escape(&text, bytes, length);
    assert_string_equal(buffer_text(&text), wanted);
    buffer_free(&text);
}

static void only_what_cannot_stand_is_escaped(void **state)
{
    assert_escaped("caf\xc3\xa9\n\\n", 8, "caf\xc3\xa9\n\\n");
    assert_escaped("a\0b", 3, "a\\x00b");
    assert_escaped("\\x41", 4, "\\x5cx41");
    assert_escaped("\xc0\xaf", 2, "\\xc0\\xaf");                   /* overlong */
    assert_escaped("\xed\xa0\x80", 3, "\\xed\\xa0\\x80");          /* a surrogate */
    assert_escaped("\xf4\x90\x80\x80", 4, "\\xf4\\x90\\x80\\x80"); /* past the last character */
}

static void any_bytes_become_valid_json_and_come_back(void **state)
{
    static const char awkward[] = "\\x0aF\"\xc3\xa9\xe2\x80\xae\xf0\xff\n";
    struct dice dice = dice_make();

    for (int round = 0; round < 20000; round++) {
        char bytes[24];
        size_t length = 1 + roll(&dice, sizeof bytes);
        json_object *object = json_object_new_object();
        struct buffer back = {0};

        for (size_t i = 0; i < length; i++)
            bytes[i] = awkward[roll(&dice, sizeof awkward)];
        json_set(object, "text", json_bytes(bytes, length));

        const char *written = json_compact(object);
        json_object *parsed = json_parse_object(written, strlen(written));

        assert_non_null(parsed);
        text_unescape(&back, json_text(parsed, "text"));
        assert_int_equal(back.length, length);
        assert_memory_equal(back.data, bytes, length);
        buffer_free(&back);
        json_object_put(parsed);
        json_object_put(object);
    }
}

static void a_terminal_gets_no_controls(void **state)
{
    struct buffer line = {0};

    text_for_terminal(&line, "\x1b[2J\r\n\xc2\x9b\xe2\x80\x8f\xc3\xa9");
    assert_string_equal(buffer_text(&line), "\\x1b[2J\\x0d\\x0a\\xc2\\x9b\\xe2\\x80\\x8f\xc3\xa9");
    buffer_free(&line);
}

static void a_no_break_space_becomes_one_space(void **state)
{
    struct buffer text = {0};

    buffer_add_text(&text, "nc\xc2\xa0-e\xc2\xa0");
    text_tidy_typed(&text);
    assert_string_equal(buffer_text(&text), "nc -e ");
    buffer_free(&text);
}

static void urls_are_defanged_and_nothing_else(void **state)
{
    struct buffer text = {0};

    text_defang(&text, "a.sh HTTPS://a.b.test/c.d 'ftp://192.0.2.1' ://");
    assert_string_equal(buffer_text(&text), "a.sh HxxPS://a[.]b[.]test/c.d 'fxp://192[.]0[.]2[.]1' ://");
    buffer_free(&text);
}

static void a_list_of_patterns_agrees_with_fnmatch(void **state)
{
    struct dice dice = dice_make();

    for (int round = 0; round < 30000; round++) {
        char patterns[10] = "", text[6] = "";
        bool wanted = false;

        for (uint32_t i = roll(&dice, sizeof patterns); i-- > 0;)
            patterns[i] = "aB* "[roll(&dice, 4)];
        for (uint32_t i = roll(&dice, sizeof text); i-- > 0;)
            text[i] = "Ab "[roll(&dice, 3)];

        bool fits = text_fits_any(text, patterns);

        for (char *rest = patterns; rest;)
            wanted |= fnmatch(strsep(&rest, " "), text, FNM_CASEFOLD) == 0;
        assert_int_equal(fits, wanted);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(only_what_cannot_stand_is_escaped),
                                       cmocka_unit_test(any_bytes_become_valid_json_and_come_back),
                                       cmocka_unit_test(a_no_break_space_becomes_one_space),
                                       cmocka_unit_test(a_list_of_patterns_agrees_with_fnmatch),
                                       cmocka_unit_test(urls_are_defanged_and_nothing_else),
                                       cmocka_unit_test(a_terminal_gets_no_controls)};

    return cmocka_run_group_tests(tests, NULL, NULL);
}
