#include "tests/unit/testing.h"

#include <archive.h>
#include <archive_entry.h>

#include "common/limits.h"
#include "common/packages.h"
#include "detonator/intake/archives/package.h"
#include "reports/packages/packages.h"
#include "reports/static/bundle.h"

#define MANIFEST "{\"dependencies\": {\"@a/b\": \"1\"}}"

/* The paths are separated by spaces, and each file holds MANIFEST. */
static struct cursor pack(bool is_zip, const char *paths)
{
    static uint8_t bytes[64 * KIB];
    struct archive *archive = archive_write_new();
    struct strings names = {0};
    size_t length = 0;

    strings_split(&names, paths, " ");
    is_zip ? archive_write_set_format_zip(archive) : archive_write_set_format_ustar(archive);
    archive_write_set_bytes_per_block(archive, 0);
    archive_write_open_memory(archive, bytes, sizeof bytes, &length);
    for (size_t i = 0; i < names.count; i++) {
        struct archive_entry *entry = archive_entry_new();

        archive_entry_set_pathname(entry, names.items[i]);
        archive_entry_set_mode(entry, AE_IFREG | 0644);
        archive_entry_set_size(entry, strlen(MANIFEST));
        archive_write_header(archive, entry);
        archive_write_data(archive, MANIFEST, strlen(MANIFEST));
        archive_entry_free(entry);
    }
    archive_write_free(archive);
    strings_free(&names);
    return (struct cursor){bytes, length};
}

static void a_package_is_known_by_its_layout(void **state)
{
    static const struct {
        bool is_zip;
        const char *name, *paths, *kind;
    } cases[] = {{false, "a", "package/package.json package/a.js", "npm"},
                 {false, "node-1.0.tgz", "node/package.json", "npm"},
                 {false, "a.tar.gz", "project/package.json", "source"},
                 {false, "a.tgz", "package/package.json other/run.sh", "source"},
                 {false, "a", "a-1/PKG-INFO a-1/setup.py", "sdist"},
                 {false, "a", "project/setup.py", "source"},
                 {false, "a", "metadata.gz data.tar.gz", "gem"},
                 {true, "a", "a.py a-1.dist-info/METADATA", "wheel"},
                 {true, "a", "extension.vsixmanifest extension/package.json", "vsix"},
                 {true, "a", "__main__.py b-1.dist-info/METADATA", "zipapp"},
                 {true, "a", "META-INF/MANIFEST.MF a/B.class", "jar"},
                 {true, "a.war", "META-INF/MANIFEST.MF WEB-INF/classes/B.class a.jsp", "source"}};

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct strings needs = {0};

        assert_string_equal(package_examine(pack(cases[i].is_zip, cases[i].paths), cases[i].name, &needs),
                            cases[i].kind);
        if (!i)
            assert_string_equal(needs.items[0], "@a/b");
        strings_free(&needs);
    }
}

static void count_bytes(void *context, const char *path, struct cursor content, bool is_script)
{
    *(size_t *)context += content.left;
}

static void a_damaged_package_never_gives_more_than_there_is_room_for(void **state)
{
    struct dice dice = dice_make();

    for (size_t round = 0; round < 400; round++) {
        struct cursor whole = pack(round % 2, "package/package.json package/a package/b"),
                      file = damage(&dice, whole.data, whole.left);
        size_t given = 0, room = round % (4 * strlen(MANIFEST));
        struct bundle_visitor visitor = {count_bytes, &given, room, 9};
        struct strings needs = {0};

        package_examine(file, "a", &needs);
        bundle_visit(file, &visitor);
        assert_true(given <= room);
        visitor = (struct bundle_visitor){count_bytes, &given, room, 9};
        bundle_visit(whole, &visitor);
        assert_int_equal(visitor.is_incomplete, room < 3 * strlen(MANIFEST));
        strings_free(&needs);
        free((void *)file.data);
    }
}

struct job {
    struct arena *arena;
    struct package_translator translator;
};

static struct event translate(struct job *job, struct event event)
{
    package_translate(&job->translator, job->arena, &event);
    return event;
}

/* Forks `parent`, and gives the child's program the instance after its own. */
static struct event start(struct job *job, int64_t parent, int64_t child, enum wire_flag flags,
                          const char *command)
{
    struct event fork = event_make(KIND_FORK), exec = event_make(KIND_EXEC);
    char **words = g_strsplit(command, " ", 0);

    fork.parent = parent;
    fork.instance = exec.replaced = child;
    fork.flags = parent ? 0 : FLAG_SAMPLE;
    exec.instance = child + 1;
    exec.flags = flags;
    for (char **word = words; *word; word++)
        list_add(job->arena, &exec.argv, arena_text(job->arena, *word));
    exec.exe = exec.invoked = list_text(exec.argv, 0);
    g_strfreev(words);
    translate(job, fork);
    return translate(job, exec);
}

static void notify(struct job *job, int64_t instance, const char *op, const char *name, const char *value)
{
    struct event notice = event_make(KIND_NOTICE);

    notice.instance = instance;
    notice.op = op;
    notice.name = name;
    notice.value = value;
    translate(job, notice);
}

static bool is_routine(struct job *job, int64_t instance, enum wire_kind kind, const char *path)
{
    struct event event = event_make(kind);

    event.instance = instance;
    event.path = path;
    return translate(job, event).is_routine;
}

static void only_the_package_managers_own_work_is_routine(void **state)
{
    static const char driver[] = PACKAGE_PYTHON " -ESB " PACKAGE_DRIVER " npm /tmp/a";
    struct job job = {arena_make()}, impostor = {job.arena};

    assert_int_equal(start(&impostor, 0, 1, FLAG_SCRIPT, driver).duty, DUTY_SAMPLE);
    assert_int_equal(start(&impostor, 2, 3, 0, driver).duty, DUTY_SAMPLE);
    assert_int_equal(start(&job, 0, 1, 0, driver).duty, DUTY_DRIVER);
    notify(&job, 2, "folder", "/root/project", "");
    notify(&job, 2, "step", "install", "manager");
    assert_string_equal(start(&job, 2, 3, 0, "/usr/bin/npm").phase, "install");
    assert_int_equal(start(&job, 4, 5, 0, "/usr/bin/npm").duty, DUTY_SAMPLE);
    notify(&job, 6, "folder", "/etc", "");
    assert_true(is_routine(&job, 4, KIND_WRITE, "/root/project/a"));
    assert_true(is_routine(&job, 4, KIND_OPEN, "/root/.npmrc"));
    FOR_EACH_WORD (path, "/etc/cron.d/a", "/root/project/../.bashrc", "/root/projects")
        assert_false(is_routine(&job, 4, KIND_WRITE, path));
    assert_false(is_routine(&job, 4, KIND_OPEN, "/root/.ssh/id_rsa"));
    assert_false(is_routine(&job, 6, KIND_WRITE, "/root/project/a"));
    arena_free(job.arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_package_is_known_by_its_layout),
        cmocka_unit_test(a_damaged_package_never_gives_more_than_there_is_room_for),
        cmocka_unit_test(only_the_package_managers_own_work_is_routine)};

    return cmocka_run_group_tests(tests, NULL, NULL);
}
