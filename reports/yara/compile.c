#include "reports/yara/compile.h"

#include <string.h>

struct compiling {
    const struct yara_sources *sources;
    json_object *included; /* by the name that an include gave: the file's key */
    struct error *error;
};

static json_object *file_for(const struct compiling *compiling, json_object *index, const char *name)
{
    return json_member(compiling->sources->files, json_text(index, name));
}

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
    const struct compiling *compiling = context;
    json_object *includes = json_member(
        file_for(compiling,
                 strcmp(includer, namespace) == 0 ? compiling->sources->given : compiling->included,
                 includer),
        "includes");
    const char *text = json_text(file_for(compiling, includes, name), "text");

    json_set_text(compiling->included, name, json_text(includes, name));
    return *text ? text : NULL;
}

/* Each file has a namespace of its own, so two may use one name. After an error the compiler is spoilt. */
static bool add_file(YR_COMPILER *compiler, const struct compiling *compiling, const char *path)
{
    json_object *file = file_for(compiling, compiling->sources->given, path);
    const char *text = json_text(file, "text");

    error_set(compiling->error, "%s", json_text(file, "problem"));

    FILE *stream = *text ? fmemopen((void *)text, strlen(text), "r") : NULL;
    bool ok = stream && yr_compiler_add_file(compiler, stream, path, path) == 0;

    if (stream)
        fclose(stream);
    return ok;
}

/* Compiles the files as one set; with no `rules`, only tries to. */
static bool compile(struct compiling *compiling, char *const *paths, YR_RULES **rules)
{
    YR_COMPILER *compiler;
    bool ok = true;

    if (yr_compiler_create(&compiler) != ERROR_SUCCESS)
        abort();
    yr_compiler_set_callback(compiler, keep_first_error, compiling->error);
    yr_compiler_set_include_callback(compiler, open_include, NULL, compiling);
    for (const char *const *name = (const char *[]){YARA_VARIABLES, NULL}; *name; name++)
        yr_compiler_define_string_variable(compiler, *name, "");
    for (; ok && paths && *paths; paths++)
        ok = add_file(compiler, compiling, *paths);
    ok = ok && (!rules || yr_compiler_get_rules(compiler, rules) == ERROR_SUCCESS ||
                error_set(compiling->error, "libyara cannot hold so many rules"));
    yr_compiler_destroy(compiler);
    return ok;
}

static void note_real_paths(const struct compiling *compiling, json_object *set)
{
    json_object_object_foreach (compiling->included, name, key) {
        (void)key;
        json_set_flag(set, json_text(file_for(compiling, compiling->included, name), "real"), true);
    }
}

/* A file that works only where another includes it is not broken. */
static void sort_out(struct compiling *compiling, char *const *paths, struct strings *sound,
                     json_object *problems)
{
    json_object *failures = json_object_new_object(), *used = json_object_new_object();

    for (; paths && *paths; paths++) {
        json_object_put(compiling->included);
        compiling->included = json_object_new_object();
        if (compile(compiling, (char *[]){*paths, NULL}, NULL)) {
            strings_add(sound, "%s", *paths);
            note_real_paths(compiling, used);
        } else {
            json_set_bytes(failures,
                           json_text(file_for(compiling, compiling->sources->given, *paths), "real"),
                           compiling->error->message);
        }
    }
    json_object_object_foreach (failures, path, reason)
        if (!json_member(used, path))
            json_include_text(problems, json_as_text(reason));
    json_object_put(used);
    json_object_put(failures);
}

bool compile_yara(const struct yara_sources *sources, struct compiled *compiled, struct error *error)
{
    *compiled = (struct compiled){.notes = json_object_new_object()};

    struct compiling compiling = {sources, json_object_new_object(), error};
    json_object *problems = json_set(compiled->notes, "problems", json_object_new_array());
    struct strings all = {0}, sound = {0};

    json_object_object_foreach (sources->given, path, key) {
        (void)key;
        strings_add(&all, "%s", path);
    }

    bool ok = compile(&compiling, all.items, &compiled->rules);

    if (!ok) {
        sort_out(&compiling, all.items, &sound, problems);
        ok = compile(&compiling, sound.items, &compiled->rules);
    }
    strings_free(&sound);
    strings_free(&all);
    json_object_put(compiling.included);
    return ok;
}
