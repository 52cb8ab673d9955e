#include "reports/ending/ending.h"

#include "common/run_folder.h"
#include "reports/ending/inside.h"
#include "reports/tables/tables.h"

static void find_early_ends(struct model *model, const struct hindrances *hindrances)
{
    FOR_EACH (const struct hindrance, asker, hindrances->askers.rows)
        if (asker->process->duty != DUTY_TRIAL &&
            !table_lists(&relays_txt, path_name(asker->process->program.exe)))
            ending_add(model, "question", asker->process, "Re-run with --stdin and a file of answers.",
                       "%s read its standard input, and got no answer.",
                       ending_subject(model, asker->process));
    ending_find_errors(model);
    ending_find_survivors(model);
    if (model->record.was_interrupted)
        ending_add(model, "running", &no_process, "Re-run with a longer --guest-time, or with no reboot.",
                   "It was still running when the guest was rebooted.");
    if (model->analyst.has_signalled)
        ending_add(model, "analyst", &no_process, "Re-run it, and leave it alone.",
                   "The analyst sent a signal to one of its processes.");
    /* A long list of files hides nothing, but a long script does. */
    FOR_EACH (const struct hindrance, cut, hindrances->cut.rows)
        if (cut->process->program.is_interpreter && !cut->process->program.script)
            ending_add(model, "long-command", cut->process, "Save that command as a script, and submit it.",
                       "%s had a command line that was too long for the rules to read.",
                       ending_subject(model, cut->process));
}

void ending_explain(struct model *model)
{
    const struct hindrances *hindrances = &model->hindrances;
    const char *reason = outcome_explain(model);

    model->outcome = reason ? OUTCOME_NOT_EXECUTED : model->record.outcome;
    model->reason = reason ?: model->record.reason;
    FOR_EACH (const char, what, hindrances->shortages)
        ending_add(model, what, &no_process,
                   text_is(what, "disk") ? "Its files may have 4 GiB in all. To reserve much of that for "
                                           "one, raise the setting memory-cap."
                                         : "Re-run with a larger --memory, and raise the setting memory-cap.",
                   "The guest ran out of %s.", what);
    if (!text_is(model->outcome, OUTCOME_NOT_EXECUTED))
        find_early_ends(model, hindrances);
    ending_find_want(model);
}
