#include "reports/yara.h"

#include <string.h>
#include <yara.h>

#include "common/limits.h"
#include "common/text.h"
#include "reports/verdict.h"

struct yara {
    YR_RULES *rules;
    struct strings problems;
    struct buffer digests;
};

static void keep_first_error(int level, const char *file, int line, const YR_RULE *rule, const char *message,
                             void *context)
{
    struct error *error = context;

    (void)rule;
    if (level == YARA_ERROR_LEVEL_ERROR && !*error->message)
        error_set(error, "%s, line %d: %s", file ? file : "?", line, message);
}

/* Each file has a namespace of its own, so two may use one name. After an error the compiler is spoilt. */
static bool add_file(YR_COMPILER *compiler, const char *path, struct buffer *digests, struct error *error)
{
    struct buffer text = {0};
    bool ok = read_text_file(path, LIMIT_RULE_FILE_BYTES, &text, error) &&
              (text.length || error_set(error, "%s is empty", path));

    if (text_starts_with(buffer_text(&text), TEXT_BYTE_ORDER_MARK))
        buffer_drop(&text, strlen(TEXT_BYTE_ORDER_MARK));
    buffer_add_text(digests, digest_of_text(buffer_text(&text)).hex);
    buffer_add_text(&text, "\n");
    text_end_lines_with_lf(&text);
    if (ok) {
        FILE *stream = fmemopen(text.data, text.length, "r");

        *error->message = '\0';
        yr_compiler_set_callback(compiler, keep_first_error, error);
        ok = stream && yr_compiler_add_file(compiler, stream, path, path) == 0;
        if (stream)
            fclose(stream);
    }
    buffer_free(&text);
    return ok;
}

/* Compiles the files as one set; with no `rules`, only tries to. */
static bool compile(char *const *paths, struct buffer *digests, YR_RULES **rules, struct error *error)
{
    YR_COMPILER *compiler;
    bool ok = true;

    if (yr_compiler_create(&compiler) != ERROR_SUCCESS)
        abort();
    buffer_clear(digests);
    for (; ok && paths && *paths; paths++)
        ok = add_file(compiler, *paths, digests, error);
    ok = ok && (!rules || yr_compiler_get_rules(compiler, rules) == ERROR_SUCCESS ||
                error_set(error, "libyara cannot hold so many rules"));
    yr_compiler_destroy(compiler);
    return ok;
}

static bool compile_sound_files(struct yara *yara, char *const *paths, struct error *error)
{
    struct strings sound = {0};

    for (; *paths; paths++) {
        if (compile((char *[]){*paths, NULL}, &yara->digests, NULL, error))
            strings_add(&sound, "%s", *paths);
        else
            strings_add(&yara->problems, "a YARA file was skipped: %s", error->message);
    }

    bool ok = compile(sound.items, &yara->digests, &yara->rules, error);

    strings_free(&sound);
    return ok;
}

struct yara *yara_compile(char *const *paths, struct error *error)
{
    struct yara *yara = xcalloc(1, sizeof *yara);
    struct strings distinct = {0};

    if (yr_initialize() != ERROR_SUCCESS)
        abort();
    for (size_t i = 0; paths[i]; i++) {
        size_t first = 0;

        while (strcmp(paths[first], paths[i]) != 0)
            first++;
        if (first == i)
            strings_add(&distinct, "%s", paths[i]);
    }
    if (!compile(distinct.items, &yara->digests, &yara->rules, error) &&
        !(distinct.count && compile_sound_files(yara, distinct.items, error))) {
        yara_free(yara);
        yara = NULL;
    }
    strings_free(&distinct);
    return yara;
}

void yara_free(struct yara *yara)
{
    if (yara->rules)
        yr_rules_destroy(yara->rules);
    strings_free(&yara->problems);
    buffer_free(&yara->digests);
    free(yara);
    yr_finalize();
}

const struct strings *yara_problems(const struct yara *yara)
{
    return &yara->problems;
}

struct digest yara_digest(const struct yara *yara)
{
    return digest_of_text(buffer_text(&yara->digests));
}

static const char *meta_text(const YR_RULE *rule, const char *name)
{
    const YR_META *meta;

    yr_rule_metas_foreach (rule, meta)
        if (meta->type == META_TYPE_STRING && strcasecmp(meta->identifier, name) == 0)
            return meta->string;
    return "";
}

struct scan {
    const char *target, *where;
    json_object *matches;
};

static int take_match(YR_SCAN_CONTEXT *scanner, int message, void *data, void *context)
{
    const struct scan *scan = context;
    const YR_RULE *rule = data;

    (void)scanner;
    if (message == CALLBACK_MSG_RULE_MATCHING) {
        json_object *match = json_append(scan->matches, json_object_new_object());

        json_put_text(match, "rule", rule->identifier);
        json_put_text(match, "target", scan->target);
        json_put_text(match, "where", scan->where);
        json_put_text(match, "level", verdict_level(meta_text(rule, "level")));
        json_put_bytes(match, "description", meta_text(rule, "description"));
    }
    return CALLBACK_CONTINUE;
}

bool yara_scan(const struct yara *yara, struct cursor bytes, const char *target, const char *where,
               json_object *matches, struct error *error)
{
    struct scan scan = {target, where, matches};
    int result = yr_rules_scan_mem(yara->rules, bytes.data, bytes.left, SCAN_FLAGS_NO_TRYCATCH, take_match,
                                   &scan, LIMIT_SCAN_SECONDS);

    if (result == ERROR_SCAN_TIMEOUT)
        return error_set(error, "the YARA scan of the %s was stopped after %d s", where, LIMIT_SCAN_SECONDS);
    return result == ERROR_SUCCESS ||
           error_set(error, "the YARA scan of the %s failed with error %d", where, result);
}
