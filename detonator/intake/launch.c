#include "detonator/intake/launch.h"

#include <elf.h>
#include <string.h>

#include "common/binary/elf.h"
#include "common/text.h"
#include "detonator/intake/recognition.h"
#include "detonator/intake/runtimes.h"
#include "detonator/intake/scripts.h"
#include "detonator/intake/windows.h"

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

/* Returns whether an interpreter of Linux's is to run it. */
static bool plan_guess(const struct candidate *candidate, struct launch *launch)
{
    struct script_guesses guesses = script_guess(candidate);
    const char *interpreter =
        candidate->guess < guesses.count ? guesses.interpreters[candidate->guess] : NULL;

    if (interpreter) {
        strings_add(&launch->before, "%s", interpreter);
        strings_add(&launch->notes, "It has no #! line, so it was given to %s.", interpreter);
    } else if (candidate->guess < guesses.count) {
        windows_plan_batch(candidate, launch);
    }
    for (size_t i = 0; i < candidate->guess && i < guesses.count; i++)
        strings_add(&launch->notes, "It was first given to %s, which failed at once.",
                    guesses.interpreters[i] ? guesses.interpreters[i] : "cmd.exe");
    launch->promise = guesses.count ? guesses.promise : PROMISE_NONE;
    launch->has_next_guess = candidate->guess + 1 < guesses.count;
    return interpreter;
}

static void plan_script(const struct candidate *candidate, struct launch *launch)
{
    struct candidate unmarked = *candidate;
    bool marked = cursor_starts_with(candidate->file, TEXT_BYTE_ORDER_MARK);
    struct cursor file = unmarked.file =
        cursor_from(candidate->file, marked ? strlen(TEXT_BYTE_ORDER_MARK) : 0);

    if (cursor_starts_with(file, "#!"))
        launch->promise = PROMISE_PROGRAM;
    else if (!plan_guess(&unmarked, launch))
        return;
    runtimes_choose_image(candidate, launch);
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

/* That image has musl too. One that the analyst chose may have its own. */
static bool needs_iot_image(const struct candidate *candidate, const struct elf_facts *elf)
{
    return (elf->type == ET_EXEC || elf->type == ET_DYN) &&
           (elf_has_emulator(elf) || (elf_runs_in_guest(elf) && candidate->setting < SETTING_WINDOWS &&
                                      text_fits(elf->interpreter ?: "", "*/ld-musl-*")));
}

/* The loader runs a library's constructors. The only 32-bit program in the guest is the C library itself. */
static void plan_elf(const struct candidate *candidate, const struct elf_facts *elf, struct launch *launch)
{
    launch->promise = !elf_runs_in_guest(elf)                       ? PROMISE_FOREIGN
                      : elf->shared_object                          ? PROMISE_LIBRARY
                      : elf->type == ET_EXEC || elf->type == ET_DYN ? PROMISE_PROGRAM
                                                                    : PROMISE_FOREIGN;
    if (elf_has_emulator(elf) && elf->shared_object)
        launch->obstacle =
            xasprintf("it is a shared object for %s, and the guest has no program to load it into",
                      elf_machine_name(elf->machine));
    else if (needs_iot_image(candidate, elf))
        launch->platform = PLATFORM_FOREIGN;
    if (launch->promise == PROMISE_FOREIGN || runtimes_plan_elf(candidate, elf, launch) ||
        launch->promise != PROMISE_LIBRARY)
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

/* The analyst's command takes the place of ours, in the image that suits the file. */
static void yield_to_command(struct launch *launch)
{
    enum platform platform = launch->obstacle ? PLATFORM_LINUX : launch->platform;

    launch_free(launch);
    *launch = (struct launch){PROMISE_PROGRAM, .platform = platform,
                              .command = platform == PLATFORM_WINDOWS ? xstrdup("cmd.exe /c") : NULL};
}

void launch_plan(const struct candidate *candidate, struct launch *launch)
{
    struct elf_facts elf;

    if (elf_examine(candidate->file, &elf))
        plan_elf(candidate, &elf, launch);
    else if (cursor_starts_with(candidate->file, "!<arch>\ndebian-binary"))
        plan_package(launch);
    else if (!runtimes_plan(candidate, launch) && !windows_plan(candidate, launch))
        plan_script(candidate, launch);
    if (!launch->promise && !launch->before.count && recognise_part_name(candidate->name))
        launch->obstacle = xstrdup("it is a later part of a split archive, which must be joined first");
    if (candidate->has_command && !launch->has_driver)
        yield_to_command(launch);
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
