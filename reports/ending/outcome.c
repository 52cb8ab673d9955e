/* Why a sample did not run, even where the guest's kernel did start something. */
#include <errno.h>
#include <string.h>

#include "common/run_folder.h"
#include "reports/ending/inside.h"
#include "reports/wine/wine.h"

#define LOADER_FAILURE "error while loading shared libraries: "
#define PRELOAD_FAILURE "from --preload cannot be preloaded"
#define CUT_OFF "the ELF file is cut off: its headers promise more bytes than it has"
#define NO_INTERPRETER "its interpreter %s is not in the guest"
#define NO_C_LIBRARY                                                                                         \
    "it is linked against %s, which the image lacks for its processor; give the loader and the libraries "   \
    "of its firmware with --with"

/* The text is a loader's path, or an emulator's complaint of one. */
static const char *name_missing_c_library(const char *text)
{
    return !text_starts_with(text, "/lib") && !strstr(text, "Could not open '/lib") ? NULL
           : strstr(text, "-uClibc")                                                ? "uClibc"
           : strstr(text, "/ld-musl-")                                              ? "musl"
                                                                                    : NULL;
}

/* The kernel gives one error for a missing program and a missing interpreter, but opens each in turn. */
static const char *explain_start(const struct model *model, int64_t cause)
{
    const struct static_facts *facts = &model->facts;

    if (cause && facts->cut_off)
        return CUT_OFF;
    if (cause && (text_is(facts->elf_type, "object file") || text_is(facts->elf_type, "core dump")))
        return arena_printf(model->arena, "it is an ELF %s, not a program", facts->elf_type);
    FOR_EACH (const struct file, file, cause == ENOENT ? model->files : NULL)
        if (operations_have(&file->failed, OP_EXECUTE) && !file->done.count)
            return name_missing_c_library(file->path)
                       ? arena_printf(model->arena, NO_C_LIBRARY, name_missing_c_library(file->path))
                       : arena_printf(model->arena, NO_INTERPRETER, file->path);
    if (cause == ENOEXEC && facts->foreign)
        return arena_printf(model->arena, "it is for %s, which this image has no emulator for",
                            facts->machine);
    return cause == ENOEXEC ? arena_printf(model->arena, "the guest cannot run a file of this kind: %s",
                                           model->record.entry.type)
                            : NULL;
}

/* A file may lie about its size and still run, so only a crash shows that the missing part mattered. */
static const char *explain_crash(const struct model *model)
{
    const char *signal = exit_status_of(model->arena, model->record.wait_status).signal;

    if ((text_is(signal, "SIGSEGV") || text_is(signal, "SIGBUS")) && list_count(model->tree.listed) <= 1 &&
        model->facts.cut_off)
        return CUT_OFF;
    return model->tree.listed ? NULL : "the guest's kernel gave up while loading it";
}

static const char *quote_line(const struct model *model, const char *opening, const char *text)
{
    return arena_printf(model->arena, "%s: %.*s", opening, (int)strcspn(text, "\n"), text);
}

/* To the kernel, a program whose loader gives up did start. So did the env of "#!/usr/bin/env". */
static const char *explain_early_exit(const struct model *model, const struct process *only)
{
    const char *said = model_output(model, 1), *library = strstr(said, LOADER_FAILURE), *library_name;
    const struct program *program = &only->program;

    if (strstr(said, PRELOAD_FAILURE) && strstr(program->exe, "/ld-linux"))
        return quote_line(model, "the shared object cannot be loaded", said);
    if (only->status.code && (library_name = name_missing_c_library(said)))
        return arena_printf(model->arena, NO_C_LIBRARY, library_name);
    if (program->emulator && only->status.code &&
        (text_fits(said, "qemu-*: *") || text_fits(said, "*-binfmt-P: *")) && !text_fits(said, "*signal*"))
        return quote_line(model, "its emulator could not load it", said);
    if (only->status.code != CANNOT_RUN_STATUS)
        return NULL;
    if (library)
        return quote_line(model, "a library that it needs cannot be loaded",
                          library + strlen(LOADER_FAILURE));
    return text_is(program->exe, "/usr/bin/env") && !text_is(program->invoked, "/usr/bin/env")
               ? arena_printf(model->arena, NO_INTERPRETER, list_text(program->argv, 1))
               : NULL;
}

/* Text with no #! line goes to bash, which ends with 2 on bad syntax and 126 or 127 on a bad command. */
static const char *explain_prose(const struct model *model, const struct process *first)
{
    int64_t status = first->status.code;
    bool acted = model->network.connections || model->contents.dropped.rows;

    FOR_EACH (const struct process, process, model->tree.listed)
        acted |= process != first && !text_is(process->cause, "fork");
    if (acted || !text_is(first->program.invoked, "/bin/bash") ||
        (status != 2 && status != CANNOT_RUN_STATUS - 1 && status != CANNOT_RUN_STATUS))
        return NULL;
    return arena_printf(model->arena, "it is text in which bash found nothing to run: %s",
                        model->record.entry.type);
}

const char *outcome_explain(const struct model *model)
{
    const struct process *first = model_first_process(model);

    if (text_is(model->record.outcome, OUTCOME_NOT_EXECUTED))
        return explain_start(model, model->record.start_error);
    if (!text_is(model->record.outcome, OUTCOME_COMPLETED) || model->record.is_only_read ||
        model->record.is_for_desktop)
        return NULL;

    const char *reason = wine_explain_start(model) ?: explain_crash(model);

    if (!reason && list_count(model->tree.listed) == 1)
        reason = explain_early_exit(model, first);
    return reason ?: explain_prose(model, first);
}
