/* Differences between texts, and the facts of a file that may be anything. */
#include "tests/unit/testing.h"

#include <fcntl.h>

#include "common/binary/elf.h"
#include "reports/static/diff.h"

static void a_diff_has_the_unified_form(void **state)
{
    struct buffer diff = {0};

    diff_write(&diff, cursor_of("1\n2\n3\n4\n5\n6\n7\n8\n"), cursor_of("one\n2\n3\n4\n5\n6\n7\n8\n9"));
    assert_string_equal(buffer_text(&diff), "@@ -1,3 +1,3 @@\n-1\n+one\n 2\n 3\n"
                                            "@@ -7,2 +7,3 @@\n 7\n 8\n+9\n\\ No newline at end of file\n");
    buffer_free(&diff);
}

static void random_lines(struct dice *dice, struct buffer *text)
{
    for (unsigned count = roll(dice, 25); count; count--)
        buffer_printf(text, "%c\n", 'a' + roll(dice, 2));
}

/* Every line of the texts has two bytes. */
static void apply(const char *diff, const char *before, struct buffer *after)
{
    size_t at = 0;

    for (; *diff; diff = strchr(diff, '\n') + 1) {
        if (*diff == '@') {
            size_t first = strtoul(diff + strlen("@@ -"), NULL, 10), start = first ? 2 * (first - 1) : 0;

            buffer_add(after, before + at, start - at);
            at = start;
            continue;
        }
        if (*diff != '+')
            assert_int_equal(before[at], diff[1]);
        if (*diff != '-')
            buffer_add(after, diff + 1, 2);
        at += *diff != '+' ? 2 : 0;
    }
    buffer_add_text(after, before + at);
}

static void applying_a_diff_gives_the_new_text(void **state)
{
    struct dice dice = dice_make();

    for (int round = 0; round < 5000; round++) {
        struct buffer texts[4] = {0}, *before = texts, *after = texts + 1, *diff = texts + 2,
                      *result = texts + 3;

        random_lines(&dice, before);
        random_lines(&dice, after);
        diff_write(diff, cursor_of(buffer_text(before)), cursor_of(buffer_text(after)));
        apply(buffer_text(diff), buffer_text(before), result);
        assert_string_equal(buffer_text(result), buffer_text(after));
        for (size_t i = 0; i < COUNT_OF(texts); i++)
            buffer_free(&texts[i]);
    }
}

static void a_damaged_elf_is_never_read_past_its_end(void **state)
{
    struct buffer program = {0};
    struct dice dice = dice_make();
    struct error error;
    unsigned with_imports = 0;

    assert_true(read_file(AT_FDCWD, "/usr/bin/true", 1 << 20, &program, &error));
    for (int round = 0; round < 4000; round++) {
        struct cursor file = damage(&dice, program.data, program.length);
        struct elf_facts facts;

        for (int change = 0; change < 4; change++)
            ((uint8_t *)file.data)[roll(&dice, file.left < 800 ? file.left : 800)] =
                (uint8_t)roll(&dice, 256);
        elf_examine(file, &facts);
        with_imports += facts.imports.count > 0;
        elf_facts_free(&facts);
        free((void *)file.data);
    }
    assert_in_range(with_imports, 1000, 3999);
    buffer_free(&program);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_diff_has_the_unified_form),
                                       cmocka_unit_test(applying_a_diff_gives_the_new_text),
                                       cmocka_unit_test(a_damaged_elf_is_never_read_past_its_end)};

    return cmocka_run_group_tests(tests, NULL, NULL);
}
