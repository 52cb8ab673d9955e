/* Windows' paths, command lines and file formats, and the commands that are found in a file. */
#include "tests/unit/testing.h"

#include <fcntl.h>

#include "common/binary/assembly.h"
#include "common/binary/shortcut.h"
#include "common/limits.h"
#include "common/stored/json.h"
#include "common/text.h"
#include "common/windows_text.h"
#include "detonator/intake/launch.h"
#include "reports/static/commands.h"

static struct buffer read_sample(const char *name)
{
    char *path = xasprintf("%s/%s", SAMPLES_FOLDER, name);
    struct buffer bytes = {0};
    struct error error;

    assert_true(read_file(AT_FDCWD, path, MIB, &bytes, &error));
    free(path);
    return bytes;
}

static void only_the_drive_has_windows_paths(void **state)
{
    static const char *const cases[][2] = {
        {"/c/users/a b", "C:\\users\\a b"}, {"/c", "C:\\"}, {"/cache/a", NULL}, {"/tmp/c/a", NULL}};

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char *path = windows_path_of(cases[i][0]);

        assert_string_equal(path ? path : "none", cases[i][1] ? cases[i][1] : "none");
        free(path);
    }
}

static void quoted_arguments_are_split_back(void **state)
{
    struct dice dice = dice_make();

    for (int round = 0; round < 5000; round++) {
        struct strings split = {0};
        struct buffer line = {0};
        char words[3][8] = {0};

        buffer_add_text(&line, "program");
        for (size_t i = 0; i < COUNT_OF(words); i++) {
            for (unsigned length = roll(&dice, sizeof words[i]); length--;)
                words[i][length] = "a \t\"\\"[roll(&dice, 5)];
            buffer_add_text(&line, " ");
            windows_quote(&line, words[i]);
        }
        windows_split(&split, buffer_text(&line));
        assert_int_equal(split.count, 1 + COUNT_OF(words));
        for (size_t i = 0; i < COUNT_OF(words); i++)
            assert_string_equal(split.items[1 + i], words[i]);
        strings_free(&split);
        buffer_free(&line);
    }
}

static void utf16_is_converted_in_both_orders(void **state)
{
    static const char *const files[] = {"\xff\xfe\xe9\0\x3d\xd8\x00\xde\x3d\xd8",
                                        "\xfe\xff\0\xe9\xd8\x3d\xde\x00\xd8\x3d"};

    for (size_t i = 0; i < COUNT_OF(files); i++) {
        struct buffer text = {0};

        buffer_add(&text, files[i], 10);
        assert_true(text_convert_utf16(&text));
        assert_string_equal(buffer_text(&text), "\u00e9\U0001f600\ufffd");
        buffer_free(&text);
    }
}

static void a_library_tells_its_exports_however_it_is_damaged(void **state)
{
    struct buffer bytes = read_sample("library-32.dll");
    struct dice dice = dice_make();
    struct pe_facts facts;

    assert_true(pe_examine(buffer_cursor(&bytes), &facts));
    assert_true(facts.is_library && facts.bits == 32 && !facts.is_cut_off && facts.exports.count == 2);
    assert_string_equal(facts.exports.items[1], "Second");
    pe_facts_free(&facts);
    for (int round = 0; round < 3000; round++) {
        struct cursor file = damage(&dice, bytes.data, round % 2 ? bytes.length : KIB);

        if (pe_examine(file, &facts))
            for (size_t i = 0; i < facts.section_count; i++)
                assert_true(facts.sections[i].content.left <= file.left);
        pe_facts_free(&facts);
        free((void *)file.data);
    }
    buffer_free(&bytes);
}

static void a_shortcut_gives_its_command_however_it_is_damaged(void **state)
{
    char link[200] = "L\0\0\0\x01\x14\x02\0\0\0\0\0\xc0\0\0\0\0\0\0F\x28";
    static const char texts[] = "\x0b\0..\\..\\a.exe\x07\0  /c id";
    struct dice dice = dice_make();

    memcpy(link + 0x4c, texts, sizeof texts);
    char *command = shortcut_command((struct cursor){(uint8_t *)link, sizeof link});

    assert_string_equal(command, "\"C:\\a.exe\" /c id");
    free(command);
    for (int round = 0; round < 20000; round++) {
        struct cursor file = damage(&dice, link, sizeof link);

        command = shortcut_command(file);
        assert_true(!command || !*command || *command == '"');
        free(command);
        free((void *)file.data);
    }
}

static void a_script_is_known_by_its_name_or_its_lines(void **state)
{
    static const struct {
        const char *name, *text, *command, *suffix;
    } cases[] = {
        {"A.CMD", "dir\r\n", "\"\1\"", ""},
        {"sample", "\xef\xbb\xbf@Echo Off\r\n", "\"\1\"", ".bat"},
        {"sample", "Set a = CreateObject(\"b\")\r\n", "cscript.exe //nologo \"\1\"", ".vbs"},
        {"a.txt", "var a = new ActiveXObject('b');\n", "cscript.exe //nologo \"\1\"", ".js"},
        {"a.ps1", "ls\n", "powershell.exe -File \"\1\"", ""},
        {"a.psm1", "ls\n", "powershell.exe -File \"\1\"", ".ps1"},
        {"sample", "<html><HTA:APPLICATION>", "mshta.exe \"\1\"", ".hta"},
        {"sample", "Windows Registry Editor Version 5.00\r\n", "regedit.exe /s \"\1\"", ".reg"},
        {"a.JSE", "#@~^AAAA", "cscript.exe //nologo \"\1\"", ""},
        {"sample", "ITSF\3", "hh.exe \"\1\"", ".chm"},
        {"a.bat", "#!/bin/sh\n", "", ""},
        {"a.sh", "echo %~dp0\n", "", ""},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct launch launch = {0};

        launch_plan(&(struct candidate){cursor_of(cases[i].text), "text/plain", cases[i].name, ""}, &launch);
        assert_int_equal(launch.platform == PLATFORM_WINDOWS, *cases[i].command != 0);
        assert_string_equal(launch.command ? launch.command : "", cases[i].command);
        assert_string_equal(launch.suffix ? launch.suffix : "", cases[i].suffix);
        launch_free(&launch);
    }
}

static void assert_names(const struct strings *names, const char *expected)
{
    struct buffer text = {0};

    for (size_t i = 0; i < names->count; i++)
        buffer_printf(&text, "%s|", names->items[i]);
    assert_contains(buffer_text(&text), expected);
    buffer_free(&text);
}

static void an_assembly_gives_its_metadata_however_it_is_damaged(void **state)
{
    struct buffer sample = read_sample("loader.exe");
    struct dice dice = dice_make();

    for (int round = 0; round < 5000; round++) {
        struct cursor file = round ? damage(&dice, sample.data, sample.length) : buffer_cursor(&sample);
        struct assembly_facts facts;
        struct pe_facts pe;

        pe_examine(file, &pe);
        assert_true(assembly_examine(file, &pe, &facts) || round);
        if (round) {
            free((void *)file.data);
        } else {
            assert_int_equal(facts.types.count, 1);
            assert_names(&facts.types, "Samples.Loader|");
            assert_names(&facts.user_strings, "stage|loaded the stage|");
            assert_names(&facts.resources, "stage|");
            assert_names(&facts.references, "mscorlib|");
            assert_names(&facts.imports, "kernel32.dll!IsDebuggerPresent|");
            assert_names(&facts.imports, "|System.Reflection.Assembly::Load|");
        }
        assembly_facts_free(&facts);
        pe_facts_free(&pe);
    }
    buffer_free(&sample);
}

static void encoded_commands_are_decoded(void **state)
{
    struct arena *arena = arena_make();
    struct static_facts found = {0};

    commands_extract(arena,
                     cursor_of("rem http://schemas.test/a\r\n"
                               "powershell -e aQB3AHIAIABoAHQAdABwADoALwAvAGEALgB0AGUAcwB0AC8AYgA=\r\n"),
                     &found);

    const struct command *command = list_at(found.commands, 1);

    assert_string_equal(command->text, "iwr http://a.test/b");
    assert_true(command->decoded);
    assert_int_equal(list_count(found.urls), 1);
    assert_string_equal(list_text(found.urls, 0), "http://a.test/b");
    arena_free(arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(only_the_drive_has_windows_paths),
                                       cmocka_unit_test(quoted_arguments_are_split_back),
                                       cmocka_unit_test(utf16_is_converted_in_both_orders),
                                       cmocka_unit_test(a_library_tells_its_exports_however_it_is_damaged),
                                       cmocka_unit_test(a_shortcut_gives_its_command_however_it_is_damaged),
                                       cmocka_unit_test(a_script_is_known_by_its_name_or_its_lines),
                                       cmocka_unit_test(an_assembly_gives_its_metadata_however_it_is_damaged),
                                       cmocka_unit_test(encoded_commands_are_decoded)};

    return cmocka_run_group_tests(tests, NULL, NULL);
}
