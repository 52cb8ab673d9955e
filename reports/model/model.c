#include "reports/model/model.h"

#include "common/interpreter.h"
#include "reports/tables/tables.h"

int64_t model_time(const struct model *model, int64_t guest_time)
{
    return guest_time > model->record.started ? guest_time - model->record.started : 0;
}

const struct process *model_first_process(const struct model *model)
{
    return list_at(model->tree.listed, 0) ?: &no_process;
}

const char *model_output(const struct model *model, int stream)
{
    return arena_escape(model->arena, model->output[stream].data, model->output[stream].length);
}

bool model_ran(const struct model *model, const GPtrArray *paths)
{
    FOR_EACH (const char, path, paths)
        if (map_has(model->programs, path))
            return true;
    return false;
}

void model_note_omitted(struct model *model, uint64_t count, const char *what)
{
    if (count)
        list_add(model->arena, &model->truncated, arena_printf(model->arena, "%s: %lu", what, count));
}

const char *connection_result_name(enum connection_result result)
{
    return (const char *[]){"attempted", "no_answer", "unreachable", "refused",
                            "blocked",   "answered",  "connected"}[result];
}

const char *scan_describe(struct arena *arena, const struct scan *scan)
{
    return scan->at.dst ? arena_printf(arena, "%ld ports of %s", scan->targets, scan->at.dst)
                        : arena_printf(arena, "%ld addresses on port %ld", scan->targets, scan->at.dport);
}

void model_suggest_retry(struct model *model, const char *option, const char *value)
{
    if (!model->verdict.retry.option)
        model->verdict.retry = (struct retry){option, value};
}

bool model_is_own_file(const struct model *model, const char *path)
{
    return map_has(model->contents.latest, path) || table_lists(&sample_folders_txt, path) ||
           package_has_file(model, path);
}

bool model_is_stock_script(const struct model *model, const struct program *program)
{
    return !text_is(program->file, program->exe) && !text_fits_any(program->file, DESCRIPTOR_PATHS) &&
           !model_is_own_file(model, program->file);
}
