#include "reports/yara/compile.h"

#include <string.h>

#include "common/limits.h"
#include "common/stored/digest.h"
#include "common/text.h"

struct compiling {
    json_object *notes;
    json_object *included; /* by the files that compiled */
    struct error *error;
};

/* libyara takes neither a byte order mark nor lines that end in CR alone. */
static bool read_source(const char *path, struct buffer *text, struct error *error)
{
    bool ok = read_text_file(path, LIMIT_RULE_FILE_BYTES, text, error) &&
              (text->length || error_set(error, "%s is empty", path));

    if (text_starts_with(buffer_text(text), TEXT_BYTE_ORDER_MARK))
        buffer_drop(text, strlen(TEXT_BYTE_ORDER_MARK));
    buffer_add_text(text, "\n");
    text_end_lines_with_lf(text);
    return ok;
}

char *compile_fingerprint(const char *path)
{
    struct buffer text = {0};
    struct error error;
    char *fingerprint =
        xstrdup(read_source(path, &text, &error) ? digest_of_text(buffer_text(&text)).hex : "");

    buffer_free(&text);
    return fingerprint;
}

static bool take_source(const struct compiling *compiling, const char *path, struct buffer *text,
                        struct error *error)
{
    json_object *key = json_bytes(path, strlen(path));
    bool ok = read_source(path, text, error);

    json_put_text(json_get(compiling->notes, "files"), json_as_text(key),
                  ok ? digest_of_text(buffer_text(text)).hex : "");
    if (strstr(buffer_text(text), "\"magic\""))
        json_put_flag(compiling->notes, "magic", true);
    json_object_put(key);
    return ok;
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
    const char *known = json_text(compiling->included, includer);
    char *path = path_beside(*known && strcmp(includer, namespace) != 0 ? known : includer, name);
    struct buffer text = {0};
    struct error ignored;

    json_put_text(compiling->included, name, path);
    if (!take_source(compiling, path, &text, &ignored))
        buffer_free(&text);
    free(path);
    return (const char *)text.data;
}

static void close_include(const char *text, void *context)
{
    (void)context;
    free((void *)text);
}

/* Each file has a namespace of its own, so two may use one name. After an error the compiler is spoilt. */
static bool add_file(YR_COMPILER *compiler, const struct compiling *compiling, const char *path)
{
    struct buffer text = {0};
    bool ok = take_source(compiling, path, &text, compiling->error);

    if (ok) {
        FILE *stream = fmemopen(text.data, text.length, "r");

        *compiling->error->message = '\0';
        ok = stream && yr_compiler_add_file(compiler, stream, path, path) == 0;
        if (stream)
            fclose(stream);
    }
    buffer_free(&text);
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
    yr_compiler_set_include_callback(compiler, open_include, close_include, compiling);
    for (const char *const *name = (const char *[]){YARA_VARIABLES, NULL}; *name; name++)
        yr_compiler_define_string_variable(compiler, *name, "");
    for (; ok && paths && *paths; paths++)
        ok = add_file(compiler, compiling, *paths);
    ok = ok && (!rules || yr_compiler_get_rules(compiler, rules) == ERROR_SUCCESS ||
                error_set(compiling->error, "libyara cannot hold so many rules"));
    yr_compiler_destroy(compiler);
    return ok;
}

static void note_real_paths(json_object *set, json_object *included)
{
    json_object_object_foreach (included, name, path) {
        char *real = realpath(json_as_text(path), NULL);

        json_put_flag(set, real ? real : name, true);
        free(real);
    }
}

/* A file that works only where another includes it is not broken. */
static void sort_out(struct compiling *compiling, char *const *paths, struct strings *sound,
                     json_object *problems)
{
    json_object *failures = json_object_new_object(), *used = json_object_new_object();

    for (; *paths; paths++) {
        char *real = realpath(*paths, NULL);

        json_object_put(compiling->included);
        compiling->included = json_object_new_object();
        if (compile(compiling, (char *[]){*paths, NULL}, NULL)) {
            strings_add(sound, "%s", *paths);
            note_real_paths(used, compiling->included);
        } else {
            json_put_bytes(failures, real ? real : *paths, compiling->error->message);
        }
        free(real);
    }
    json_object_object_foreach (failures, path, reason)
        if (!json_get(used, path))
            json_include_text(problems, json_as_text(reason));
    json_object_put(used);
    json_object_put(failures);
}

bool compile_yara(char *const *paths, struct compiled *compiled, struct error *error)
{
    *compiled = (struct compiled){.notes = json_object_new_object()};

    struct compiling compiling = {compiled->notes, json_object_new_object(), error};
    json_object *problems = json_put(compiled->notes, "problems", json_object_new_array());
    struct strings sound = {0};

    json_put(compiled->notes, "files", json_object_new_object());

    bool ok = compile(&compiling, paths, &compiled->rules);

    if (!ok) {
        sort_out(&compiling, paths, &sound, problems);
        ok = compile(&compiling, sound.items, &compiled->rules);
    }
    strings_free(&sound);
    json_object_put(compiling.included);
    return ok;
}
