/* Makes a finding of each rule of Suricata's that raised an alert. */
#include "common/limits.h"
#include "reports/judgement/inside.h"

/* Public rules give the first priority to mere breaches of policy too, so their own rating comes first. */
static enum level level_of(const struct alert *alert)
{
    return text_fits(alert->rating, "Critical")                        ? LEVEL_CRITICAL
           : text_fits(alert->rating, "Informational")                 ? LEVEL_INFORMATIONAL
           : text_fits(alert->rating, "Minor")                         ? LEVEL_LOW
           : alert->severity == 1                                      ? LEVEL_HIGH
           : alert->severity == 2 || text_fits(alert->rating, "Major") ? LEVEL_MEDIUM
           : alert->severity == 3                                      ? LEVEL_LOW
                                                                       : LEVEL_INFORMATIONAL;
}

static struct finding *add_finding(struct model *model, const struct alert *alert, const char *id, int weight)
{
    struct arena *arena = model->arena;
    struct finding *finding =
        NEW(arena, struct finding,
            .title = arena_printf(arena, "Matches the Suricata rule \"%s\"", alert->signature),
            .description = *alert->category ? alert->category : "An alert of Suricata's.", .author = "",
            .level = level_of(alert), .weight = weight, .id = id,
            .name = arena_printf(arena, "suricata_%ld", alert->sid), .attack = alert->attack);

    list_add(arena, &finding->tactics, "command-and-control");
    return list_add(arena, &model->signatures, finding);
}

void alerts_judge(struct model *model, const struct rule_set *rule_set)
{
    struct arena *arena = model->arena;
    GHashTable *findings = NULL;

    for (size_t i = 0; i < list_count(model->network.alerts.rows); i++) {
        const struct alert *alert = list_at(model->network.alerts.rows, i);
        const char *id = arena_printf(arena, "suricata:%ld", alert->sid);
        int weight = rule_set_weigh_alert(rule_set, id, alert->signature);

        if (weight < 0)
            continue;

        struct finding *finding =
            map_get(findings, id) ?: map_set(arena, &findings, id, add_finding(model, alert, id, weight));

        finding->count += alert->at.count;
        if (list_count(finding->citations) < LIMIT_REPORT_EVIDENCE)
            list_add(arena, &finding->citations,
                     NEW(arena, struct citation,
                         arena_printf(arena, "%s with %s port %ld%s", alert->at.proto, alert->at.dst,
                                      alert->at.dport, alert->at.encrypted ? ", inside TLS" : ""),
                         arena_printf(arena, "/network/alerts/%zu", i), alert->at.process, alert->at.time));
    }
    if (findings)
        findings_sort(model->signatures);
}
