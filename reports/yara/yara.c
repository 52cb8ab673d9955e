#include "reports/yara/yara.h"

#include <ctype.h>
#include <string.h>

#include "common/limits.h"
#include "reports/support/cache.h"
#include "reports/yara/compile.h"

#define CACHE_FORMAT 2 /* each problem and a NUL, another NUL, and libyara's own image */

struct yara {
    struct yara_sources sources; /* these two: only until it is compiled */
    struct cache cache;
    struct digest digest;
    YR_RULES *rules;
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

struct yara *yara_read(const GPtrArray *paths, const char *cache)
{
    struct yara *yara = xcalloc(1, sizeof *yara);
    struct arena *arena = yara->sources.arena = arena_make();

    if (yr_initialize() != ERROR_SUCCESS)
        abort();
    FOR_EACH (const char, path, paths)
        yara_sources_add(&yara->sources, path);
    yara->digest = digest_of_text(buffer_text(&yara->sources.digests));
    cache_open(&yara->cache, cache, "yara", arena_take(arena, g_strjoinv("\n", list_items(paths))),
               arena_printf(arena, "%d %s %s", CACHE_FORMAT, YR_VERSION, yara->digest.hex));
    if (yara->sources.may_use_magic)
        wake_magic_module();
    return yara;
}

static size_t read_image(void *bytes, size_t size, size_t count, void *cursor)
{
    return cursor_copy(cursor, bytes, size * count) ? count : 0;
}

static size_t write_image(const void *bytes, size_t size, size_t count, void *buffer)
{
    buffer_add(buffer, bytes, size * count);
    return count;
}

static bool load(struct yara *yara, struct strings *problems)
{
    struct cursor rest = yara->cache.contents;

    for (const char *problem;
         rest.left && *(problem = (const char *)cursor_take(&rest, strlen((const char *)rest.data) + 1));)
        strings_add(problems, "%s", problem);
    if (rest.left && yr_rules_load_stream(&(YR_STREAM){.user_data = &rest, .read = read_image},
                                          &yara->rules) == ERROR_SUCCESS)
        return true;
    strings_free(problems);
    return false;
}

static void save(const struct yara *yara, const struct strings *problems)
{
    struct buffer file = {0};

    for (size_t i = 0; i < problems->count; i++)
        buffer_add(&file, problems->items[i], strlen(problems->items[i]) + 1);
    buffer_add(&file, "", 1);
    if (yr_rules_save_stream(yara->rules, &(YR_STREAM){.user_data = &file, .write = write_image}) ==
        ERROR_SUCCESS)
        cache_save(&yara->cache, buffer_cursor(&file));
    buffer_free(&file);
}

static void release_sources(struct yara *yara)
{
    cache_close(&yara->cache);
    arena_free(yara->sources.arena);
    buffer_free(&yara->sources.digests);
    yara->sources = (struct yara_sources){0};
}

bool yara_compile(struct yara *yara, struct strings *problems, struct error *error)
{
    bool cached = load(yara, problems),
         ok = cached || compile_yara(&yara->sources, &yara->rules, problems, error);

    if (ok && !cached)
        save(yara, problems);
    release_sources(yara);
    return ok;
}

void yara_free(struct yara *yara)
{
    release_sources(yara);
    if (yara->rules)
        yr_rules_destroy(yara->rules);

    free(yara);
    yr_finalize();
}

bool yara_has_rules(const struct yara *yara)
{
    return yara->rules->num_rules > 0;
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
static enum level level_of(const YR_RULE *rule)
{
    const YR_META *score = find_meta(rule, "score", META_TYPE_INTEGER);

    if (*meta_text(rule, "level") || !score)
        return level_read(meta_text(rule, *meta_text(rule, "level") ? "level" : "severity"));
    return score->integer >= 80 ? LEVEL_HIGH : score->integer >= 60 ? LEVEL_MEDIUM : LEVEL_LOW;
}

static struct finding *describe(struct arena *arena, const YR_RULE *rule)
{
    return NEW(arena, struct finding, rule->identifier, arena_bytes(arena, meta_text(rule, "description")),
               arena_bytes(arena, meta_text(rule, "author")), level_of(rule), FULL_WEIGHT,
               .file = arena_bytes(arena, rule->ns->name));
}

GPtrArray *yara_list(struct arena *arena, const struct yara *yara)
{
    GPtrArray *list = NULL;
    const YR_RULE *rule;

    yr_rules_foreach (yara->rules, rule)
        if (!RULE_IS_PRIVATE(rule))
            list_add(arena, &list, describe(arena, rule));
    return list;
}

void yara_each_level(const struct yara *yara,
                     void (*check)(void *context, const char *rule, const char *level), void *context)
{
    const YR_RULE *rule;

    yr_rules_foreach (yara->rules, rule)
        if (*meta_text(rule, "level") && !RULE_IS_PRIVATE(rule))
            check(context, rule->identifier, meta_text(rule, "level"));
}

struct yara_scan {
    const struct scan_target *target;
    struct arena *arena;
    GPtrArray **findings;
    GHashTable *met; /* a file that an index includes is compiled twice, and matches once */
};

/* As the public collections name it. CAPE has "Name Payload", and Elastic "Linux.Trojan.Name". */
static const char *family_of(struct arena *arena, const YR_RULE *rule)
{
    const char *threat = strrchr(meta_text(rule, "threat_name"), '.'), *type = meta_text(rule, "cape_type");

    FOR_EACH_WORD (key, "family", "malware_family", "malware", "malpedia_family")
        if (*meta_text(rule, key))
            return arena_bytes(arena, meta_text(rule, key));
    if (text_fits_any(type, "*Payload *Config *Loader") && strchr(type, ' '))
        return arena_escape(arena, type, (size_t)(strrchr(type, ' ') - type));
    return threat && threat[1] && !text_fits(threat, ".Generic") ? arena_bytes(arena, threat + 1) : NULL;
}

static void add_metadata(struct arena *arena, const YR_RULE *rule, struct finding *finding)
{
    const YR_META *meta;
    const char *tag;

    finding->family = family_of(arena, rule);
    yr_rule_tags_foreach (rule, tag)
        list_include(arena, &finding->tags, tag, LIMIT_REPORT_ITEMS);
    yr_rule_metas_foreach (rule, meta) {
        list_add(arena, &finding->meta, meta->identifier);
        list_add(arena, &finding->meta,
                 meta->type == META_TYPE_STRING    ? arena_bytes(arena, meta->string)
                 : meta->type == META_TYPE_INTEGER ? arena_printf(arena, "%ld", meta->integer)
                 : meta->integer                   ? "true"
                                                   : "false");
    }
}

/* It cites the first place of each of the rule's first strings that were found. */
static int take_match(YR_SCAN_CONTEXT *scanner, int message, void *data, void *context)
{
    struct yara_scan *scan = context;
    struct arena *arena = scan->arena;
    const YR_STRING *string;
    struct buffer key = {0};

    if (message != CALLBACK_MSG_RULE_MATCHING)
        return CALLBACK_CONTINUE;

    struct finding *finding = describe(arena, data);

    finding->target = scan->target->name;
    finding->where = scan->target->where;
    finding->source = scan->target->source;
    add_metadata(arena, data, finding);
    buffer_printf(&key, "%s %d %s\n%s", finding->title, finding->level, finding->description,
                  finding->author);
    yr_rule_strings_foreach (((const YR_RULE *)data), string) {
        const YR_MATCH *found = scanner->matches[string->idx].head;

        if (!found || found->is_private || list_count(finding->strings) == LIMIT_REPORT_EVIDENCE)
            continue;
        list_add(arena, &finding->strings,
                 NEW(arena, struct found_string, arena_bytes(arena, string->identifier),
                     arena_escape(arena, found->data, (size_t)MIN(found->data_length, CITED_BYTES)),
                     found->base + found->offset));
        buffer_printf(&key, " %s %ld %d", string->identifier, found->offset, found->data_length);
    }
    if (!map_tally(arena, &scan->met, buffer_text(&key)))
        list_add(arena, scan->findings, finding);
    buffer_free(&key);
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
               struct arena *arena, GPtrArray **findings, struct error *error)
{
    struct yara_scan scan = {target, arena, findings, NULL};
    YR_SCANNER *scanner;

    if (yr_scanner_create(yara->rules, &scanner) != ERROR_SUCCESS)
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
