#include "detonator/intake/launch.h"

#include <elf.h>
#include <regex.h>
#include <string.h>

#include "common/binary/elf.h"
#include "common/limits.h"
#include "common/text.h"
#include "detonator/intake/windows.h"

#define EXAMINED_BYTES (16 * KIB)

/* libmagic calls most short scripts plain text, so a language is also known by a line that only it has. */
static const struct language {
    const char *interpreter, *mime_type, *telling_line;
} languages[] = {
    {"/usr/bin/perl", "text/x-perl", "^(use [A-Za-z:]+.*;|my [$@%(].*;)"},
    {"/usr/bin/python3", "text/x-script.python",
     "^(import [a-z_]|from [a-z_.]+ import |def .*\\):|print\\()"},
    {LAUNCH_SHELL, "text/x-shellscript", "."},
};

bool launch_has_line(struct cursor file, const char *pattern, bool any_case)
{
    char *start =
        xasprintf("%.*s", (int)(file.left < EXAMINED_BYTES ? file.left : EXAMINED_BYTES), file.data);
    regex_t compiled;

    if (regcomp(&compiled, pattern, REG_EXTENDED | REG_NEWLINE | REG_NOSUB | (any_case ? REG_ICASE : 0)) != 0)
        abort();

    bool found = regexec(&compiled, start, 0, NULL, 0) == 0;

    regfree(&compiled);
    free(start);
    return found;
}

static const char *choose_interpreter(struct cursor file, const char *mime_type)
{
    for (size_t i = 0; i < COUNT_OF(languages); i++)
        if (strcmp(mime_type, languages[i].mime_type) == 0 ||
            (strcmp(mime_type, "text/plain") == 0 && launch_has_line(file, languages[i].telling_line, false)))
            return languages[i].interpreter;
    return NULL;
}

/* Only the first line decides, since a script may carry a binary payload with any bytes in it. */
static bool has_windows_lines(struct cursor file)
{
    const uint8_t *end = memchr(file.data, '\n', file.left);

    return end && end > file.data && end[-1] == '\r';
}

static void add_with_unix_lines(struct buffer *content, struct cursor file)
{
    for (const uint8_t *end; (end = memmem(file.data, file.left, "\r\n", 2)); cursor_take(&file, 1)) {
        size_t length = (size_t)(end - file.data);

        buffer_add(content, cursor_take(&file, length), length);
    }
    buffer_add(content, file.data, file.left);
}

static void plan_script(struct cursor file, const char *mime_type, struct launch *launch)
{
    bool marked = cursor_starts_with(file, TEXT_BYTE_ORDER_MARK);

    if (marked)
        cursor_take(&file, strlen(TEXT_BYTE_ORDER_MARK));
    if (cursor_starts_with(file, "#!")) {
        launch->promise = PROMISE_PROGRAM;
    } else {
        const char *interpreter = choose_interpreter(file, mime_type);

        if (!interpreter)
            return;
        launch->promise = strcmp(interpreter, LAUNCH_SHELL) == 0 && strcmp(mime_type, "text/plain") == 0
                              ? PROMISE_NONE
                              : PROMISE_PROGRAM;
        strings_add(&launch->before, "%s", interpreter);
        strings_add(&launch->notes, "It has no #! line, so it was given to %s.", interpreter);
    }
    if (marked)
        strings_add(&launch->notes, "Its byte order mark was removed.");
    if (has_windows_lines(file)) {
        strings_add(&launch->notes, "Its CRLF line ends were changed to LF.");
        add_with_unix_lines(&launch->content, file);
    } else if (!memchr(file.data, '\n', file.left) && memchr(file.data, '\r', file.left)) {
        strings_add(&launch->notes, "Its CR line ends were changed to LF.");
        buffer_add(&launch->content, file.data, file.left);
        text_end_lines_with_lf(&launch->content);
    } else if (marked) {
        buffer_add(&launch->content, file.data, file.left);
    }
}

/* The loader runs a library's constructors. The only 32-bit program in the guest is the C library itself. */
static void plan_elf(const struct elf_facts *elf, struct launch *launch)
{
    launch->promise = !elf_runs_in_guest(elf)                       ? PROMISE_FOREIGN
                      : elf->shared_object                          ? PROMISE_LIBRARY
                      : elf->type == ET_EXEC || elf->type == ET_DYN ? PROMISE_PROGRAM
                                                                    : PROMISE_FOREIGN;
    if (elf_has_emulator(elf) && elf->shared_object)
        launch->obstacle =
            xasprintf("it is a shared object for %s, and the guest has no program to load it into",
                      elf_machine_name(elf->machine));
    else if (elf_has_emulator(elf) && (elf->type == ET_EXEC || elf->type == ET_DYN))
        launch->platform = PLATFORM_FOREIGN;
    if (launch->promise != PROMISE_LIBRARY)
        return;
    strings_add(&launch->before, "%s",
                elf->bits == 64 ? "/lib64/ld-linux-x86-64.so.2" : "/lib/ld-linux.so.2");
    strings_add(&launch->before, "--preload");
    strings_add(&launch->after, "%s", elf->bits == 64 ? "/usr/bin/true" : "/lib32/libc.so.6");
    strings_add(&launch->notes, "It is a shared object, so it was preloaded into %s.",
                launch->after.items[0]);
    launch->needs_plain_name = true;
}

static void plan_package(struct launch *launch)
{
    launch->promise = PROMISE_PROGRAM;
    launch->needs_root = true;
    strings_add(&launch->before, "/usr/bin/dpkg");
    strings_add(&launch->before, "--force-all");
    strings_add(&launch->before, "--install");
    strings_add(&launch->notes, "It is a Debian package, so root installed it, ignoring its dependencies.");
}

void launch_plan(const struct candidate *candidate, struct launch *launch)
{
    struct elf_facts elf;

    if (elf_examine(candidate->file, &elf))
        plan_elf(&elf, launch);
    else if (cursor_starts_with(candidate->file, "!<arch>\ndebian-binary"))
        plan_package(launch);
    else if (!windows_plan(candidate, launch))
        plan_script(candidate->file, candidate->mime_type, launch);
    elf_facts_free(&elf);
}

void launch_free(struct launch *launch)
{
    free(launch->obstacle);
    free(launch->command);
    buffer_free(&launch->content);
    strings_free(&launch->before);
    strings_free(&launch->after);
    strings_free(&launch->notes);
}

/* libmagic knows a mail only by a few first headers. */
bool launch_is_mail(struct cursor file, const char *mime_type)
{
    const uint8_t *line_end = memchr(file.data, '\n', file.left);
    struct cursor first_line = {file.data, line_end ? (size_t)(line_end - file.data) : 0};

    return strcmp(mime_type, "message/rfc822") == 0 ||
           (text_starts_with(mime_type, "text/") &&
            launch_has_line(first_line, "^[A-Z][A-Za-z0-9-]*: ", false) &&
            launch_has_line(file, "^(MIME|Mime)-Version: ", false));
}

/* A script with an archive after it is a script. */
bool launch_is_container(struct cursor file, const char *mime_type)
{
    static const char *const types[] = {
        "zip",   "x-7z-compressed", "x-rar", "vnd.rar", "x-iso9660-image", "vnd.ms-cab-compressed",
        "x-tar", "x-cpio",          "gzip",  "x-xz",    "x-bzip2",         "zstd"};
    bool known = launch_is_mail(file, mime_type) ||
                 (cursor_starts_with(file, "PK\3\4") && strcmp(mime_type, "application/octet-stream") == 0);

    for (size_t i = 0; i < COUNT_OF(types); i++)
        known |=
            text_starts_with(mime_type, "application/") && strcmp(strchr(mime_type, '/') + 1, types[i]) == 0;
    return known && file.left >= 4 && !cursor_starts_with(file, "#!") && !cursor_starts_with(file, ELFMAG);
}
