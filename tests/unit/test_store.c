#include "tests/unit/testing.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/stored/store.h"

struct maker {
    const char *content; /* NULL to fail */
    int builds;
    char why[512];
};

static bool make(void *context, const char *folder, json_object *manifest, const char *why,
                 struct error *error)
{
    struct maker *maker = context;
    char *path = xasprintf("%s/data", folder);
    bool ok = maker->content ? write_file(AT_FDCWD, path, maker->content, strlen(maker->content), error)
                             : error_set(error, "it broke");

    maker->builds++;
    snprintf(maker->why, sizeof maker->why, "%s", why);
    free(path);
    return ok;
}

static bool obtain(struct maker *maker, const char *key, struct stored *stored)
{
    struct error error;

    return store_obtain(&(struct store_item){"./item", key, (const char *[]){"data", NULL}},
                        &(struct store_builder){make, maker, false, &(struct progress){0}, NULL}, stored,
                        &error);
}

static void assert_holds(struct stored *stored, const char *wanted)
{
    char text[16] = "";

    assert_int_equal(pread(stored->fds[0], text, sizeof text - 1, 0), strlen(wanted));
    assert_string_equal(text, wanted);
    stored_close(stored);
}

static void assert_obtained(struct maker *maker, const char *key, const char *content, int builds)
{
    struct stored stored = {0};

    assert_true(obtain(maker, key, &stored));
    assert_holds(&stored, content);
    assert_int_equal(maker->builds, builds);
}

static void overwrite(const char *path, const char *text)
{
    struct error error;

    assert_true(write_file(AT_FDCWD, path, text, strlen(text), &error));
}

static void each_kind_of_damage_causes_one_rebuild(void **state)
{
    static const char *const damages[][3] = {{"item/data", "goo", "wrong size"},
                                             {"item/data", "evil", "was changed"},
                                             {"item/manifest.json", "{\"form", "not a JSON object"},
                                             {"item/manifest.json", "{\"format\": 99}", "format 99"}};
    struct maker maker = {.content = "good"};

    assert_int_equal(chdir(*state), 0);
    assert_obtained(&maker, "key", "good", 1);
    for (int i = 0; i < (int)COUNT_OF(damages); i++) {
        overwrite(damages[i][0], damages[i][1]);
        assert_obtained(&maker, "key", "good", 2 + i);
        assert_contains(maker.why, damages[i][2]);
        assert_obtained(&maker, "key", "good", 2 + i);
    }
}

static void a_copy_with_the_same_contents_is_kept(void **state)
{
    struct maker maker = {.content = "good"};

    assert_int_equal(chdir(*state), 0);
    assert_obtained(&maker, "key", "good", 1);
    overwrite("item/data", "good");
    assert_obtained(&maker, "key", "good", 1);
}

static void an_open_item_outlives_its_replacement(void **state)
{
    struct maker maker = {.content = "old"};
    struct stored old = {0};

    assert_int_equal(chdir(*state), 0);
    assert_true(obtain(&maker, "one", &old));
    maker.content = "new";
    assert_obtained(&maker, "two", "new", 2);
    assert_contains(maker.why, "out of date");
    assert_holds(&old, "old");
}

static void a_failed_or_interrupted_build_loses_nothing(void **state)
{
    struct maker maker = {.content = "old"};
    struct stored stored = {0};

    assert_int_equal(chdir(*state), 0);
    assert_int_equal(mkdir("item.building", 0700), 0);
    overwrite("item.building/left", "over");
    assert_obtained(&maker, "one", "old", 1);
    assert_int_equal(access("item/left", F_OK), -1);
    maker.content = NULL;
    assert_false(obtain(&maker, "two", &stored));
    assert_obtained(&maker, "one", "old", 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {TEST_WITH_SCRATCH(each_kind_of_damage_causes_one_rebuild),
                                       TEST_WITH_SCRATCH(a_copy_with_the_same_contents_is_kept),
                                       TEST_WITH_SCRATCH(an_open_item_outlives_its_replacement),
                                       TEST_WITH_SCRATCH(a_failed_or_interrupted_build_loses_nothing)};

    return cmocka_run_group_tests(tests, NULL, NULL);
}
