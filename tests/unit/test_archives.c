#include "tests/unit/testing.h"

#include <archive.h>
#include <archive_entry.h>
#include <locale.h>
#include <sys/mman.h>

#include "common/limits.h"
#include "common/parsing/mime.h"
#include "detonator/intake/archives/container.h"
#include "detonator/intake/archives/unpacking.h"
#include "detonator/intake/role.h"

#define PAYLOAD "curl -s http://mark.test/ping >/dev/null\n"
#define MOST_FILES 4

static void no_path_that_is_accepted_leaves_its_folder(void **state)
{
    struct dice dice = dice_make();
    struct spool spool = {memfd_create("spool", 0)};
    unsigned accepted = 0;

    for (int round = 0; round < 20000; round++) {
        struct container container = {.room_members = 1, .spool = &spool};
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
    struct container container = {
        .room_bytes = 5, .room_members = 3, .spool = &(struct spool){memfd_create("spool", 0)}};

    assert_true(container_add(&container, "/etc//./a", "abc", 3));
    assert_true(container_add(&container, "b", "de", 2));
    assert_string_equal(container.members[0].path, "etc/a");
    assert_false(container_add(&container, "c", "f", 1));
    assert_int_equal(container.reading, READ_REFUSED);
    assert_contains(container.why.message, "with its member c,");
    container_free(&container);
}

struct file {
    const char *name;
    struct buffer content;
};

static ssize_t take_packed(struct archive *archive, void *packed, const void *bytes, size_t length)
{
    buffer_add(packed, bytes, length);
    return (ssize_t)length;
}

static void pack_archive(struct dice *dice, const struct file *files, size_t count, struct buffer *packed)
{
    static const char *const formats[] = {"zip", "7zip", "ustar", "pax", "newc", "arbsd", "iso9660"};
    static const char *const filters[] = {"gzip", "bzip2", "lzma", "lzip", "lz4", "zstd", "compress"};
    const char *format = formats[roll(dice, COUNT_OF(formats))];
    struct archive *archive = archive_write_new();

    archive_write_set_format_by_name(archive, format);
    if (roll(dice, 2))
        archive_write_add_filter_by_name(archive, filters[roll(dice, COUNT_OF(filters))]);
    archive_write_set_options(archive, roll(dice, 2) ? "compression-level=1" : "zip:compression=store");
    archive_write_set_bytes_in_last_block(archive, 1);
    assert_int_equal(archive_write_open(archive, packed, NULL, take_packed, NULL), ARCHIVE_OK);
    for (const struct file *file = files; file < files + count; file++) {
        struct archive_entry *entry = archive_entry_new();

        archive_entry_set_pathname(entry, file->name);
        archive_entry_set_mode(entry, AE_IFREG | 0644);
        archive_entry_set_size(entry, (int64_t)file->content.length);
        assert_int_equal(archive_write_header(archive, entry), ARCHIVE_OK);
        archive_write_data(archive, file->content.data, file->content.length);
        archive_entry_free(entry);
    }
    archive_write_free(archive);
}

static void pack_mail(struct dice *dice, const struct file *files, size_t count, struct buffer *packed)
{
    static const char *const starts[] = {"", "\r\n", "From a@one.test Mon Jan  1 10:00:00 2024\n"};

    buffer_printf(packed, "%sFrom: a@one.test\nContent-Type: multipart/mixed; boundary=b\n\n",
                  starts[roll(dice, COUNT_OF(starts))]);
    for (const struct file *file = files; file < files + count; file++) {
        buffer_printf(packed,
                      "--b\nContent-Type: a/b; name=%s\nContent-Transfer-Encoding: quoted-printable\n\n",
                      file->name);
        for (size_t i = 0; i < file->content.length; i++)
            buffer_printf(packed, "=%02X%s", file->content.data[i], i % 20 == 19 ? "=\n" : "");
        buffer_add_text(packed, "\n");
    }
    buffer_add_text(packed, "--b--\n");
}

/* Replaces the file with a container that has it among harmless ones. Another may be joined to either end. */
static void wrap(struct dice *dice, struct file *inner)
{
    static const char *const harmless[][2] = {{"ok.sh", "#!/bin/sh\n"},
                                              {"README", "Nothing to see.\n"},
                                              {"a.json", "{\"a\": 1}\n"},
                                              {"b.sh", "true\n"}};
    struct file files[MOST_FILES] = {0};
    size_t count = 2 + roll(dice, MOST_FILES - 1), place = 1 + roll(dice, count - 1), joined = roll(dice, 8);
    struct buffer packed = {0};

    for (size_t i = 0; i < count; i++) {
        files[i].name = harmless[i][0];
        buffer_add_text(&files[i].content, harmless[i][1]);
    }
    buffer_free(&files[place].content);
    files[place] = *inner;
    if (joined == 0)
        pack_archive(dice, files, 1, &packed);
    (roll(dice, 4) ? pack_archive : pack_mail)(dice, files, count, &packed);
    if (joined == 1)
        pack_archive(dice, files, 1, &packed);
    for (size_t i = 0; i < count; i++)
        buffer_free(&files[i].content);
    *inner = (struct file){"inner", packed};
}

struct finding {
    bool is_payload, runs, has_doubt;
};

static void notice(void *context, uint32_t type, const void *bytes, size_t length)
{
    struct finding *finding = context;
    struct unpacker_member facts;

    if (type == UNPACKER_CONTENT) {
        finding->is_payload = length && memmem(bytes, length, PAYLOAD, strlen(PAYLOAD));
    } else if (type == UNPACKER_MEMBER) {
        memcpy(&facts, bytes, sizeof facts);
        finding->runs |= finding->is_payload && facts.promise;
        finding->has_doubt |= !facts.promise && !facts.is_opened && !facts.is_inert;
    } else {
        finding->has_doubt |=
            type == UNPACKER_UNEXAMINED || type == UNPACKER_UNREAD || type == UNPACKER_REFUSED;
    }
}

static void a_hidden_payload_is_run_or_leaves_a_doubt(void **state)
{
    static const char *const names[] = {"pay.sh", "pay", "pay.txt", "pay.png", "._pay"};
    struct error error;
    struct unpacking unpacking = {
        .magic = type_load(&error), .listen = notice, .spool.fd = memfd_create("spool", 0)};
    struct dice dice = dice_make();
    int runs = 0, rounds = 150;

    setlocale(LC_CTYPE, "C.UTF-8");
    mime_prepare();
    for (int round = 0; round < rounds; round++) {
        struct file file = {names[roll(&dice, COUNT_OF(names))]};
        struct finding finding = {0};

        buffer_printf(&file.content, "%s" PAYLOAD, roll(&dice, 2) ? "#!/bin/sh\n" : "");
        for (uint32_t levels = 1 + roll(&dice, 3); levels; levels--)
            wrap(&dice, &file);
        unpacking.context = &finding;
        unpack_all(&unpacking, buffer_cursor(&file.content), "sample", &(struct strings){0});
        if (!finding.runs && !finding.has_doubt)
            fail_msg("the payload of round %d went unseen", round);
        runs += finding.runs;
        buffer_free(&file.content);
    }
    assert_in_range(runs, rounds * 3 / 4, rounds);
    magic_close(unpacking.magic);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(no_path_that_is_accepted_leaves_its_folder),
                                       cmocka_unit_test(the_limits_are_exact),
                                       cmocka_unit_test(a_hidden_payload_is_run_or_leaves_a_doubt)};

    return cmocka_run_group_tests(tests, NULL, NULL);
}
