/* What live guests and profiles rest on: packed pages, a terminal's filter, and the machine that a seed
 * gives. */
#include <errno.h>
#include <sys/mman.h>

#include "common/limits.h"
#include "common/parsing/escapes.h"
#include "detonator/live/bundle.h"
#include "detonator/run/profile.h"
#include "tests/unit/testing.h"
#include "vmm/kvm/state/guest_memory.h"

#define FILE_BYTES (70 * PAGE_BYTES + 5)

static void assert_same_files(int one, int other)
{
    struct cursor first = {0}, second = {0};
    struct error error;

    assert_true(map_file(one, &first, &error) && map_file(other, &second, &error));
    assert_int_equal(first.left, second.left);
    assert_memory_equal(first.data, second.data, first.left);
    unmap_file(first);
    unmap_file(second);
}

static void packed_pages_come_back_whole_or_not_at_all(void **state)
{
    struct dice dice = dice_make();

    for (int round = 0; round < 100; round++) {
        int fds[] = {memfd_create("sparse", 0), memfd_create("packed", 0), memfd_create("back", 0)};
        struct cursor packed = {0}, rest;
        struct error error;

        assert_true(ftruncate(fds[0], FILE_BYTES) == 0 && ftruncate(fds[2], FILE_BYTES) == 0);
        for (size_t writes = roll(&dice, 40); writes; writes--)
            assert_int_equal(pwrite(fds[0], &(char){(char)roll(&dice, 3)}, 1, (off_t)roll(&dice, FILE_BYTES)),
                             1);
        assert_true(pages_read(fds[0], pages_to_packed(&fds[1])) && pages_end_packed(fds[1]) &&
                    map_file(fds[1], &packed, &error));
        rest = cursor_first(packed, packed.left ? roll(&dice, packed.left) : 0);
        assert_false(pages_unpack(&rest, FILE_BYTES, pages_to_file(&fds[2])));
        assert_int_equal(errno, EBADMSG);
        rest = packed;
        assert_true(pages_unpack(&rest, FILE_BYTES, pages_to_file(&fds[2])) && !rest.left);
        assert_same_files(fds[0], fds[2]);
        unmap_file(packed);
        for (size_t i = 0; i < COUNT_OF(fds); i++)
            close(fds[i]);
    }
}

static void an_imported_file_stays_in_its_folder(void **state)
{
    struct error error;

    FOR_EACH_WORD (name, "+pages", "+base/root", "+run/dropped/00ff", "-../a", "-/etc/passwd", "-run/../../a",
                   "-run/..", "-run/", "-a/b") {
        struct bundle_entry given = {0}, taken;

        strcpy(given.name, name + 1);
        assert_int_equal(bundle_take_entry(&(struct cursor){(uint8_t *)&given, sizeof given}, &taken, &error),
                         *name == '+');
    }
}

static void a_terminal_gets_only_what_is_harmless(void **state)
{
    static const char *const cases[][2] = {
        {"a\033[1;31mb\033[0m\r\n\033[?2004h\033(B\xc3\xa9",
         "a\033[1;31mb\033[0m\r\n\033[?2004h\033(B\xc3\xa9"},
        {"a\033]52;c;aGk=\ab\033]0;title\033\\c", "abc"},
        {"a\033[6n\033[c\033[21t\033[?1000h\033[>0c\033[?1;1000h\033Z\005b", "ab"},
        {"a\033P$qm\033\\b\033_G\033\\c", "abc"},
        {"a\xc2\x9b"
         "6n\x9b"
         "b\xe2\x82",
         "a6nb"}};
    struct dice dice = dice_make();

    for (size_t i = 0; i < 50 * COUNT_OF(cases); i++) {
        struct cursor whole = cursor_of_text(cases[i % COUNT_OF(cases)][0]);
        size_t cut = roll(&dice, whole.left);
        struct escapes escapes = {0};
        struct buffer safe = {0};

        escapes_filter(&escapes, cursor_first(whole, cut), &safe);
        escapes_filter(&escapes, cursor_from(whole, cut), &safe);
        assert_string_equal(buffer_text(&safe), cases[i % COUNT_OF(cases)][1]);
        buffer_free(&safe);
    }
}

static void a_seed_gives_one_sound_machine(void **state)
{
    struct dice dice = dice_make();

    for (int round = 0; round < 500; round++) {
        struct machine_choice choice = {round % 2 ? "server" : "workstation", 4, 8192,
                                        1 + (uint32_t)roll(&dice, LIMIT_SEED)};
        json_object *recorded = profile_describe(&choice);
        struct profile first = profile_make(choice), again = profile_read(recorded);

        assert_memory_equal(first.shape.texts, again.shape.texts, sizeof first.shape.texts);
        assert_string_equal(first.inside.name, again.inside.name);
        for (size_t i = 0; i < MACHINE_TEXTS; i++)
            assert_true(*first.shape.texts[i] && !strpbrk(first.shape.texts[i], ",#%"));
        choice.seed++;
        assert_string_not_equal(first.shape.texts[MACHINE_DISK_SERIAL],
                                profile_make(choice).shape.texts[MACHINE_DISK_SERIAL]);
        json_object_put(recorded);
    }
}

static void the_hole_in_a_large_ram_is_no_ram(void **state)
{
    struct guest_memory memory = {
        mmap(NULL, 8 * GIB, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0), 8 * GIB};

    assert_ptr_equal(guest_memory_span(&memory, 3 * GIB - 1, 1), memory.base + 3 * GIB - 1);
    assert_ptr_equal(guest_memory_span(&memory, 4 * GIB, 5 * GIB), memory.base + 3 * GIB);
    assert_null(guest_memory_span(&memory, 3 * GIB - 1, 2));
    assert_null(guest_memory_span(&memory, 4 * GIB - 1, 1));
    assert_null(guest_memory_span(&memory, 9 * GIB - 1, 2));
    assert_null(guest_memory_span(&memory, UINT64_MAX, 2));
    munmap(memory.base, memory.size);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(packed_pages_come_back_whole_or_not_at_all),
                                       cmocka_unit_test(an_imported_file_stays_in_its_folder),
                                       cmocka_unit_test(a_terminal_gets_only_what_is_harmless),
                                       cmocka_unit_test(a_seed_gives_one_sound_machine),
                                       cmocka_unit_test(the_hole_in_a_large_ram_is_no_ram)};

    return cmocka_run_group_tests(tests, NULL, NULL);
}
