/* Whether another of the shipped images has what the sample failed for. */
#include <stdio.h>
#include <string.h>

#include "common/binary/elf.h"
#include "common/run_folder.h"
#include "reports/ending/inside.h"
#include "reports/tables/tables.h"

static void want(struct model *model, enum platform platform, const char *what)
{
    model->want.platform = platform;
    snprintf(model->want.what, sizeof model->want.what, "%.*s",
             (int)text_prefix_length(what, sizeof model->want.what - 1), what);
}

static void consider_program(struct model *model, struct cursor bytes)
{
    struct elf_facts elf;

    if (elf_examine(bytes, &elf) && elf_has_emulator(&elf))
        want(model, PLATFORM_FOREIGN,
             arena_printf(model->arena, "an emulator for %s", elf_machine_name(elf.machine)));
    else if (elf.interpreter && elf_runs_in_guest(&elf) && text_fits(elf.interpreter, "*/ld-musl-*"))
        want(model, PLATFORM_FOREIGN, "musl");
    elf_facts_free(&elf);
}

/* The kernel opens a file for an exec before it finds that it cannot run it. A path may have held several. */
static void consider_drops(struct model *model)
{
    FOR_EACH (const struct content, content, model->contents.dropped.rows) {
        bool was_tried = false;
        struct cursor bytes;

        FOR_EACH (const char, path, content->paths) {
            const struct file *file = files_find(model, path);

            was_tried |= file && (operations_have(&file->done, OP_EXECUTE) ||
                                  operations_have(&file->failed, OP_EXECUTE));
        }
        if (was_tried && !model->want.platform &&
            model->evidence->fetch(RUN_DROPPED, content->sha256, &bytes)) {
            consider_program(model, bytes);
            model->evidence->release(bytes);
        }
    }
}

static void consider_name(struct model *model, const char *name)
{
    if (!model->want.platform && name && table_lists(&developer_tools_txt, name))
        want(model, PLATFORM_DEVELOPER, name);
}

void ending_find_want(struct model *model)
{
    if (!model->record.had_guest || model->record.is_for_windows || model->record.is_for_desktop)
        return;
    if (!model->record.has_emulators)
        consider_drops(model);
    if (model->record.has_runtimes || (!model->cut_short && !text_is(model->outcome, OUTCOME_NOT_EXECUTED)))
        return;
    FOR_EACH (const struct early_end, end, model->cut_short)
        if (end->missing)
            consider_name(model,
                          arena_printf(model->arena, "%.*s", (int)strcspn(path_name(end->missing), "."),
                                       path_name(end->missing)));
    FOR_EACH (const char, name, model->missing_programs)
        consider_name(model, name);
    FOR_EACH (const struct file, file, model->files)
        if (operations_have(&file->failed, OP_EXECUTE) && text_fits(file->path, "/usr/bin/*") &&
            !file->done.count)
            consider_name(model, path_name(file->path));
}
