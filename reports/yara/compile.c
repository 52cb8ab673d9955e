#include "reports/yara/compile.h"

#include <string.h>

struct compiling {
    const struct yara_sources *sources;
    GHashTable *included; /* files, by the name that an include gave */
    GPtrArray *opened;    /* the real paths of those */
    struct error *error;
};

static void keep_first_error(int level, const char *file, int line, const YR_RULE *rule, const char *message,
                             void *context)
{
    struct error *error = context;

    (void)rule;
    if (level == YARA_ERROR_LEVEL_ERROR && !*error->message)
        error_set(error, "%s, line %d: %s", file ? file : "?", line, message);
}

/* libyara names the including file as its own includer spelt it, so each is found again by that name. */
static const char *open_include(const char *name, const char *includer, const char *namespace, void *context)
{
    struct compiling *compiling = context;
    const struct yara_file *outer =
        map_get(text_is(includer, namespace) ? compiling->sources->given : compiling->included, includer);
    const struct yara_file *file = map_set(compiling->sources->arena, &compiling->included, name,
                                           outer ? map_get(outer->includes, name) : NULL);

    if (file)
        list_add(compiling->sources->arena, &compiling->opened, file->real);
    return file && *file->text ? file->text : NULL;
}

/* Each file has a namespace of its own, so two may use one name. After an error the compiler is spoilt. */
static bool add_file(YR_COMPILER *compiler, const struct compiling *compiling, const char *path)
{
    const struct yara_file *file = map_get(compiling->sources->given, path);
    const char *text = file->text;

    error_set(compiling->error, "%s", file->problem);

    FILE *stream = *text ? fmemopen((void *)text, strlen(text), "r") : NULL;
    bool ok = stream && yr_compiler_add_file(compiler, stream, path, path) == 0;

    if (stream)
        fclose(stream);
    return ok;
}

/* Compiles the files as one set; with no `rules`, only tries to. */
static bool compile(struct compiling *compiling, const char *const *paths, YR_RULES **rules)
{
    YR_COMPILER *compiler;
    bool ok = true;

    if (yr_compiler_create(&compiler) != ERROR_SUCCESS)
        abort();
    yr_compiler_set_callback(compiler, keep_first_error, compiling->error);
    yr_compiler_set_include_callback(compiler, open_include, NULL, compiling);
    FOR_EACH_WORD (name, YARA_VARIABLES)
        yr_compiler_define_string_variable(compiler, name, "");
    for (; ok && *paths; paths++)
        ok = add_file(compiler, compiling, *paths);
    ok = ok && (!rules || yr_compiler_get_rules(compiler, rules) == ERROR_SUCCESS ||
                error_set(compiling->error, "libyara cannot hold so many rules"));
    yr_compiler_destroy(compiler);
    return ok;
}

/* Returns the files that compile alone. One that works only where another includes it is not broken. */
static GPtrArray *sort_out(struct compiling *compiling, struct strings *problems)
{
    const struct yara_sources *sources = compiling->sources;
    GPtrArray *sound = NULL, *failed = NULL, *told = NULL;
    GHashTable *reasons = NULL, *used = NULL;

    FOR_EACH (const char, path, sources->paths) {
        const struct yara_file *file = map_get(sources->given, path);

        compiling->included = NULL;
        compiling->opened = NULL;
        if (!compile(compiling, (const char *[]){path, NULL}, NULL)) {
            map_set(sources->arena, &reasons, list_add(sources->arena, &failed, file->real),
                    arena_bytes(sources->arena, compiling->error->message));
            continue;
        }
        list_add(sources->arena, &sound, path);
        FOR_EACH (const char, real, compiling->opened)
            map_set(sources->arena, &used, real, NULL);
    }
    FOR_EACH (const char, real, failed)
        if (!map_has(used, real))
            list_include(sources->arena, &told, map_get(reasons, real), SIZE_MAX);
    FOR_EACH (const char, reason, told)
        strings_add(problems, "%s", reason);
    return sound;
}

bool compile_yara(const struct yara_sources *sources, YR_RULES **rules, struct strings *problems,
                  struct error *error)
{
    struct compiling compiling = {.sources = sources, .error = error};

    return compile(&compiling, list_items(sources->paths), rules) ||
           compile(&compiling, list_items(sort_out(&compiling, problems)), rules);
}
