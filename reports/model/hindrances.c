/* Gathers the signs that something kept a sample from its natural end. */
#include "common/limits.h"
#include "reports/model/model.h"

static struct hindrance *obtain(const struct act *act, struct table *table)
{
    struct hindrance *row = table_row(act->arena, table, arena_printf(act->arena, "%ld", act->process->id),
                                      sizeof *row, SIZE_MAX);

    row->process = act->process;
    return row;
}

/* Forks that are not listed complain under their parent, so the limit is met here too. */
static void take_complaint(const struct act *act, struct hindrance *row)
{
    if (*act->event->data && list_count(row->complaints) < LIMIT_COMPLAINTS)
        list_add(act->arena, &row->complaints, act->event->data);
    else
        row->unheard = true;
}

void hindrances_take(const struct act *act)
{
    const struct event *event = act->event;
    struct hindrances *hindrances = &act->model->hindrances;

    if (!act->process->id)
        return;
    if (event->kind == KIND_EXEC && event->flags & FLAG_CUT)
        obtain(act, &hindrances->cut);
    else if (event->kind == KIND_COMPLAINT)
        take_complaint(act, obtain(act, &hindrances->complainers));
    else if (event->kind == KIND_QUESTION)
        obtain(act, &hindrances->askers);
    else if (event->kind == KIND_ASLEEP && list_count(hindrances->sleepers) < LIMIT_JOB_THREADS)
        list_add(act->arena, &hindrances->sleepers,
                 NEW(act->arena, struct hindrance, act->process, .left = event->left, .length = event->length,
                     .earlier = event->earlier));
}
