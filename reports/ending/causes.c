/* The list of early ends. */
#include <stdarg.h>

#include "reports/ending/inside.h"

#define CAUSES_OF_A_KIND 3
#define NAME_BYTES 100

void ending_add(struct model *model, const char *cause, const struct process *process, const char *advice,
                const char *format, ...)
{
    va_list arguments;
    size_t alike = 0;

    va_start(arguments, format);

    const char *text = arena_take(model->arena, g_strdup_vprintf(format, arguments));

    va_end(arguments);
    FOR_EACH (const struct early_end, other, model->cut_short)
        alike += text_is(other->text, text) ? CAUSES_OF_A_KIND : text_is(other->cause, cause);
    if (alike < CAUSES_OF_A_KIND)
        list_add(model->arena, &model->cut_short,
                 NEW(model->arena, struct early_end, cause, text, advice, process, NULL));
}

const char *ending_subject(const struct model *model, const struct process *process)
{
    const char *name = path_name(process->program.file);

    return process->id <= 1 ? "It"
                            : arena_printf(model->arena, "Its process %.*s",
                                           (int)text_prefix_length(name, NAME_BYTES), name);
}
