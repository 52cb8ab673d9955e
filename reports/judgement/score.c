/* Adds up the score. Dual-use acts make a sample suspicious at most, however many there are, unless they form
 * a chain. */
#include "reports/judgement/inside.h"

static void contribute(struct model *model, struct contribution contribution, int64_t most)
{
    struct verdict *verdict = &model->verdict;

    contribution.points = MIN(contribution.points, most - verdict->score);
    if (contribution.points > 0) {
        list_add(model->arena, &verdict->contributions,
                 arena_copy(model->arena, &contribution, sizeof contribution));
        verdict->score += contribution.points;
    }
}

/* The worst finding gives its points, and each further tactic with a serious one adds one. */
static void add_findings(struct model *model, int points, const GPtrArray *findings, const char *list,
                         GPtrArray **tactics)
{
    for (size_t i = 0; i < list_count(findings); i++) {
        const struct finding *finding = list_at(findings, i);
        const char *tactic = finding->where                    ? "contents"
                             : *list_text(finding->tactics, 0) ? list_text(finding->tactics, 0)
                                                               : "other";
        bool is_first = !model->verdict.score;

        if (finding_points(finding) != points)
            continue;
        if (is_first || (points >= SCORE_SUSPICIOUS && !list_has(*tactics, tactic)))
            contribute(
                model,
                (struct contribution){finding->title, tactic, arena_printf(model->arena, "%s/%zu", list, i),
                                      finding->level, is_first ? points : 1},
                is_first || model->verdict.score >= SCORE_MALICIOUS ? SCORE_MOST : SCORE_MALICIOUS - 1);
        list_include(model->arena, tactics, tactic, SIZE_MAX);
    }
}

/* A chain is worth as much as a finding of the level high. */
void score_add_up(struct model *model)
{
    const struct chain *chain = list_at(model->verdict.chains, 0);
    GPtrArray *tactics = NULL;

    for (int points = SCORE_MOST; points > 0; points--) {
        add_findings(model, points, model->signatures, "/signatures", &tactics);
        add_findings(model, points, model->yara, "/yara", &tactics);
        if (chain && points == level_score(LEVEL_HIGH))
            contribute(model,
                       (struct contribution){chain->title, "chain", "/verdict/chains/0", LEVEL_HIGH,
                                             model->verdict.score ? 1 : points},
                       SCORE_MOST);
    }
}
