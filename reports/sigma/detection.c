#include "reports/sigma/detection.h"

#include <string.h>

#include "reports/sigma/index.h"

#define MAX_DEPTH 64
#define SEPARATORS " \t\r\n()"

/* Either a criterion, or a node that holds when `need` of its children do. */
struct node {
    struct criterion *criterion;
    const char *name;    /* a selection's, or a test's key */
    json_object *values; /* a test's */
    struct node **children;
    size_t count, need;
    bool negated;
    struct node *older; /* every node of a detection is on one list, which owns them */
};

struct detection {
    enum source source;
    struct node *newest, *root, *selections;
};

static struct node *add_node(struct detection *detection, const char *name)
{
    struct node *node = xcalloc(1, sizeof *node);

    *node = (struct node){.name = name, .need = 1, .older = detection->newest};
    return detection->newest = node;
}

/* Returns false if there is no child, so that a failure to make one is passed on. */
static bool adopt(struct node *parent, struct node *child)
{
    if (child) {
        parent->children = array_grow(parent->children, parent->count, sizeof(struct node *));
        parent->children[parent->count++] = child;
    }
    return child != NULL;
}

static struct node *compile_criterion(struct detection *detection, const char *key, json_object *values,
                                      struct error *error)
{
    struct node *node = add_node(detection, key);

    node->values = values;
    node->criterion = criterion_compile(detection->source, key, values, error);
    return node->criterion ? node : NULL;
}

/* A map needs all of its criteria, a list needs one of its items, and a text is a keyword. */
static struct node *compile_selection(struct detection *detection, const char *name, json_object *given,
                                      struct error *error)
{
    struct node *node = add_node(detection, name);

    if (json_object_is_type(given, json_type_object)) {
        json_object_object_foreach (given, key, values)
            if (!adopt(node, compile_criterion(detection, key, values, error)))
                return NULL;
        node->need = node->count;
    } else if (json_object_is_type(json_at(given, 0), json_type_object)) {
        FOR_EACH_ROW (row, given)
            if (!adopt(node, compile_selection(detection, NULL, row, error)))
                return NULL;
    } else if (given && !adopt(node, compile_criterion(detection, "", given, error))) {
        return NULL;
    }
    return node->count || error_set(error, "a selection is empty") ? node : NULL;
}

struct parser {
    struct detection *detection;
    const char *rest;
    char word[256]; /* the next one; "" at the end */
    int depth;
    struct error *error;
};

static void advance(struct parser *parser)
{
    parser->rest += strspn(parser->rest, " \t\r\n");

    size_t length = *parser->rest == '(' || *parser->rest == ')' ? 1 : strcspn(parser->rest, SEPARATORS);

    snprintf(parser->word, sizeof parser->word, "%.*s", (int)length, parser->rest);
    parser->rest += length;
}

static bool accept_word(struct parser *parser, const char *word)
{
    bool found = strcasecmp(parser->word, word) == 0;

    if (found)
        advance(parser);
    return found;
}

static struct node *unexpected(const struct parser *parser)
{
    if (*parser->word == '|')
        error_with_code(parser->error, ERROR_UNSUPPORTED,
                        "aggregations in a condition are not supported; use a correlation");
    else if (*parser->word)
        error_set(parser->error, "the condition has an unexpected \"%s\"", parser->word);
    else
        error_set(parser->error, "the condition ends too soon");
    return NULL;
}

/* "them" leaves out the names that start with an underscore. */
static struct node *parse_names(struct parser *parser)
{
    const struct node *selections = parser->detection->selections;
    struct node *node = add_node(parser->detection, NULL);

    if (strchr("()", *parser->word))
        return unexpected(parser);
    for (size_t i = 0; i < selections->count; i++) {
        const char *name = selections->children[i]->name;

        if (text_fits(parser->word, "them") ? *name != '_' : text_fits(name, parser->word))
            adopt(node, selections->children[i]);
    }
    if (!node->count &&
        !error_set(parser->error, "the condition names %s, and there is no such selection", parser->word))
        return NULL;
    advance(parser);
    return node;
}

static struct node *parse_list(struct parser *parser, bool of_alternatives);

static struct node *parse_term(struct parser *parser)
{
    struct node *node;

    if (++parser->depth > MAX_DEPTH && !error_set(parser->error, "the condition is nested too deeply"))
        return NULL;
    if (accept_word(parser, "not")) {
        node = add_node(parser->detection, NULL);
        node->negated = true;
        node = adopt(node, parse_term(parser)) ? node : NULL;
    } else if (accept_word(parser, "(")) {
        node = parse_list(parser, true);
        node = !node || accept_word(parser, ")") ? node : unexpected(parser);
    } else if (text_fits(parser->rest + strspn(parser->rest, " \t\r\n"), "of *")) {
        bool all = text_fits(parser->word, "all");
        size_t need = text_fits(parser->word, "any") ? 1 : strtoul(parser->word, NULL, 10);

        if (!all && !need)
            return unexpected(parser);
        advance(parser);
        advance(parser);
        node = parse_names(parser);
        if (node)
            node->need = all ? node->count : need;
    } else {
        node = parse_names(parser);
    }
    parser->depth--;
    return node;
}

static struct node *parse_list(struct parser *parser, bool of_alternatives)
{
    struct node *node = add_node(parser->detection, NULL);

    do
        if (!adopt(node, of_alternatives ? parse_list(parser, false) : parse_term(parser)))
            return NULL;
    while (accept_word(parser, of_alternatives ? "or" : "and"));
    node->need = of_alternatives ? 1 : node->count;
    return node->count == 1 ? node->children[0] : node;
}

static struct node *parse_condition(struct detection *detection, const char *text, struct error *error)
{
    struct parser parser = {.detection = detection, .rest = text, .error = error};

    advance(&parser);

    struct node *node = parse_list(&parser, true);

    return node && *parser.word ? unexpected(&parser) : node;
}

static bool may_hold(const struct node *node)
{
    size_t possible = 0;

    for (size_t i = 0; i < node->count; i++)
        possible += may_hold(node->children[i]);
    return node->criterion ? !criterion_blindness(node->criterion) : node->negated || possible >= node->need;
}

static bool compile(struct detection *detection, json_object *given, struct error *error)
{
    json_object *conditions = json_member(given, "condition");

    if (!conditions || !one_or_many_count(conditions))
        return error_set(error, "it has no detection with a condition");
    json_object_object_foreach (given, name, selection)
        if (!text_fits_any(name, "condition timeframe") &&
            !adopt(detection->selections, compile_selection(detection, name, selection, error)))
            return error_prefix(error, "in %s", name);
    for (size_t i = 0; i < one_or_many_count(conditions); i++)
        if (!adopt(detection->root,
                   parse_condition(detection, json_as_text(one_or_many_at(conditions, i)), error)))
            return false;

    const char *blindness = detection_blindness(detection);

    return may_hold(detection->root) || error_with_code(error, blindness ? ERROR_UNSUPPORTED : ERROR_FAILED,
                                                        "%s", blindness ?: "its condition can never hold");
}

struct detection *detection_compile(enum source source, json_object *given, struct error *error)
{
    struct detection *detection = xcalloc(1, sizeof *detection);

    detection->source = source;
    detection->root = add_node(detection, NULL);
    detection->selections = add_node(detection, NULL);
    if (compile(detection, given, error))
        return detection;
    detection_free(detection);
    return NULL;
}

void detection_free(struct detection *detection)
{
    for (struct node *node; detection && (node = detection->newest); free(node)) {
        detection->newest = node->older;
        if (node->criterion)
            criterion_free(node->criterion);
        free(node->children);
    }
    free(detection);
}

static bool holds(const struct node *node, const struct fact *fact, bool *undecided)
{
    size_t need = node->need;

    if (node->criterion)
        return criterion_holds(node->criterion, fact, undecided);
    for (size_t i = 0; need && need <= node->count - i; i++)
        need -= holds(node->children[i], fact, undecided);
    return (need == 0) != node->negated;
}

bool detection_holds(const struct detection *detection, const struct fact *fact, bool *undecided)
{
    return holds(detection->root, fact, undecided);
}

/* A node that needs all of its children takes the best guards of one. Any other takes those of each. */
static size_t add_guards(const struct node *node, struct buffer *guards)
{
    bool all = node->need == node->count;
    size_t start = guards->length, worth = all || node->negated ? 0 : SIZE_MAX;

    if (node->criterion)
        return criterion_add_guards(node->criterion, guards);
    for (size_t i = 0; !node->negated && i < node->count && (all || worth); i++) {
        size_t before = guards->length, own = add_guards(node->children[i], guards);

        worth = all ? guards_keep_better(guards, start, before, worth, own) : MIN(worth, own);
    }
    return worth;
}

void detection_add_guards(const struct detection *detection, struct buffer *guards)
{
    if (!add_guards(detection->root, guards))
        buffer_clear(guards);
}

const char *detection_blindness(const struct detection *detection)
{
    for (const struct node *node = detection->newest; node; node = node->older)
        if (node->criterion && criterion_blindness(node->criterion))
            return criterion_blindness(node->criterion);
    return NULL;
}

/* Escaping a filter counts for little, since most facts do. */
static double nearness(const struct node *node, const struct fact *fact)
{
    double sum = 0, best = 0;

    if (node->criterion || node->negated)
        return !holds(node, fact, &(bool){0}) ? 0 : node->criterion ? 1 : 0.01;
    for (size_t i = 0; i < node->count; i++) {
        double part = nearness(node->children[i], fact);

        sum += part;
        best = part > best ? part : best;
    }
    return node->need == 1 ? best : sum / (double)node->count;
}

double detection_nearness(const struct detection *detection, const struct fact *fact)
{
    return nearness(detection->root, fact);
}

static void explain(const struct node *node, const struct fact *fact, struct strings *lines)
{
    const char *mark = holds(node, fact, &(bool){0}) ? "yes" : "no ";

    if (node->criterion) {
        strings_add(lines, "    %s %s: %.100s", mark, *node->name ? node->name : "keywords",
                    json_compact(node->values));
        criterion_explain(node->criterion, fact, lines);
    } else if (node->name) {
        strings_add(lines, "  %s %s", mark, node->name);
    }
    for (size_t i = 0; i < node->count; i++)
        explain(node->children[i], fact, lines);
}

void detection_explain(const struct detection *detection, const struct fact *fact, struct strings *lines)
{
    for (size_t i = 0; i < detection->selections->count; i++)
        explain(detection->selections->children[i], fact, lines);
}
