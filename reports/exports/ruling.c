/* An analyst's verdict in place of the analysis's. */
#include "reports/document/columns.h"
#include "reports/exports/exports.h"

/*
 * A clean sample has nothing to block. One that the analysis took for harmless has only its own hash, since
 * nobody has said which of its hosts are the attacker's.
 */
static void revise_indicators(json_object *report, bool is_bad)
{
    FOR_EACH_ROW (indicator, json_member(report, "iocs"))
        if (json_object_is_type(indicator, json_type_object))
            json_set_flag(
                indicator, "actionable",
                is_bad && (json_flag(indicator, "actionable") || json_text_is(indicator, "role", "sample")));
}

void export_overrule(json_object *report, json_object *ruling)
{
    json_object *verdict = json_member(report, "verdict"), *run = json_member(report, "run");

    if (!ruling || !json_object_is_type(verdict, json_type_object) ||
        !json_object_is_type(run, json_type_object))
        return;

    json_object *caveats = json_object_new_array();
    bool is_bad = json_int(ruling, "score") >= SCORE_SUSPICIOUS;

    json_append(caveats,
                column_new_text(xasprintf("%s overruled the verdict %s with %s: %s", json_text(ruling, "by"),
                                          json_text(verdict, "label"), json_text(ruling, "verdict"),
                                          json_text(ruling, "reason"))));
    FOR_EACH_ROW (caveat, json_member(verdict, "caveats"))
        json_append(caveats, json_object_get(caveat));
    EXTEND(verdict, AS("label", json_text(ruling, "verdict")), AS("score", json_int(ruling, "score")),
           {"caveats", caveats});
    FOR_EACH_ROW (member, is_bad ? NULL : json_member(json_member(report, "sample"), "members"))
        if (json_member(member, "verdict"))
            json_set_text(member, "verdict", json_text(ruling, "verdict"));
    if (!is_bad)
        json_set(verdict, "family", NULL);
    revise_indicators(report, is_bad);
    json_set(report, "ruling", json_object_get(ruling));
}
