#include "reports/outcome.h"

#include <errno.h>
#include <string.h>

#include "common/run_folder.h"
#include "common/text.h"
#include "reports/windows/obstacles.h"

#define LOADER_FAILURE "error while loading shared libraries: "
#define PRELOAD_FAILURE "from --preload cannot be preloaded"
#define CANNOT_RUN_STATUS 127

/* The kernel gives one error for a missing program and a missing interpreter, but opens each in turn. */
static const char *missing_interpreter(json_object *files)
{
    for (size_t i = 0; i < json_count(files); i++) {
        json_object *file = json_at(files, i);

        if (json_has_text(json_member(file, "failed"), "execute") && !json_count(json_member(file, "ops")))
            return json_text(file, "path");
    }
    return NULL;
}

static const char *type_of_entry(json_object *record)
{
    return json_text(json_member(record, json_member(record, "entry") ? "entry" : "sample"), "type");
}

static char *explain_elf(json_object *elf)
{
    if (json_flag(elf, "cut_off"))
        return xstrdup("the ELF file is cut off: its headers promise more bytes than it has");
    if (json_text_is(elf, "type", "object file") || json_text_is(elf, "type", "core dump"))
        return xasprintf("it is an ELF %s, not a program", json_text(elf, "type"));
    return NULL;
}

static char *explain_start(json_object *record, json_object *elf, const struct behaviour *behaviour)
{
    int64_t cause = json_int(record, "start_error");
    char *reason = cause ? explain_elf(elf) : NULL;

    if (!reason && cause == ENOENT && missing_interpreter(behaviour->files))
        return xasprintf("its interpreter %s is not in the guest", missing_interpreter(behaviour->files));
    if (!reason && cause == ENOEXEC && json_flag(elf, "foreign"))
        return xasprintf("it is for %s, which this image has no emulator for", json_text(elf, "machine"));
    if (!reason && cause == ENOEXEC)
        return xasprintf("the guest cannot run a file of this kind: %s", type_of_entry(record));
    return reason;
}

/* A header may lie about the file's size and still run, so only a crash shows that the missing part mattered.
 */
static char *explain_crash(json_object *run, json_object *elf, const struct behaviour *behaviour)
{
    bool crashed = json_text_is(run, "signal", "SIGSEGV") || json_text_is(run, "signal", "SIGBUS");

    if (crashed && json_count(behaviour->processes) <= 1 && json_flag(elf, "cut_off"))
        return explain_elf(elf);
    return json_count(behaviour->processes) ? NULL : xstrdup("the guest's kernel gave up while loading it");
}

/* To the kernel, a program whose loader gives up did start. So did the env of "#!/usr/bin/env". */
static char *explain_early_exit(const struct behaviour *behaviour)
{
    json_object *only = json_at(behaviour->processes, 0);
    struct buffer complaint = {0};
    char *reason = NULL;
    bool gave_up = json_int(only, "exit") == CANNOT_RUN_STATUS;

    if (json_count(behaviour->processes) != 1)
        return NULL;
    text_escape(&complaint, behaviour->output[1].data, behaviour->output[1].length);

    const char *library = strstr(buffer_text(&complaint), LOADER_FAILURE);

    if (strstr(buffer_text(&complaint), PRELOAD_FAILURE) && strstr(json_text(only, "exe"), "/ld-linux")) {
        reason = xasprintf("the shared object cannot be loaded: %.*s",
                           (int)strcspn(buffer_text(&complaint), "\n"), buffer_text(&complaint));
    } else if (json_member(only, "emulator") && json_int(only, "exit") &&
               text_fits(buffer_text(&complaint), "qemu-*: *") &&
               !text_fits(buffer_text(&complaint), "*signal*")) {
        reason = xasprintf("its emulator could not load it: %.*s",
                           (int)strcspn(buffer_text(&complaint), "\n"), buffer_text(&complaint));
    } else if (gave_up && library) {
        library += strlen(LOADER_FAILURE);
        reason =
            xasprintf("a library that it needs cannot be loaded: %.*s", (int)strcspn(library, "\n"), library);
    } else if (gave_up && json_text_is(only, "exe", "/usr/bin/env") &&
               !json_text_is(only, "invoked", "/usr/bin/env")) {
        reason = xasprintf("its interpreter %s is not in the guest",
                           json_as_text(json_at(json_member(only, "argv"), 1)));
    }
    buffer_free(&complaint);
    return reason;
}

/* Any text with no #! line is given to bash, which ends with 2 on bad syntax and 126 or 127 on a bad command.
 */
static char *explain_prose(json_object *record, const struct behaviour *behaviour)
{
    json_object *first = json_at(behaviour->processes, 0);
    int64_t status = json_int(first, "exit");
    bool acted = json_count(json_member(behaviour->network, "connections")) || json_count(behaviour->dropped);

    for (size_t i = 1; i < json_count(behaviour->processes); i++)
        acted |= !json_text_is(json_at(behaviour->processes, i), "cause", "fork");
    if (acted || !json_text_is(first, "invoked", "/bin/bash") ||
        (status != 2 && status != CANNOT_RUN_STATUS - 1 && status != CANNOT_RUN_STATUS))
        return NULL;
    return xasprintf("it is text in which bash found nothing to run: %s", type_of_entry(record));
}

void outcome_explain(json_object *run, json_object *record, json_object *elf,
                     const struct behaviour *behaviour)
{
    char *reason = NULL;

    if (json_text_is(record, "outcome", OUTCOME_NOT_EXECUTED)) {
        reason = explain_start(record, elf, behaviour);
    } else if (json_text_is(record, "outcome", OUTCOME_COMPLETED)) {
        reason = obstacles_explain_start(behaviour);
        reason = reason ? reason : explain_crash(run, elf, behaviour);
        reason = reason ? reason : explain_early_exit(behaviour);
        reason = reason ? reason : explain_prose(record, behaviour);
    }
    json_set_text(run, "outcome", reason ? OUTCOME_NOT_EXECUTED : json_text(record, "outcome"));
    json_set_text(run, "reason", reason ? reason : json_text(record, "reason"));
    free(reason);
}
