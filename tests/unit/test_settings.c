#include "tests/unit/testing.h"

#include <fcntl.h>
#include <unistd.h>

#include "common/clock.h"
#include "detonator/settings/configuration.h"
#include "detonator/settings/values.h"

static void dates_are_read_as_iso_8601(void **state)
{
    static const char *const same[] = {"2031-04-01T09:30Z", "2031-04-01 09:30:00",
                                       "2031-04-01T11:30:00.25+02:00", "2031-04-01T04:30-0500"};
    static const char *const bad[] = {
        "", "tomorrow", "2031-02-30", "2031-04-01T25:00", "2031-04-01x", "1969-01-01", "9999-01-01"};
    int64_t date;

    for (size_t i = 0; i < COUNT_OF(same); i++) {
        assert_true(values_parse_date(same[i], &date));
        assert_int_equal(date, 1932802200 * SECOND);
    }
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        assert_false(values_parse_date(bad[i], &date));
}

static void durations_are_plain_positive_numbers(void **state)
{
    static const char *const bad[] = {
        "", "0", "-1", "1s", "nan", "1e3", "0x10", "1.2.3", "99999999999999999999"};
    int64_t duration;

    assert_true(values_parse_seconds("1.5", &duration));
    assert_int_equal(duration, 1500 * MILLISECOND);
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        assert_false(values_parse_seconds(bad[i], &duration));
}

static void options_may_stand_anywhere_before_the_dashes(void **state)
{
    char *words[] = {"--env",     "A=1", "file", "--timeout=1", "--env=B=2",
                     "--timeout", "2",   "--",   "--json",      NULL};
    struct options options = {0};
    struct error error;

    assert_true(options_parse(&options, words, "env timeout json", &error));
    assert_string_equal(options.operands.items[0], "file");
    assert_string_equal(options.rest.items[0], "--json");
    assert_string_equal(options.values[OPTION_ENV].items[1], "B=2");
    assert_string_equal(options_get(&options, OPTION_TIMEOUT), "2");
    assert_null(options_get(&options, OPTION_JSON));
    options_free(&options);
}

static bool read_text(const char *text, size_t length, struct options *options, struct error *error)
{
    assert_true(write_file(AT_FDCWD, "detonator.conf", text, length, error));
    return configuration_read("./detonator.conf", options, error);
}

static void a_file_is_read_however_it_was_saved(void **state)
{
    static const char *const texts[] = {
        "format = 1\nguest-time = 5\nyara = rules\n",
        "\xef\xbb\xbf# mine\r\nGuest_Time=5 # short\r\n\r\n\t YARA : \"rules\"  ",
        "guest-time\t=\t5\ryara='rules'\r",
        "guest-time\xc2\xa0=\xc2\xa0 5\nyara = rules\n",
    };

    assert_int_equal(chdir(*state), 0);
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        struct options options = {0};
        struct error error;

        assert_true(read_text(texts[i], strlen(texts[i]), &options, &error));
        assert_string_equal(options_get(&options, OPTION_GUEST_TIME), "5");
        assert_string_equal(options_get(&options, OPTION_YARA), "./rules");
        options_free(&options);
    }
}

static void a_bad_file_is_refused_with_its_line(void **state)
{
    static const char *const cases[][2] = {{"\ntimeuot = 5\n", "line 2: there is no setting \"timeuot\""},
                                           {"timeout\n", "line 1: expected NAME = VALUE"},
                                           {"timeout =\n", "line 1: timeout has no value"},
                                           {"[run]\nnet = x\n", "there is no section [run]"},
                                           {"format = 2\n", "it has format 2"}};
    struct options options = {0};
    struct error error;

    assert_int_equal(chdir(*state), 0);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_false(read_text(cases[i][0], strlen(cases[i][0]), &options, &error));
        assert_contains(error.message, cases[i][1]);
        assert_true(error.code == ERROR_REFUSED);
    }
    assert_false(read_text("\xff\xfen\0e\0t\0", 8, &options, &error));
    assert_contains(error.message, "save it as UTF-8");
}

static void a_bad_value_is_named_with_its_own_line(void **state)
{
    const char *text = "# mine\r\nenv = A=1\r\n\r\nenv = B\r\nenv = C=3\r\n";
    struct options options = {0};
    struct run_request request;
    struct error error;

    assert_int_equal(chdir(*state), 0);
    assert_true(read_text(text, strlen(text), &options, &error));
    assert_false(values_make_request(&options, &request, &error));
    assert_string_equal(error.message, "./detonator.conf, line 4: env is \"B\", but must be NAME=VALUE");
    options_free(&options);
}

static void sizes_take_the_usual_units(void **state)
{
    static const char *const same[] = {"1572864", "1536k", "1.5M", "1.5 MiB", "1.5mb", "1572864 B"};
    static const char *const bad[] = {"", "M", "-1G", "1e3", "1 MM", "1ib", "1,5G", "99999999999T", "1.2.3"};
    int64_t bytes;

    for (size_t i = 0; i < COUNT_OF(same); i++) {
        assert_true(values_parse_size(same[i], &bytes));
        assert_int_equal(bytes, 1572864);
    }
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        assert_false(values_parse_size(bad[i], &bytes));
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(dates_are_read_as_iso_8601),
                                       cmocka_unit_test(durations_are_plain_positive_numbers),
                                       cmocka_unit_test(options_may_stand_anywhere_before_the_dashes),
                                       cmocka_unit_test(sizes_take_the_usual_units),
                                       TEST_WITH_SCRATCH(a_bad_value_is_named_with_its_own_line),
                                       TEST_WITH_SCRATCH(a_file_is_read_however_it_was_saved),
                                       TEST_WITH_SCRATCH(a_bad_file_is_refused_with_its_line)};

    return cmocka_run_group_tests(tests, NULL, NULL);
}
