#include "tests/unit/testing.h"

#include "introspection/agent/persistence/cron.h"

#define NOW 1932802220 /* Tuesday, 1 April 2031, 09:30:20 */
#define MINUTE 60L
#define HOUR (60 * MINUTE)
#define DAY (24 * HOUR)
#define MIDNIGHT (NOW - NOW % DAY)

static void each_form_has_its_first_time(void **state)
{
    static const struct {
        const char *text;
        time_t first; /* since midnight */
    } cases[] = {{"* * * * * a", 9 * HOUR + 31 * MINUTE},
                 {"\t30  9\t* * * a", DAY + 9 * HOUR + 30 * MINUTE},
                 {"*/20 * * * * a", 9 * HOUR + 40 * MINUTE},
                 {"5,10-50/15 8-9 * * * a", 9 * HOUR + 40 * MINUTE},
                 {"0 0 * APR Thursday a", 2 * DAY},
                 {"0 0 * * 7 a", 5 * DAY},
                 {"0 0 4 * sun a", 3 * DAY},
                 {"0 0 */2 * sat a", 4 * DAY},
                 {"@hourly a", 10 * HOUR},
                 {"@weekly\ta", 5 * DAY},
                 {"0 0 1 may * a", -MIDNIGHT},
                 {"@reboot a", -MIDNIGHT}};

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct cron_line line;

        assert_true(cron_parse(cases[i].text, &line));
        assert_string_equal(line.rest, "a");
        assert_int_equal(cron_next(&line, NOW, NOW + 7 * DAY) - MIDNIGHT, cases[i].first);
    }
}

static void other_lines_are_no_jobs(void **state)
{
    static const char *const cases[] = {"",
                                        "# * * * * * a",
                                        "PATH=/bin",
                                        "* * * * a",
                                        "60 * * * * a",
                                        "*/0 * * * * a",
                                        "* * 0 * * a",
                                        "5-1 * * * * a",
                                        "@often a",
                                        "99999999999999999999 * * * * a"};
    struct cron_line line;

    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_false(cron_parse(cases[i], &line));
}

static void a_damaged_line_is_read_within_its_bounds(void **state)
{
    static const char sound[] = "5,10-50/15 */2 1 apr-may mon a";
    struct dice dice = dice_make();
    unsigned parsed = 0;

    for (int round = 0; round < 20000; round++) {
        struct cursor bytes = damage(&dice, sound, sizeof sound);
        char *text = xasprintf("%.*s", (int)bytes.left, bytes.data);
        struct cron_line line;

        if (cron_parse(text, &line)) {
            assert_in_range(line.rest - text, 0, strlen(text));
            parsed++;
        }
        free(text);
        free((void *)bytes.data);
    }
    assert_in_range(parsed, 2000, 19000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_form_has_its_first_time),
                                       cmocka_unit_test(other_lines_are_no_jobs),
                                       cmocka_unit_test(a_damaged_line_is_read_within_its_bounds)};

    return cmocka_run_group_tests(tests, NULL, NULL);
}
