#include "reports/yara/yara.h"

#include <ctype.h>
#include <string.h>

#include "common/limits.h"
#include "common/text.h"
#include "reports/judgement/levels.h"
#include "reports/yara/cache.h"

struct yara {
    struct yara_sources sources; /* these two: only until it is compiled */
    struct cache cache;
    struct digest digest;
    struct compiled compiled;
};

static int ignore_message(YR_SCAN_CONTEXT *scanner, int message, void *data, void *context)
{
    (void)scanner, (void)message, (void)data, (void)context;
    return CALLBACK_CONTINUE;
}

/* The module reads its database on first use, which in the jail would be too late. */
static void wake_magic_module(void)
{
    YR_COMPILER *compiler;
    YR_RULES *rules;

    if (yr_compiler_create(&compiler) != ERROR_SUCCESS)
        abort();
    if (yr_compiler_add_string(compiler, "import \"magic\" rule wake { condition: magic.type() == \"\" }",
                               NULL) == 0 &&
        yr_compiler_get_rules(compiler, &rules) == ERROR_SUCCESS) {
        yr_rules_scan_mem(rules, (const uint8_t *)"x", 1, SCAN_FLAGS_NO_TRYCATCH, ignore_message, NULL, 0);
        yr_rules_destroy(rules);
    }
    yr_compiler_destroy(compiler);
}

struct yara *yara_read(char *const *paths, const char *cache)
{
    struct yara *yara = xcalloc(1, sizeof *yara);

    if (yr_initialize() != ERROR_SUCCESS)
        abort();
    yara_sources_read(&yara->sources, paths);
    yara->digest = digest_of_text(buffer_text(&yara->sources.digests));
    cache_open(&yara->cache, cache, &yara->sources);
    if (yara->sources.may_use_magic)
        wake_magic_module();
    return yara;
}

bool yara_compile(struct yara *yara, struct error *error)
{
    bool cached = cache_load(&yara->cache, &yara->compiled);
    bool ok = cached || compile_yara(&yara->sources, &yara->compiled, error);

    if (ok && !cached)
        cache_save(&yara->cache, &yara->compiled);
    cache_close(&yara->cache);
    yara_sources_free(&yara->sources);
    return ok;
}

void yara_free(struct yara *yara)
{
    cache_close(&yara->cache);
    yara_sources_free(&yara->sources);
    if (yara->compiled.rules)
        yr_rules_destroy(yara->compiled.rules);
    json_object_put(yara->compiled.notes);
    free(yara);
    yr_finalize();
}

json_object *yara_problems(const struct yara *yara)
{
    return json_member(yara->compiled.notes, "problems");
}

struct digest yara_digest(const struct yara *yara)
{
    return yara->digest;
}

#define CITED_BYTES 100

static const YR_META *find_meta(const YR_RULE *rule, const char *name, int type)
{
    const YR_META *meta;

    yr_rule_metas_foreach (rule, meta)
        if (meta->type == type && strcasecmp(meta->identifier, name) == 0)
            return meta;
    return NULL;
}

static const char *meta_text(const YR_RULE *rule, const char *name)
{
    const YR_META *meta = find_meta(rule, name, META_TYPE_STRING);

    return meta ? meta->string : "";
}

/* Public collections give a score from 0 to 100 instead of a level. */
static const char *level_of(const YR_RULE *rule)
{
    const YR_META *score = find_meta(rule, "score", META_TYPE_INTEGER);

    if (*meta_text(rule, "level") || !score)
        return level_name(meta_text(rule, *meta_text(rule, "level") ? "level" : "severity"));
    return score->integer >= 80 ? "high" : score->integer >= 60 ? "medium" : "low";
}

static json_object *describe(const YR_RULE *rule)
{
    json_object *row = json_object_new_object();

    json_set_text(row, "rule", rule->identifier);
    json_set_text(row, "level", level_of(rule));
    json_set_bytes(row, "description", meta_text(rule, "description"));
    json_set_bytes(row, "author", meta_text(rule, "author"));
    return row;
}

json_object *yara_list(const struct yara *yara)
{
    json_object *list = json_object_new_array();
    const YR_RULE *rule;

    yr_rules_foreach(yara->compiled.rules, rule)
    {
        if (!RULE_IS_PRIVATE(rule))
            json_set_bytes(json_append(list, describe(rule)), "file", rule->ns->name);
    }
    return list;
}

json_object *yara_list_odd_levels(const struct yara *yara)
{
    json_object *list = json_object_new_array();
    const YR_RULE *rule;

    yr_rules_foreach(yara->compiled.rules, rule)
    {
        if (*meta_text(rule, "level") && !level_is_known(meta_text(rule, "level")) && !RULE_IS_PRIVATE(rule))
            json_set_bytes(json_append(list, describe(rule)), "level", meta_text(rule, "level"));
    }
    return list;
}

/* The first place of each of the rule's first strings that were found. */
static json_object *list_strings(YR_SCAN_CONTEXT *scanner, const YR_RULE *rule)
{
    json_object *list = json_object_new_array();
    const YR_STRING *string;

    yr_rule_strings_foreach(rule, string)
    {
        const YR_MATCH *found = scanner->matches[string->idx].head;

        if (!found || found->is_private || json_count(list) == LIMIT_REPORT_EVIDENCE)
            continue;

        json_object *row = json_append(list, json_object_new_object());

        json_set_bytes(row, "name", string->identifier);
        json_set_int(row, "offset", found->base + found->offset);
        json_set(row, "text",
                 json_bytes(found->data,
                            found->data_length < CITED_BYTES ? (size_t)found->data_length : CITED_BYTES));
    }
    return list;
}

struct scan {
    const struct scan_target *target;
    json_object *matches;
    size_t first; /* of this scan's matches */
};

/* A file that an index includes is compiled twice, and matches once. */
static int take_match(YR_SCAN_CONTEXT *scanner, int message, void *data, void *context)
{
    const struct scan *scan = context;

    if (message != CALLBACK_MSG_RULE_MATCHING)
        return CALLBACK_CONTINUE;

    json_object *match = describe(data);
    bool known = false;

    json_set_text(match, "target", scan->target->name);
    json_set_text(match, "where", scan->target->where);
    json_set(match, "strings", list_strings(scanner, data));
    for (size_t i = scan->first; i < json_count(scan->matches); i++)
        known |= json_object_equal(json_at(scan->matches, i), match);
    if (!known)
        json_append(scan->matches, json_object_get(match));
    json_object_put(match);
    return CALLBACK_CONTINUE;
}

/* As the scanners that public rules are written for give them: ".sh", and "ELF" or "EXE". */
static void define_variables(YR_SCANNER *scanner, const struct scan_target *target)
{
    const char *name = path_name(target->path), *dot = strrchr(name, '.'), *const names[] = {YARA_VARIABLES};
    char *extension = xstrdup(dot ? dot : ""),
         *type = xasprintf("%.*s", (int)strcspn(target->type, " ,"), target->type);

    text_lower(extension);
    for (char *letter = type; *letter; letter++)
        *letter = (char)toupper((unsigned char)*letter);

    const char *const values[] = {name, target->path, extension,
                                  strstr(target->type, "script") ? "Script"
                                  : text_fits(type, "PE32*")     ? "EXE"
                                                                 : type,
                                  target->owner};

    for (size_t i = 0; i < COUNT_OF(names); i++)
        yr_scanner_define_string_variable(scanner, names[i], values[i]);
    free(type);
    free(extension);
}

bool yara_scan(const struct yara *yara, struct cursor bytes, const struct scan_target *target,
               json_object *matches, struct error *error)
{
    struct scan scan = {target, matches, json_count(matches)};
    YR_SCANNER *scanner;

    if (yr_scanner_create(yara->compiled.rules, &scanner) != ERROR_SUCCESS)
        abort();
    yr_scanner_set_callback(scanner, take_match, &scan);
    yr_scanner_set_timeout(scanner, LIMIT_SCAN_SECONDS);
    yr_scanner_set_flags(scanner, SCAN_FLAGS_NO_TRYCATCH | SCAN_FLAGS_REPORT_RULES_MATCHING);
    define_variables(scanner, target);

    int result = yr_scanner_scan_mem(scanner, bytes.data, bytes.left);

    yr_scanner_destroy(scanner);
    if (result == ERROR_SCAN_TIMEOUT)
        return error_set(error, "the YARA scan of %s was stopped after %d s", target->name,
                         LIMIT_SCAN_SECONDS);
    return result == ERROR_SUCCESS ||
           error_set(error, "the YARA scan of %s failed with error %d", target->name, result);
}
