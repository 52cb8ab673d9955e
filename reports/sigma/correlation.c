#include "reports/sigma/correlation.h"

#include <string.h>

#include "common/limits.h"
#include "common/text.h"
#include "reports/model/table.h"

#define MAX_PARTS 32

enum kind {
    EVENT_COUNT,
    VALUE_COUNT,
    VALUE_SUM,
    TEMPORAL,
    TEMPORAL_ORDERED,
    KINDS
};

struct part {
    size_t rule;
    struct strings group_by;
    char *field; /* that is counted or summed */
};

struct correlation {
    enum kind kind;
    struct part parts[MAX_PARTS];
    size_t count;
    double span; /* seconds */
    json_object *condition;
};

void matches_cite(struct matches *matches, const struct fact *fact)
{
    if (!matches->evidence)
        matches->evidence = json_object_new_array();
    for (size_t i = 0; i < json_count(matches->evidence); i++)
        if (json_text_is(json_at(matches->evidence, i), "text", json_text(fact->evidence, "text")))
            return;
    if (json_count(matches->evidence) < LIMIT_REPORT_EVIDENCE)
        json_append(matches->evidence, json_object_get(fact->evidence));
}

void matches_add(struct matches *matches, const struct fact *fact, bool keep)
{
    matches->count++;
    if (keep && matches->kept < LIMIT_CORRELATED_MATCHES) {
        matches->facts = array_grow(matches->facts, matches->kept, sizeof *matches->facts);
        matches->facts[matches->kept++] = fact_share(fact);
    }
}

void matches_free(struct matches *matches)
{
    for (size_t i = 0; i < matches->kept; i++)
        fact_release(&matches->facts[i]);
    free(matches->facts);
    json_object_put(matches->evidence);
}

static bool parse_span(const char *text, double *span, struct error *error)
{
    char *unit;

    *span = strtod(text, &unit);
    *span *= *unit == 'm' ? 60 : *unit == 'h' ? 3600 : *unit == 'd' ? 86400 : *unit == 's';
    return (*span > 0 && !unit[1]) || error_set(error, "its timespan must be like 30s, 5m, 1h or 1d");
}

/* An alias gives a field's name in each rule. The parts of a part may have any field, so its are not checked.
 */
static char *field_in(const struct sigma_rule *part, json_object *given, const char *called, const char *name,
                      struct error *error)
{
    const char *alias = json_text(json_member(json_member(given, "aliases"), name), called);
    char *field = part->correlation ? xstrdup(*alias ? alias : name)
                                    : source_field(part->source, *alias ? alias : name);

    if (!field)
        error_set(error, "%s has no field \"%s\"", called, *alias ? alias : name);
    return field;
}

static bool add_part(struct correlation *correlation, const struct sigma *sigma, json_object *given,
                     const char *called, json_object *places, struct error *error)
{
    const struct sigma_rule *rule =
        json_member(places, called) ? &sigma->rules[json_int(places, called)] : NULL;
    json_object *names = json_member(given, "group-by");

    if (!rule || (!rule->detection && !rule->correlation))
        return error_set(error, "it needs the rule %s, which is not in use", called);
    if (correlation->count == MAX_PARTS)
        return error_set(error, "more than %d rules in a correlation are not supported", MAX_PARTS);

    struct part *part = &correlation->parts[correlation->count++];

    part->rule = (size_t)(rule - sigma->rules);
    for (size_t i = 0; names && i < one_or_many_count(names); i++) {
        char *field = field_in(rule, given, called, json_as_text(one_or_many_at(names, i)), error);

        if (!field)
            return false;
        strings_add(&part->group_by, "%s", field);
        free(field);
    }
    return (correlation->kind != VALUE_COUNT && correlation->kind != VALUE_SUM) ||
           (part->field = field_in(rule, given, called, json_text(correlation->condition, "field"), error));
}

static bool check_condition(const struct correlation *correlation, struct error *error)
{
    size_t bounds = 0;

    if (json_object_is_type(correlation->condition, json_type_object)) {
        json_object_object_foreach (correlation->condition, key, value) {
            if (strcmp(key, "field") != 0 &&
                (!text_fits_any(key, "gt gte lt lte eq neq") || !strpbrk(json_as_text(value), "0123456789")))
                return error_set(
                    error, "its condition has \"%s\"; use gt, gte, lt, lte, eq or neq and a number", key);
            bounds += strcmp(key, "field") != 0;
        }
    }
    return bounds || (correlation->kind >= TEMPORAL && !correlation->condition) ||
           error_set(error, "a condition that is no bound, such as gte: 10, is not supported");
}

static bool compile(struct correlation *correlation, const struct sigma *sigma, json_object *given,
                    json_object *places, struct error *error)
{
    static const char *const kinds[KINDS] = {"event_count", "value_count", "value_sum", "temporal",
                                             "temporal_ordered"};
    json_object *rules = json_member(given, "rules");

    correlation->condition = json_member(given, "condition");
    while (correlation->kind < KINDS && !text_fits(json_text(given, "type"), kinds[correlation->kind]))
        correlation->kind++;
    if (correlation->kind == KINDS)
        return error_set(error, "the correlation type \"%s\" is not supported", json_text(given, "type"));
    for (size_t i = 0; rules && i < one_or_many_count(rules); i++)
        if (!add_part(correlation, sigma, given, json_as_text(one_or_many_at(rules, i)), places, error))
            return false;
    return (correlation->count || error_set(error, "it names no rules")) &&
           check_condition(correlation, error) &&
           parse_span(json_text(given, "timespan"), &correlation->span, error);
}

static bool in_one_file(const struct sigma_rule *one, const struct sigma_rule *other)
{
    return strncmp(one->place, other->place, (size_t)(strrchr(one->place, ',') + 1 - one->place)) == 0;
}

/* The specification hides every part. One with a level in another file stays, so that reusing a rule loses no
 * finding. */
struct correlation *correlation_compile(struct sigma *sigma, const struct sigma_rule *rule,
                                        json_object *places, struct error *error)
{
    struct correlation *correlation = xcalloc(1, sizeof *correlation);
    json_object *given = json_member(rule->document, "correlation");
    bool generates = text_fits(json_text(given, "generate"), "true") ||
                     text_fits(json_text(rule->document, "generate"), "true");

    if (!compile(correlation, sigma, given, places, error)) {
        correlation_free(correlation);
        return NULL;
    }
    for (size_t i = 0; i < correlation->count; i++) {
        struct sigma_rule *part = &sigma->rules[correlation->parts[i].rule];
        bool stands_alone = json_member(part->document, "level") && !in_one_file(part, rule);

        part->hidden = !generates && !stands_alone && (part->hidden || !part->watched);
        part->watched = true;
    }
    return correlation;
}

void correlation_free(struct correlation *correlation)
{
    for (size_t i = 0; correlation && i < correlation->count; i++) {
        strings_free(&correlation->parts[i].group_by);
        free(correlation->parts[i].field);
    }
    free(correlation);
}

size_t correlation_part(const struct correlation *correlation, size_t index)
{
    return index < correlation->count ? correlation->parts[index].rule : SIZE_MAX;
}

struct hit {
    char *group;
    double time;
    size_t part;
    const struct fact *fact;
};

/* Of two at one time, the earlier part's comes first. */
static int compare_hits(const void *left, const void *right)
{
    const struct hit *one = left, *other = right;
    int order = strcmp(one->group, other->group);

    if (order || one->time != other->time)
        return order ? order : one->time < other->time ? -1 : 1;
    return one->part != other->part ? (int)one->part - (int)other->part
                                    : (one->fact > other->fact) - (one->fact < other->fact);
}

static struct hit make_hit(const struct correlation *correlation, size_t part, const struct fact *fact)
{
    const struct strings *fields = &correlation->parts[part].group_by;
    struct buffer group = {0};

    for (size_t i = 0; i < fields->count; i++)
        buffer_printf(&group, "%zu:%s", strlen(fact_text(fact, fields->items[i])),
                      fact_text(fact, fields->items[i]));
    return (struct hit){buffer_release(&group), json_number(fact->evidence, "t"), part, fact};
}

static bool condition_holds(const struct correlation *correlation, double amount)
{
    if (!correlation->condition)
        return amount == (double)correlation->count;
    json_object_object_foreach (correlation->condition, key, value) {
        double bound = strtod(json_as_text(value), NULL);
        const char *fitting = amount < bound ? "lt lte neq" : amount > bound ? "gt gte neq" : "lte gte eq";

        if (strcmp(key, "field") != 0 && !text_fits_any(key, fitting))
            return false;
    }
    return true;
}

/* How the window's amount changes when a hit enters it (1) or leaves it (-1). `tallies` counts its values. */
static double weigh(const struct correlation *correlation, const struct hit *hit, int change,
                    json_object *tallies)
{
    const char *field = correlation->parts[hit->part].field;
    char part[] = {(char)('A' + hit->part), '\0'};
    const char *value = field ? fact_text(hit->fact, field) : part;
    int64_t before = json_int(tallies, value);

    if (correlation->kind == EVENT_COUNT || correlation->kind == VALUE_SUM)
        return change * (field ? strtod(value, NULL) : 1);
    json_set_int(tallies, value, before + change);
    return before == 0 || before + change == 0 ? change : 0;
}

/* The condition is judged on the fullest window, so that "lt" means that there were never more. */
static void judge_window(const struct correlation *correlation, const struct hit *hits, size_t count,
                         struct matches *result)
{
    json_object *tallies = json_object_new_object();
    size_t first = 0, best_first = 0, best_last = 0, cited[MAX_PARTS] = {0};
    double amount = 0, peak = 0;

    for (size_t last = 0; last < count; last++) {
        amount += weigh(correlation, &hits[last], 1, tallies);
        while (hits[last].time - hits[first].time > correlation->span)
            amount += weigh(correlation, &hits[first++], -1, tallies);
        if (amount > peak) {
            peak = amount;
            best_first = first;
            best_last = last;
        }
    }
    json_object_put(tallies);
    result->peak = peak > result->peak ? peak : result->peak;
    if (!condition_holds(correlation, peak))
        return;
    matches_add(result, hits[best_last].fact, true);
    for (size_t i = best_first; i <= best_last; i++)
        if (correlation->kind != TEMPORAL || cited[hits[i].part]++ < 2)
            matches_cite(result, hits[i].fact);
}

/* chains[N] is the sequence of parts 0 to N that started last, and so has the most time left. */
static void judge_order(const struct correlation *correlation, const struct hit *hits, size_t count,
                        struct matches *result)
{
    struct chain {
        const struct hit *hits[MAX_PARTS];
    } chains[MAX_PARTS] = {0};

    for (const struct hit *hit = hits; hit && hit < hits + count; hit++) {
        struct chain *chain = &chains[hit->part];

        if (hit->part && (!chain[-1].hits[0] || hit->time - chain[-1].hits[0]->time > correlation->span))
            continue;
        if (hit->part)
            *chain = chain[-1];
        chain->hits[hit->part] = hit;
        if ((double)hit->part + 1 > result->peak)
            result->peak = (double)hit->part + 1;
        if (hit->part + 1 == correlation->count) {
            matches_add(result, hit->fact, true);
            for (size_t i = 0; i < correlation->count; i++)
                matches_cite(result, chain->hits[i]->fact);
            return;
        }
    }
}

void correlation_run(const struct correlation *correlation, const struct matches *all, struct matches *result)
{
    struct hit *hits = NULL;
    size_t count = 0;

    for (size_t part = 0; part < correlation->count; part++) {
        const struct matches *matches = &all[correlation->parts[part].rule];

        for (size_t i = 0; i < matches->kept; i++) {
            hits = array_grow(hits, count, sizeof *hits);
            hits[count++] = make_hit(correlation, part, &matches->facts[i]);
        }
    }
    if (count)
        qsort(hits, count, sizeof *hits, compare_hits);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && strcmp(hits[end].group, hits[first].group) == 0)
            end++;
        (correlation->kind == TEMPORAL_ORDERED ? judge_order : judge_window)(correlation, hits + first,
                                                                             end - first, result);
    }
    for (size_t i = 0; i < count; i++)
        free(hits[i].group);
    free(hits);
}
