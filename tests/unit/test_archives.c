#include "tests/unit/testing.h"

#include "detonator/intake/archives/container.h"

static void no_path_that_is_accepted_leaves_its_folder(void **state)
{
    struct dice dice = dice_make();
    unsigned accepted = 0;

    for (int round = 0; round < 20000; round++) {
        struct container container = {.room_members = 1};
        char path[10] = "";

        for (size_t i = 0, length = roll(&dice, sizeof path); i < length; i++)
            path[i] = "../a"[roll(&dice, 4)];
        if (container_add(&container, path, "", 0)) {
            char *bounded = xasprintf("/%s/", container.members[0].path);

            assert_false(strstr(bounded, "/../") || strstr(bounded, "/./") || strstr(bounded, "//"));
            accepted++;
            free(bounded);
        } else {
            assert_contains(container.why.message, "leads out of its folder");
        }
        container_free(&container);
    }
    assert_in_range(accepted, 10000, 19999);
}

static void the_limits_are_exact(void **state)
{
    struct container container = {.room_bytes = 5, .room_members = 3};

    assert_true(container_add(&container, "/etc//./a", "abc", 3));
    assert_true(container_add(&container, "b", "de", 2));
    assert_string_equal(container.members[0].path, "etc/a");
    assert_false(container_add(&container, "c", "f", 1));
    assert_int_equal(container.reading, READ_REFUSED);
    assert_contains(container.why.message, "with its member c,");
    container_free(&container);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(no_path_that_is_accepted_leaves_its_folder),
                                       cmocka_unit_test(the_limits_are_exact)};

    return cmocka_run_group_tests(tests, NULL, NULL);
}
