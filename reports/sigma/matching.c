#include "reports/sigma/matching.h"

#include <string.h>

#include "common/clock.h"
#include "common/limits.h"
#include "common/text.h"
#include "reports/judgement/levels.h"
#include "reports/model/table.h"
#include "reports/sigma/correlation.h"

#define NAMED_RULES 3

struct trial {
    bool explained, done;
    bool undecided;      /* it missed an event on which a regular expression gave up */
    bool earned;         /* a match did not come of where the sample was put */
    struct fact nearest; /* the first match, else the nearest miss */
    double nearness;
};

struct matching {
    const struct sigma *sigma;
    const char *explained, *planted;
    struct matches *matches; /* these two: one for each rule */
    struct trial *trials;
    struct {
        size_t *rules, count, facts;
    } by_source[SOURCES];
    int64_t deadline;
    size_t untried;
};

static void mark_explained(struct matching *matching, size_t index)
{
    const struct correlation *correlation = matching->sigma->rules[index].correlation;

    matching->trials[index].explained = true;
    for (size_t i = 0; correlation && correlation_part(correlation, i) != SIZE_MAX; i++)
        mark_explained(matching, correlation_part(correlation, i));
}

struct matching *matching_begin(const struct sigma *sigma, const char *planted, const char *explained)
{
    struct matching *matching = xcalloc(1, sizeof *matching);

    *matching = (struct matching){.sigma = sigma,
                                  .explained = explained,
                                  .planted = planted,
                                  .matches = xcalloc(sigma->count + 1, sizeof(struct matches)),
                                  .trials = xcalloc(sigma->count + 1, sizeof(struct trial)),
                                  .deadline = clock_steady() + LIMIT_SIGMA_SECONDS * SECOND};
    for (size_t i = 0; i < sigma->count; i++) {
        const struct sigma_rule *rule = &sigma->rules[i];
        __auto_type list = &matching->by_source[rule->source];

        if (explained && sigma_rule_is_called(rule, explained))
            mark_explained(matching, i);
        if (rule->detection && !rule->problem) {
            list->rules = array_grow(list->rules, list->count, sizeof *list->rules);
            list->rules[list->count++] = i;
        }
    }
    return matching;
}

void matching_free(struct matching *matching)
{
    for (size_t i = 0; i < matching->sigma->count; i++) {
        matches_free(&matching->matches[i]);
        fact_release(&matching->trials[i].nearest);
    }
    for (enum source source = 0; source < SOURCES; source++)
        free(matching->by_source[source].rules);
    free(matching->trials);
    free(matching->matches);
    free(matching);
}

bool matching_wants(const struct matching *matching, enum source source)
{
    return matching->by_source[source].count > 0;
}

static bool holds_elsewhere(const struct detection *detection, const struct fact *fact, const char *path,
                            char *other)
{
    struct fact moved = fact_replace(fact, path, other);
    bool holds = detection_holds(detection, &moved);

    fact_release(&moved);
    free(other);
    return holds;
}

/* Such a match would be the same for any sample in that folder, and gone for this one in another. */
static bool is_incidental(const struct matching *matching, const struct detection *detection,
                          const struct fact *fact)
{
    const char *path = matching->planted, *name = path_name(path);

    return *path &&
           !holds_elsewhere(detection, fact, path,
                            xasprintf("%s%s", path_is_windows(path) ? "C:\\opt\\" : "/opt/", name)) &&
           holds_elsewhere(
               detection, fact, path,
               xasprintf("%.*sx%s", (int)(name - path), path, strrchr(name, '.') ? strrchr(name, '.') : ""));
}

static void try_rule(struct matching *matching, size_t index, const struct fact *fact)
{
    const struct sigma_rule *rule = &matching->sigma->rules[index];
    struct trial *trial = &matching->trials[index];
    struct fact watched = *fact;
    bool undecided = false;

    watched.undecided = &undecided;

    bool holds = detection_holds(rule->detection, &watched);

    trial->undecided |= undecided && !holds;
    if (holds) {
        matches_add(&matching->matches[index], fact, rule->watched);
        matches_cite(&matching->matches[index], fact);
        trial->earned = trial->earned || !is_incidental(matching, rule->detection, fact);
    }
    if (!trial->explained)
        return;

    double nearness = holds ? 2 : detection_nearness(rule->detection, fact);

    if (nearness > trial->nearness || !trial->nearest.fields) {
        fact_release(&trial->nearest);
        trial->nearest = fact_share(fact);
        trial->nearness = nearness;
    }
}

void matching_take(struct matching *matching, const struct fact *fact)
{
    __auto_type list = &matching->by_source[fact->source];

    const char *platform = *fact_text(fact, "Platform") ? fact_text(fact, "Platform") : "linux";

    list->facts++;
    if (clock_steady() > matching->deadline) {
        matching->untried++;
        return;
    }
    for (size_t i = 0; i < list->count; i++) {
        const char *product = matching->sigma->rules[list->rules[i]].product;

        if (!*product || strcasecmp(product, platform) == 0)
            try_rule(matching, list->rules[i], fact);
    }
}

static void correlate(struct matching *matching, size_t index)
{
    const struct correlation *correlation = matching->sigma->rules[index].correlation;

    if (!correlation || matching->trials[index].done)
        return;
    matching->trials[index].done = true;
    for (size_t i = 0; correlation_part(correlation, i) != SIZE_MAX; i++)
        correlate(matching, correlation_part(correlation, i));
    correlation_run(correlation, matching->matches, &matching->matches[index]);
}

json_object *matching_finish(struct matching *matching, struct strings *problems, json_object *truncated)
{
    json_object *signatures = json_object_new_array();
    size_t uncorrelated = 0, undecided = 0;

    for (size_t i = 0; i < matching->sigma->count; i++) {
        const struct sigma_rule *rule = &matching->sigma->rules[i];
        const struct matches *matches = &matching->matches[i];

        correlate(matching, i);
        uncorrelated += rule->watched ? matches->count - matches->kept : 0;
        if (matching->trials[i].undecided && !matches->count && !rule->silenced && undecided++ < NAMED_RULES)
            strings_add(problems,
                        "a regular expression of the rule \"%.200s\" reached its limit of steps; read the "
                        "longest command yourself",
                        json_text(rule->document, "title"));
        if (!matches->count || rule->hidden || rule->silenced)
            continue;

        json_object *signature = json_append(signatures, sigma_rule_describe(rule));

        json_set_flag(signature, "incidental", rule->detection && !matching->trials[i].earned);
        json_set_int(signature, "count", (int64_t)matches->count);
        json_set(signature, "evidence", json_object_get(matches->evidence));
    }
    levels_sort(signatures);
    table_note_omitted(truncated, uncorrelated, "matches that correlations did not see");
    if (matching->untried)
        strings_add(problems, "there was no time to try the Sigma rules on %zu events", matching->untried);
    return signatures;
}

static void explain(const struct matching *matching, size_t index, struct strings *lines)
{
    const struct sigma_rule *rule = &matching->sigma->rules[index];
    const struct matches *matches = &matching->matches[index];
    const struct fact *nearest = &matching->trials[index].nearest;

    strings_add(lines, "%s: %s%s  (%s)",
                rule->problem    ? "Not used"
                : matches->count ? "Match"
                                 : "No match",
                json_text(rule->document, "title"), rule->silenced ? ", which is silenced" : "", rule->place);
    for (size_t i = 0; i < json_count(matches->evidence); i++) {
        json_object *evidence = json_at(matches->evidence, i);

        strings_add(lines, "  at %.2f s: %s", json_number(evidence, "t"), json_text(evidence, "text"));
    }
    if (matches->count && rule->detection && !matching->trials[index].earned)
        strings_add(
            lines,
            "  It matches only because of the folder that the sample was put in, so it adds no points.");
    if (rule->problem) {
        strings_add(lines, "  %s", rule->problem);
    } else if (rule->correlation) {
        strings_add(lines, "  correlation: %s", json_compact(json_member(rule->document, "correlation")));
        strings_add(lines, "  The most that one group reached within the timespan is %g. Its parts follow.",
                    matches->peak);
    } else if (!nearest->fields && matching->by_source[rule->source].facts) {
        strings_add(lines, "  It is for %s, and the run has no such process.", rule->product);
    } else if (!nearest->fields) {
        strings_add(lines, "  The run has no %s event.", source_name(rule->source));
    } else {
        strings_add(lines, "  Of %zu %s events, %zu matched. The %s is: %s",
                    matching->by_source[rule->source].facts, source_name(rule->source), matches->count,
                    matches->count ? "first" : "nearest", json_text(nearest->evidence, "text"));
        strings_add(lines, "  condition: %s",
                    json_compact(json_member(json_member(rule->document, "detection"), "condition")));
        detection_explain(rule->detection, nearest, lines);
    }
    for (size_t i = 0; rule->correlation && correlation_part(rule->correlation, i) != SIZE_MAX; i++) {
        strings_add(lines, "%s", "");
        explain(matching, correlation_part(rule->correlation, i), lines);
    }
}

void matching_explain(const struct matching *matching, struct strings *lines)
{
    for (size_t i = 0; i < matching->sigma->count; i++) {
        if (!sigma_rule_is_called(&matching->sigma->rules[i], matching->explained))
            continue;
        if (lines->count)
            strings_add(lines, "%s", "");
        explain(matching, i, lines);
    }
}
