/* The score, the label, and the reasons why a sample cannot be called clean. */
#include "common/clock.h"
#include "common/limits.h"
#include "common/run_folder.h"
#include "reports/judgement/inside.h"
#include "reports/tables/tables.h"
#include "reports/wine/wine.h"

#define NAMED_FILES 3
#define FETCHED_PROCESS 2 /* for a URL, our own script downloads the file and becomes it */

/* A further match is the file's own act. */
static void excuse_own_fetch(const struct model *model)
{
    FOR_EACH (struct finding, finding, model->signatures) {
        const struct citation *last = list_at(finding->citations, list_count(finding->citations) - 1);

        finding->incidental |= finding->count == 1 && last->process->id == FETCHED_PROCESS &&
                               table_lists(&url_fetch_rules_txt, finding->name);
    }
}

static void list_url_doubts(struct model *model)
{
    if (text_fits_any(model->record.net, "air-gapped simulated"))
        ADD_CAVEAT(model, "The real URL was not fetched, since the network was %s. Re-run with --net full.",
                   model->record.net);
    else if (list_count(model->tree.listed) < FETCHED_PROCESS)
        ADD_CAVEAT(model,
                   "The URL gave no program to run. What it gave was scanned, and no browser opened it.");
}

/* Adds each reason to doubt that every part was examined, and ran to its natural end. */
static void list_gaps(struct model *model)
{
    bool ran = !text_is(model->outcome, OUTCOME_NOT_EXECUTED),
         timed_out = text_is(model->outcome, OUTCOME_TIMEOUT);

    if (!ran)
        ADD_CAVEAT(model, "The sample did not run, so only the file itself was examined.");
    else if (timed_out && !text_is(model->record.limit, "guest-time"))
        ADD_CAVEAT(model, "The sample was stopped early. A longer --timeout may show more.");
    else if (!timed_out && !text_is(model->outcome, OUTCOME_COMPLETED))
        ADD_CAVEAT(model, "The run was cut short, and its last events may be missing.");
    FOR_EACH (const struct early_end, end, model->cut_short)
        ADD_CAVEAT(model, "%s %s", end->text, end->advice);
    if (model->want.platform)
        ADD_CAVEAT(model,
                   "It needs %s, which the image %s has. Build that with `detonator image build %s`, and "
                   "re-run with no --image.",
                   model->want.what, image_for(model->want.platform), image_for(model->want.platform));
    FOR_EACH (const char, obstacle, ran ? model->windows.obstacles : NULL)
        ADD_CAVEAT(model, "It may do more on Windows, since %s.", obstacle);
    if (model->events_lost)
        ADD_CAVEAT(model, "Events were lost: %ld.", model->events_lost);
    FOR_EACH (const char, sentence, model->unexamined)
        ADD_CAVEAT(model, "Not all of %s was examined: %s.",
                   model->record.has_documents ? "it" : "the archive", sentence);
    if (model->network.replay && model->network.replay->sealed)
        ADD_CAVEAT(model,
                   "Connections of the earlier run that could not be replayed, since they were encrypted or "
                   "were FTP: %ld. "
                   "Give those answers with --responses.",
                   model->network.replay->sealed);
    FOR_EACH (const char, sentence, model->unchecked)
        ADD_CAVEAT(model, "Not every rule was tried: %s.", arena_bytes(model->arena, sentence));
}

/* These are told, but do not stand in the way of `clean`. */
static void list_remarks(struct model *model, const struct strings *mistakes, const struct strings *skipped)
{
    const char *net = model->network.connections ? model->record.net : NULL;

    for (size_t i = 0; i < mistakes->count && i < NAMED_FILES; i++)
        ADD_CAVEAT(model, "The settings have a mistake: %s.", arena_bytes(model->arena, mistakes->items[i]));
    for (size_t i = 0; i < skipped->count && i < NAMED_FILES; i++)
        ADD_CAVEAT(model, "Not every rule was loaded: %s.", arena_bytes(model->arena, skipped->items[i]));
    if (skipped->count > NAMED_FILES)
        ADD_CAVEAT(model, "`detonator rules list` names %zu more that were skipped.",
                   skipped->count - NAMED_FILES);
    for (size_t i = 0; i < list_count(model->network.refused_rules) && i < NAMED_FILES; i++)
        ADD_CAVEAT(model, "Not every rule was loaded: Suricata had an %s.",
                   list_text(model->network.refused_rules, i));
    FOR_EACH (const char, sentence, model->failed_extractions)
        ADD_CAVEAT(model, "%s", sentence);
    if (text_is(net, "air-gapped"))
        ADD_CAVEAT(model, "The network was air-gapped, so the sample got no answers from outside.");
    if (model->record.reused_from)
        ADD_CAVEAT(model,
                   "It was not run again. This is the evidence of task %ld, which ran the same file in the "
                   "same way, "
                   "judged by today's rules.",
                   model->record.reused_from);
    if (net && model->network.replay)
        ADD_CAVEAT(
            model,
            "The internet replayed an earlier run. Answers from that: %ld. Requests that it never made, "
            "whose answers were ours: %ld.",
            model->network.replay->answered, model->network.replay->missed);
    else if (text_is(net, "simulated"))
        ADD_CAVEAT(model, "The internet was simulated, so every answer that the sample got was ours.");
    if (model->record.is_for_windows && model->tree.listed)
        ADD_CAVEAT(model, WINE_REMARK);
    if (text_is(model->record.engine, "emulated") && !model->record.is_only_read)
        ADD_CAVEAT(model, "The guest ran in QEMU's software emulation, a weaker boundary than KVM.");
}

/* A configuration that could be read is the better witness. */
static void name_family(struct model *model)
{
    FOR_EACH (const struct finding, match, model->yara) {
        bool was_read = false;

        FOR_EACH (const struct config, config, model->configs)
            was_read |= text_is(config->family, match->family);
        if (match->family && finding_points(match) && (was_read || !model->verdict.family))
            model->verdict.family = match->family;
        if (was_read && model->verdict.family)
            return;
    }
}

static void suggest_more_time(struct model *model)
{
    int64_t had = model->record.timeout / SECOND;

    if (text_is(model->outcome, OUTCOME_TIMEOUT) && !text_is(model->record.limit, "guest-time") &&
        had < LIMIT_RETRY_SECONDS)
        model_suggest_retry(model, "timeout",
                            arena_printf(model->arena, "%ld", CLAMP(4 * had, 1, LIMIT_RETRY_SECONDS)));
}

void verdict_decide(struct model *model, const struct rule_set *rule_set)
{
    struct verdict *verdict = &model->verdict;

    if (model->record.is_url && !model->record.is_for_desktop && !model->record.is_member) {
        excuse_own_fetch(model);
        list_url_doubts(model);
    }
    chains_find(model);
    score_add_up(model);
    name_family(model);
    if (!model->record.is_for_desktop && !model->record.is_only_read) {
        doubts_list(model);
        doubts_find_holding_back(model);
    }
    list_gaps(model);
    verdict->label = verdict->score >= SCORE_MALICIOUS    ? "malicious"
                     : verdict->score >= SCORE_SUSPICIOUS ? "suspicious"
                     : verdict->caveats                   ? "inconclusive"
                                                          : "clean";
    if (text_is(verdict->label, "inconclusive"))
        suggest_more_time(model);
    else
        verdict->retry = (struct retry){0};
    list_remarks(model, &rule_set->mistakes, &rule_set->skipped);
    story_tell(model);
}
