/* The score, the label, and the reasons why a sample cannot be called clean. */
#include "common/run_folder.h"
#include "reports/judgement/inside.h"
#include "reports/tables/tables.h"
#include "reports/wine/wine.h"

#define MAX_SCORE 10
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

/* The worst finding gives its level's score, and each further tactic with a serious one adds a point. */
static void add_level(struct model *model, enum level level, const GPtrArray *findings, const char *list,
                      GPtrArray **tactics)
{
    struct verdict *verdict = &model->verdict;

    for (size_t i = 0; i < list_count(findings) && verdict->score < MAX_SCORE; i++) {
        const struct finding *finding = list_at(findings, i);
        const char *tactic = finding->where                    ? "contents"
                             : *list_text(finding->tactics, 0) ? list_text(finding->tactics, 0)
                                                               : "other";
        int points = !*tactics ? level_score(level)
                               : level_score(level) >= SCORE_SUSPICIOUS && !list_has(*tactics, tactic);

        if (finding_level(finding) != level)
            continue;
        if (points)
            list_add(model->arena, &verdict->contributions,
                     NEW(model->arena, struct contribution, finding->title, tactic,
                         arena_printf(model->arena, "%s/%zu", list, i), level, points));
        list_include(model->arena, tactics, tactic, SIZE_MAX);
        verdict->score += points;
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
    FOR_EACH (const char, obstacle, ran ? model->windows.obstacles : NULL)
        ADD_CAVEAT(model, "It may do more on Windows, since %s.", obstacle);
    if (model->events_lost)
        ADD_CAVEAT(model, "Events were lost: %ld.", model->events_lost);
    FOR_EACH (const char, sentence, model->unexamined)
        ADD_CAVEAT(model, "Not all of the archive was examined: %s.", sentence);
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
    if (text_is(net, "air-gapped"))
        ADD_CAVEAT(model, "The network was air-gapped, so the sample got no answers from outside.");
    if (text_is(net, "simulated"))
        ADD_CAVEAT(model, "The internet was simulated, so every answer that the sample got was ours.");
    if (model->record.is_for_windows && model->tree.listed)
        ADD_CAVEAT(model, WINE_REMARK);
    if (text_is(model->record.engine, "emulated"))
        ADD_CAVEAT(model, "The guest ran in QEMU's software emulation, a weaker boundary than KVM.");
}

void verdict_decide(struct model *model, const struct rule_set *rule_set)
{
    struct verdict *verdict = &model->verdict;
    GPtrArray *tactics = NULL;

    if (model->record.is_url) {
        excuse_own_fetch(model);
        list_url_doubts(model);
    }
    for (enum level level = LEVEL_CRITICAL; level > LEVEL_INFORMATIONAL; level--) {
        add_level(model, level, model->signatures, "/signatures", &tactics);
        add_level(model, level, model->yara, "/yara", &tactics);
    }
    doubts_list(model);
    list_gaps(model);
    verdict->label = verdict->score >= SCORE_MALICIOUS    ? "malicious"
                     : verdict->score >= SCORE_SUSPICIOUS ? "suspicious"
                     : verdict->caveats                   ? "inconclusive"
                                                          : "clean";
    list_remarks(model, &rule_set->mistakes, &rule_set->skipped);
    story_tell(model);
}
