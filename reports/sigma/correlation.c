#include "reports/sigma/correlation.h"

#include <string.h>

#include "common/clock.h"
#include "common/limits.h"

#define MAX_PARTS 32
#define MAX_GROUPING 32

enum kind {
    EVENT_COUNT,
    VALUE_COUNT,
    VALUE_SUM,
    TEMPORAL,
    TEMPORAL_ORDERED,
    KINDS
};

struct part {
    struct sigma_rule *rule;
    enum field group_by[MAX_GROUPING + 1]; /* ends with 0 */
    enum field field;                      /* that is counted or summed, or 0 */
};

struct correlation {
    enum kind kind;
    struct part parts[MAX_PARTS];
    size_t count;
    double span; /* seconds */
    json_object *condition;
};

void matches_add(struct matches *matches, const struct fact *fact, bool keep)
{
    if (matches->count++ < LIMIT_LINKED_ACTS)
        list_add(fact->arena, &matches->deeds,
                 NEW(fact->arena, struct deed, fact->process,
                     fact_text(fact, fact->source == SOURCE_PROCESS ? FIELD_PROGRAM : FIELD_TARGET_FILENAME),
                     fact_text(fact, fact->source == SOURCE_PROCESS        ? FIELD_COMMAND_LINE
                                     : fact->source == SOURCE_FILE_CONTENT ? FIELD_ADDED
                                                                           : FIELD_DETAILS),
                     fact->time));
    if (keep && list_count(matches->facts) < LIMIT_CORRELATED_MATCHES)
        list_add(fact->arena, &matches->facts, fact_keep(fact));
}

static bool parse_span(const char *text, double *span, struct error *error)
{
    char *unit;

    *span = strtod(text, &unit);
    *span *= *unit == 'm' ? 60 : *unit == 'h' ? 3600 : *unit == 'd' ? 86400 : *unit == 's';
    return (*span > 0 && !unit[1]) || error_set(error, "its timespan must be like 30s, 5m, 1h or 1d");
}

/* An alias gives a field's name in each rule. A part that is a correlation may have any field. */
static bool find_field(const struct sigma_rule *part, json_object *given, const char *called,
                       const char *name, enum field *field, struct error *error)
{
    const char *alias = json_text(json_member(json_member(given, "aliases"), name), called);

    return source_find_field(part->correlation ? SOURCES : part->source, *alias ? alias : name, field) ||
           part->correlation || error_set(error, "%s has no field \"%s\"", called, *alias ? alias : name);
}

static bool add_part(struct correlation *correlation, json_object *given, const char *called,
                     GHashTable *standing, struct error *error)
{
    struct sigma_rule *rule = map_get(standing, called);
    json_object *names = json_member(given, "group-by");

    if (!rule || (rule->kind != RULE_DETECTION && !rule->correlation))
        return error_set(error, "it needs the rule %s, which is not in use", called);
    if (correlation->count == MAX_PARTS || one_or_many_count(names) > MAX_GROUPING)
        return error_with_code(error, ERROR_UNSUPPORTED,
                               "more than %d rules or fields in a correlation are not supported", MAX_PARTS);

    struct part *part = &correlation->parts[correlation->count++];

    part->rule = rule;
    for (size_t i = 0; names && i < one_or_many_count(names); i++)
        if (!find_field(rule, given, called, json_as_text(one_or_many_at(names, i)), &part->group_by[i],
                        error))
            return false;
    return (correlation->kind != VALUE_COUNT && correlation->kind != VALUE_SUM) ||
           find_field(rule, given, called, json_text(correlation->condition, "field"), &part->field, error);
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
           error_with_code(error, ERROR_UNSUPPORTED,
                           "a condition that is no bound, such as gte: 10, is not supported");
}

static bool compile(struct correlation *correlation, json_object *given, GHashTable *standing,
                    struct error *error)
{
    static const char *const kinds[KINDS] = {"event_count", "value_count", "value_sum", "temporal",
                                             "temporal_ordered"};
    json_object *rules = json_member(given, "rules");

    correlation->condition = json_member(given, "condition");
    while (correlation->kind < KINDS && !text_fits(json_text(given, "type"), kinds[correlation->kind]))
        correlation->kind++;
    if (correlation->kind == KINDS)
        return error_with_code(error, ERROR_UNSUPPORTED, "the correlation type \"%s\" is not supported",
                               json_text(given, "type"));
    for (size_t i = 0; rules && i < one_or_many_count(rules); i++)
        if (!add_part(correlation, given, json_as_text(one_or_many_at(rules, i)), standing, error))
            return false;
    return (correlation->count || error_set(error, "it names no rules")) &&
           check_condition(correlation, error) &&
           parse_span(json_text(given, "timespan"), &correlation->span, error);
}

static bool in_one_file(const struct sigma_rule *one, const struct sigma_rule *other)
{
    return strncmp(one->place, other->place, (size_t)(strrchr(one->place, ',') + 1 - one->place)) == 0;
}

/* The specification hides every part. One with a level in another file stays, so reuse loses no finding. */
bool correlation_compile(struct arena *arena, struct sigma_rule *rule, GHashTable *standing,
                         struct error *error)
{
    struct correlation correlation = {0};
    json_object *given = json_member(sigma_rule_document(rule), "correlation");
    bool generates = text_fits(json_text(given, "generate"), "true") ||
                     text_fits(json_text(rule->document, "generate"), "true");

    if (!compile(&correlation, given, standing, error))
        return false;
    for (size_t i = 0; i < correlation.count; i++) {
        struct sigma_rule *part = correlation.parts[i].rule;
        bool stands_alone = *part->level && !in_one_file(part, rule);

        part->hidden = !generates && !stands_alone && (part->hidden || !part->watched);
        part->watched = true;
    }
    rule->correlation = arena_copy(arena, &correlation, sizeof correlation);
    return true;
}

struct sigma_rule *correlation_part(const struct correlation *correlation, size_t index)
{
    return correlation && index < correlation->count ? correlation->parts[index].rule : NULL;
}

struct hit {
    const char *group;
    double time;
    size_t part, order;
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
                                    : (one->order > other->order) - (one->order < other->order);
}

static struct hit make_hit(const struct correlation *correlation, size_t part, size_t order,
                           const struct fact *fact)
{
    struct buffer group = {0};

    for (const enum field *field = correlation->parts[part].group_by; *field; field++)
        buffer_printf(&group, "%zu:%s", strlen(fact_text(fact, *field)), fact_text(fact, *field));
    return (struct hit){arena_take(fact->arena, buffer_release(&group)), (double)MAX(fact->time, 0) / SECOND,
                        part, order, fact};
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
                    struct arena *arena, GHashTable **tallies)
{
    enum field field = correlation->parts[hit->part].field;
    char part[] = {(char)('A' + hit->part), '\0'};
    const char *value = field ? fact_text(hit->fact, field) : part;
    int64_t before = (int64_t)map_count(*tallies, value);

    if (correlation->kind == EVENT_COUNT || correlation->kind == VALUE_SUM)
        return change * (field ? strtod(value, NULL) : 1);
    map_set(arena, tallies, value, GSIZE_TO_POINTER(before + change));
    return before == 0 || before + change == 0 ? change : 0;
}

/* The condition is judged on the fullest window, so that "lt" means that there were never more. */
static void judge_window(const struct correlation *correlation, const struct hit *hits, size_t count,
                         struct matches *result)
{
    struct arena *scratch = arena_make();
    GHashTable *tallies = NULL;
    size_t first = 0, best_first = 0, best_last = 0, cited[MAX_PARTS] = {0};
    double amount = 0, peak = 0;

    for (size_t last = 0; last < count; last++) {
        amount += weigh(correlation, &hits[last], 1, scratch, &tallies);
        while (hits[last].time - hits[first].time > correlation->span)
            amount += weigh(correlation, &hits[first++], -1, scratch, &tallies);
        if (amount > peak) {
            peak = amount;
            best_first = first;
            best_last = last;
        }
    }
    arena_free(scratch);
    result->peak = peak > result->peak ? peak : result->peak;
    if (!condition_holds(correlation, peak))
        return;
    matches_add(result, hits[best_last].fact, true);
    for (size_t i = best_first; i <= best_last; i++)
        if (correlation->kind != TEMPORAL || cited[hits[i].part]++ < 2)
            fact_cite(hits[i].fact, &result->citations);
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
                fact_cite(chain->hits[i]->fact, &result->citations);
            return;
        }
    }
}

void correlation_run(const struct correlation *correlation, const GPtrArray *parts, struct matches *result)
{
    struct hit *hits = NULL;
    size_t count = 0;

    for (size_t part = 0; part < correlation->count; part++) {
        const struct matches *matches = list_at(parts, part);

        FOR_EACH (const struct fact, fact, matches->facts) {
            hits = array_grow(hits, count, sizeof *hits);
            hits[count] = make_hit(correlation, part, count, fact);
            count++;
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

    free(hits);
}
