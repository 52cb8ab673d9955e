#include "tests/unit/testing.h"

#include "detonator/intake/launch.h"

static void scripts_are_adapted_and_other_files_are_not(void **state)
{
    static const struct {
        const char *file, *type, *interpreter, *content;
    } cases[] = {
        {"#!/bin/sh\necho\n", "text/x-shellscript", "", ""},
        {"#!/bin/sh\r\necho\r\n\rx", "text/x-shellscript", "", "#!/bin/sh\necho\n\rx"},
        {"#!/bin/sh\nexit\npayload\r\n", "application/octet-stream", "", ""},
        {"\xef\xbb\xbf#!/bin/sh\n", "text/plain", "", "#!/bin/sh\n"},
        {"#!/bin/sh\recho\r", "text/plain", "", "#!/bin/sh\necho\n"},
        {"cd /tmp\n", "text/plain", "/bin/bash", ""},
        {"# note\nimport os\n", "text/plain", "/usr/bin/python3", ""},
        {"my $x = 1;\r\n", "text/plain", "/usr/bin/perl", "my $x = 1;\n"},
        {"%PDF-1.4\r\n", "application/pdf", "", ""},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct launch launch = {0};

        launch_plan(&(struct candidate){cursor_of(cases[i].file), cases[i].type, "sample", ""}, &launch);
        assert_string_equal(launch.before.count ? launch.before.items[0] : "", cases[i].interpreter);
        assert_string_equal(buffer_text(&launch.content), cases[i].content);
        assert_int_equal(launch.notes.count > 0, *cases[i].interpreter || *cases[i].content);
        launch_free(&launch);
    }
}

static void a_file_goes_to_the_runtime_that_it_is_written_for(void **state)
{
    static const struct {
        const char *name, *file, *type, *starter; /* the last word before its path */
        enum platform platform;
        enum setting setting;
    } cases[] = {
        {"a.js", "const fs = require('fs');\n", "text/plain", "/usr/bin/node", PLATFORM_DEVELOPER},
        {"A.JS",
         "\xef\xbb\xbf"
         "console.log(1)\r\n",
         "text/plain", "/usr/bin/node", PLATFORM_DEVELOPER},
        {"a.js", "var a = new ActiveXObject('b'); // require\n", "text/plain", "", PLATFORM_WINDOWS},
        {"a.js", "this['W' + 'Script']\n", "text/plain", "", PLATFORM_WINDOWS},
        {"a.js", "console.log(1)\n", "text/plain", "", PLATFORM_WINDOWS, SETTING_WINDOWS},
        {"0a1b", "var a = require(\"child_process\");\n", "text/plain", "/usr/bin/node", PLATFORM_DEVELOPER},
        {"a", "#!/usr/bin/env node\r\n1\r\n", "text/plain", "", PLATFORM_DEVELOPER},
        {"a", "#!/usr/bin/env node\n1\n", "text/plain", "", PLATFORM_LINUX, SETTING_OTHER},
        {"a", "#!/bin/sh\necho '<?php 1; ?>' >node\n", "text/x-shellscript", "", PLATFORM_LINUX},
        {"a", " <?PHP 1;", "text/plain", "php", PLATFORM_DEVELOPER},
        {"a.gif", "GIF89a<?php 1;", "image/gif", "php", PLATFORM_DEVELOPER},
        {"a.rb", "puts 1\n", "text/plain", "/usr/bin/ruby", PLATFORM_DEVELOPER},
        {"a", "\xed\xab\xee\xdb", "application/x-rpm", "rpm", PLATFORM_DEVELOPER},
        {"a", "\xca\xfe\xba\xbe....", "application/x-java-applet", "class", PLATFORM_DEVELOPER},
        {"a", "\xca\xfe\xba\xbe...\2", "application/x-mach-binary", "", PLATFORM_LINUX},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct launch launch = {0};

        launch_plan(&(struct candidate){cursor_of(cases[i].file), cases[i].type, cases[i].name, "",
                                        .setting = cases[i].setting},
                    &launch);
        assert_string_equal(launch.before.count ? launch.before.items[launch.before.count - 1] : "",
                            cases[i].starter);
        assert_int_equal(launch.platform, cases[i].platform);
        launch_free(&launch);
    }
}

static void an_adapted_file_never_grows(void **state)
{
    static const char script[] = "\xef\xbb\xbf#!/bin/sh\r\n\r\r\nimport x\r\n";
    struct dice dice = dice_make();

    for (int round = 0; round < 2000; round++) {
        struct cursor file = damage(&dice, script, sizeof script - 1);
        struct launch launch = {0};

        launch_plan(&(struct candidate){file, "text/plain", "sample", ""}, &launch);
        assert_true(launch.content.length <= file.left);
        launch_free(&launch);
        free((void *)file.data);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(scripts_are_adapted_and_other_files_are_not),
                                       cmocka_unit_test(a_file_goes_to_the_runtime_that_it_is_written_for),
                                       cmocka_unit_test(an_adapted_file_never_grows)};

    return cmocka_run_group_tests(tests, NULL, NULL);
}
