#include "reports/sigma/matching.h"

#include <string.h>

#include "common/clock.h"
#include "common/limits.h"
#include "reports/sigma/correlation.h"

#define NAMED_RULES 3

/* How one rule has fared so far. */
struct rule_state {
    struct matches matches;
    size_t last_tried; /* the number of that fact */
    bool explained, correlated;
    bool undecided;             /* it missed an event on which a regular expression gave up */
    bool earned;                /* a match did not come of where the sample was put */
    const struct fact *nearest; /* the first match, else the nearest miss */
    double nearness;
};

struct source_state {
    size_t facts;
    GPtrArray *explained;     /* rules, which are tried whatever their guards say */
    const struct fact *actor; /* the last, and the rules that have a guard in its fields */
    GPtrArray *actor_rules;
};

struct matching {
    struct arena *arena;
    const struct sigma *sigma;
    const char *explained;
    struct planting planted;
    struct rule_state *states; /* one for each rule */
    struct source_state sources[SOURCES];
    const struct fact *fact; /* the one that is being tried, and its number */
    size_t number, untried;
    int64_t deadline;
};

static struct rule_state *state_of(const struct matching *matching, const struct sigma_rule *rule)
{
    return &matching->states[rule - matching->sigma->rules];
}

static void mark_explained(struct matching *matching, const struct sigma_rule *rule)
{
    if (state_of(matching, rule)->explained)
        return;
    state_of(matching, rule)->explained = true;
    if (rule->kind == RULE_DETECTION && !rule->problem)
        list_add(matching->arena, &matching->sources[rule->source].explained, rule);
    for (size_t i = 0; correlation_part(rule->correlation, i); i++)
        mark_explained(matching, correlation_part(rule->correlation, i));
}

struct matching *matching_begin(struct arena *arena, const struct sigma *sigma, struct planting planted,
                                const char *explained)
{
    struct matching *matching = NEW(arena, struct matching, arena, sigma, explained, planted,
                                    arena_own(arena, xcalloc(sigma->count + 1, sizeof(struct rule_state))),
                                    .deadline = clock_steady() + LIMIT_SIGMA_SECONDS * SECOND);

    for (size_t i = 0; explained && i < sigma->count; i++)
        if (sigma_rule_is_called(&sigma->rules[i], explained))
            mark_explained(matching, &sigma->rules[i]);
    return matching;
}

bool matching_wants(const struct matching *matching, enum source source)
{
    return matching->sigma->is_read[source];
}

/* Whether the fact has the sample's folder only because the process was started there. */
static bool is_by_inheritance(const struct planting *planted, const struct fact *moved)
{
    return !planted->enters_folder &&
           text_starts_with(fact_text(moved, FIELD_CURRENT_DIRECTORY), planted->folder) &&
           !strstr(fact_text(moved, FIELD_COMMAND_LINE), planted->folder) &&
           !strstr(fact_text(moved, FIELD_ADDED), planted->folder) &&
           (!planted->names_folder ||
            (text_is(fact_text(moved, FIELD_ORIGIN), "image") && !moved->process->program.is_interpreter));
}

/* Such a match would be the same for any sample in that folder, and gone for this one in another. */
static bool is_incidental(const struct planting *planted, const struct detection *detection,
                          const struct fact *fact)
{
    if (fact->is_routine || !*planted->path)
        return fact->is_routine;

    struct arena *scratch = arena_make();
    const char *path = planted->path, *name = path_name(path),
               *other = path_is_windows(path) ? "C:\\opt" : "/opt";
    const char *renamed =
        arena_printf(scratch, "%.*sx%s", (int)(name - path), path, strrchr(name, '.') ?: "");
    const struct fact *moved = fact_replace(
        scratch, fact, path, arena_printf(scratch, "%s%s", other, path + strlen(planted->folder)));

    if (is_by_inheritance(planted, moved))
        moved = fact_replace(scratch, moved, planted->folder, other);

    bool incidental = !detection_holds(detection, moved, &(bool){0}) &&
                      detection_holds(detection, fact_replace(scratch, fact, path, renamed), &(bool){0});

    arena_free(scratch);
    return incidental;
}

static void try_rule(struct matching *matching, struct sigma_rule *rule)
{
    struct rule_state *state = state_of(matching, rule);
    const struct fact *fact = matching->fact;
    bool undecided = false, is_repeat = state->last_tried == matching->number;

    state->last_tried = matching->number;
    if (is_repeat ||
        (*rule->product &&
         strcasecmp(rule->product, fact_next(fact, FIELD_PLATFORM, &(size_t){0}) ?: "linux") != 0))
        return;

    const struct detection *detection = sigma_rule_detection(rule);
    bool holds = detection_holds(detection, fact, &undecided);

    state->undecided |= undecided && !holds;
    if (holds) {
        matches_add(&state->matches, fact, rule->watched);
        fact_cite(fact, &state->matches.citations);
        state->earned = state->earned || !is_incidental(&matching->planted, detection, fact);
    }

    double nearness = !state->explained ? 0 : holds ? 2 : detection_nearness(detection, fact);

    if (state->explained && (nearness > state->nearness || !state->nearest)) {
        state->nearest = fact_keep(fact);
        state->nearness = nearness;
    }
}

static void try_found(void *context, size_t index)
{
    struct matching *matching = context;

    try_rule(matching, &matching->sigma->rules[index]);
}

static void try_found_in_actor(void *context, size_t index)
{
    struct matching *matching = context;

    if (matching->states[index].last_tried != matching->number)
        list_add(matching->arena, &matching->sources[matching->fact->source].actor_rules,
                 &matching->sigma->rules[index]);
    try_found(matching, index);
}

static void try_each(struct matching *matching, const GPtrArray *rules)
{
    FOR_EACH (struct sigma_rule, rule, rules)
        try_rule(matching, rule);
}

void matching_take(struct matching *matching, const struct fact *fact)
{
    struct source_state *source = &matching->sources[fact->source];

    source->facts++;
    if (!matching_wants(matching, fact->source))
        return;
    if (clock_steady() > matching->deadline) {
        matching->untried++;
        return;
    }
    matching->fact = fact;
    matching->number++;
    if (fact->actor && fact->actor == source->actor) {
        try_each(matching, source->actor_rules);
    } else if (fact->actor) {
        if (source->actor_rules)
            g_ptr_array_set_size(source->actor_rules, 0);
        source->actor = fact->actor->is_kept ? fact->actor : NULL;
        index_search(matching->sigma->index, fact->source, fact->actor, try_found_in_actor, matching);
    }
    index_search(matching->sigma->index, fact->source, fact, try_found, matching);
    try_each(matching, matching->sigma->unguarded[fact->source]);
    try_each(matching, source->explained);
}

static const struct matches *correlate(struct matching *matching, const struct sigma_rule *rule)
{
    struct rule_state *state = state_of(matching, rule);
    GPtrArray *parts = NULL;

    if (rule->correlation && !state->correlated) {
        state->correlated = true;
        for (size_t i = 0; correlation_part(rule->correlation, i); i++)
            list_add(matching->arena, &parts, correlate(matching, correlation_part(rule->correlation, i)));
        correlation_run(rule->correlation, parts, &state->matches);
        for (size_t i = 0; correlation_part(rule->correlation, i); i++)
            state->earned |= state_of(matching, correlation_part(rule->correlation, i))->earned;
    }
    return &state->matches;
}

void matching_finish(struct matching *matching, struct model *model)
{
    struct arena *arena = matching->arena;
    size_t uncorrelated = 0, undecided = 0;

    for (size_t i = 0; i < matching->sigma->count; i++) {
        struct sigma_rule *rule = &matching->sigma->rules[i];
        const struct matches *matches = correlate(matching, rule);

        uncorrelated += rule->watched ? matches->count - list_count(matches->facts) : 0;
        if (matching->states[i].undecided && !matches->count && !rule->silenced && undecided++ < NAMED_RULES)
            list_add(arena, &model->unchecked,
                     arena_printf(arena,
                                  "a regular expression of the rule \"%.200s\" reached its limit of steps; "
                                  "read the longest command yourself",
                                  rule->title));
        if (!matches->count || rule->hidden || rule->silenced)
            continue;

        struct finding *finding = list_add(arena, &model->signatures, sigma_rule_describe(arena, rule));

        finding->incidental = !matching->states[i].earned;
        finding->deeds = matches->deeds;
        finding->count = (int64_t)matches->count;
        finding->citations = matches->citations;
    }
    findings_sort(model->signatures);
    model_note_omitted(model, uncorrelated, "matches that correlations did not see");
    if (matching->untried)
        list_add(
            arena, &model->unchecked,
            arena_printf(arena, "there was no time to try the Sigma rules on %zu events", matching->untried));
}

static void explain(const struct matching *matching, struct sigma_rule *rule, struct strings *lines)
{
    const struct rule_state *state = state_of(matching, rule);
    size_t count = state->matches.count, facts = rule->problem ? 0 : matching->sources[rule->source].facts;
    GPtrArray *nearest = NULL;

    strings_add(lines, "%s: %s%s  (%s)",
                rule->problem ? "Not used"
                : count       ? "Match"
                              : "No match",
                rule->title, rule->silenced ? ", which is silenced" : "", rule->place);
    FOR_EACH (const struct citation, citation, state->matches.citations)
        strings_add(lines, "  at %.2f s: %s", (double)MAX(citation->time, 0) / SECOND, citation->text);
    if (count && !state->earned)
        strings_add(lines, "  It matches only because of the folder that the sample was put in, or of dpkg's "
                           "own work, so it adds no points.");
    if (rule->problem) {
        strings_add(lines, "  %s", rule->problem);
    } else if (rule->correlation) {
        strings_add(lines, "  correlation: %s", json_compact(json_member(rule->document, "correlation")));
        strings_add(lines, "  The most that one group reached within the timespan is %g. Its parts follow.",
                    state->matches.peak);
    } else if (!state->nearest && facts) {
        strings_add(lines, "  It is for %s, and the run has no such process.", rule->product);
    } else if (!state->nearest) {
        strings_add(lines, "  The run has no %s event.", source_name(rule->source));
    } else {
        fact_cite(state->nearest, &nearest);
        strings_add(lines, "  Of %zu %s events, %zu matched. The %s is: %s", facts, source_name(rule->source),
                    count, count ? "first" : "nearest", ((const struct citation *)list_at(nearest, 0))->text);
        strings_add(lines, "  condition: %s",
                    json_compact(json_member(json_member(rule->document, "detection"), "condition")));
        detection_explain(rule->detection, state->nearest, lines);
    }
    for (size_t i = 0; correlation_part(rule->correlation, i); i++) {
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
        explain(matching, &matching->sigma->rules[i], lines);
    }
}
