/* Why a package, or a file that one of its image's runtimes ran, cannot be called clean. */
#include "common/limits.h"
#include "common/packages.h"
#include "common/parsing/pattern.h"
#include "reports/ending/inside.h"
#include "reports/judgement/inside.h"
#include "reports/packages/packages.h"

#define NAMED 3
#define NODE_LOADER "*/src/storefront/index.js"
#define SEARCHED_BYTES (4 * MIB)
#define PHP_INPUT "\\$_(?:GET|POST|REQUEST|COOKIE|FILES)\\b|php://input|getallheaders|['\"]HTTP_"
#define PHP_SINK                                                                                             \
    "(?i)(?<![\\w>:$])(?:eval|assert|system|exec|shell_exec|passthru|popen|proc_open|pcntl_exec|move_"       \
    "uploaded_file|"                                                                                         \
    "file_put_contents)\\s*\\(|\\$_\\w+\\[[^]]*]\\s*\\("

static const char *name_some(struct model *model, const GPtrArray *names)
{
    struct buffer text = {0};

    for (size_t i = 0; i < list_count(names) && i < NAMED; i++)
        buffer_printf(&text, "%s%s", i ? ", " : "", list_text(names, i));
    if (list_count(names) > NAMED)
        buffer_printf(&text, " and %zu more", list_count(names) - NAMED);
    return arena_take(model->arena, buffer_release(&text));
}

/* A dependency can strike as it is installed, so it need not have been loaded. */
static void doubt_stand_ins(struct model *model)
{
    GPtrArray *names = NULL;

    FOR_EACH (const struct dependency, dependency, model->package.dependencies.rows)
        if (text_is(dependency->source, "stand-in"))
            list_add(model->arena, &names, dependency->name);
    if (names)
        ADD_CAVEAT(model,
                   "It got empty stand-ins for what it depends on: %s. Give the real packages with --with or "
                   "--dependencies.",
                   name_some(model, names));
}

static GHashTable *list_names_used(struct model *model)
{
    GHashTable *names = NULL;

    FOR_EACH (const struct file, file, model->files)
        if (operations_have(&file->done, OP_READ) || operations_have(&file->done, OP_EXECUTE))
            map_set(model->arena, &names, path_name(file->path), NULL);
    return names;
}

/* A package may carry its payload for another system only. */
static void doubt_programs(struct model *model)
{
    GPtrArray *names = NULL;
    GHashTable *run = NULL;

    FOR_EACH (const struct process, process, model->tree.listed)
        map_set(model->arena, &run, path_name(process->program.file), NULL);
    FOR_EACH (const char, path, model->package.programs)
        if (!map_has(run, path_name(path)))
            list_add(model->arena, &names, path);
    if (names && text_fits_any(model->package.kind, "npm vsix wheel sdist gem jar"))
        ADD_CAVEAT(model, "It carries programs that did not run: %s. --entry runs one.",
                   name_some(model, names));
}

static void doubt_driver(struct model *model)
{
    FOR_EACH (const struct file, file, model->files)
        if (file->changed && text_fits_any(file->path, PACKAGE_DRIVER_FOLDER "* " NODE_LOADER))
            list_include(model->arena, &model->verdict.caveats,
                         "It changed the files that were to load it, so its code may not have run.",
                         SIZE_MAX);
}

static bool has_in_code(const struct model *model, const char *expression)
{
    FOR_EACH (const struct script, script, model->scripts.listed.rows)
        if (pattern_is_in(expression, buffer_cursor(&script->bytes), NULL))
            return true;
    return pattern_is_in(expression, cursor_first(model->evidence->entry, SEARCHED_BYTES), NULL);
}

static void doubt_page(struct model *model)
{
    bool reads_input =
        model->package.requests &&
        !text_is(((struct web_request *)list_at(model->package.requests, 0))->parameters, "the body");

    FOR_EACH (const struct web_request, request, model->package.requests)
        if (request->reached)
            return;
    if ((reads_input || has_in_code(model, PHP_INPUT)) && has_in_code(model, PHP_SINK))
        ADD_CAVEAT(model, "It reads requests and can run commands or write files, but no request got that "
                          "far. It may want a password; "
                          "send your own request with --command.");
}

void package_list_early_ends(struct model *model)
{
    const struct exit_status *driver = &model_first_process(model)->status;

    if (model->package.kind &&
        (driver->signal || (!driver->has_ended && !model->cut_short && !*model->record.command)))
        ending_add(model, "error", &no_process, "Take those steps with --command.",
                   driver->signal ? "It killed our driver, so later steps were not taken."
                                  : "One step never ended, so later ones were not taken.");
    FOR_EACH (const struct gap, gap, model->package.gaps)
        if (*gap->cause)
            ending_add(model, "error", &no_process, gap->advice, "%s", gap->text);
}

void package_list_doubts(struct model *model)
{
    const struct package *package = &model->package;

    FOR_EACH (const struct gap, gap, package->gaps)
        if (!*gap->cause)
            list_include(model->arena, &model->verdict.caveats,
                         arena_printf(model->arena, "%s %s", gap->text, gap->advice), SIZE_MAX);
    doubt_stand_ins(model);
    if (package->kind) {
        doubt_programs(model);
        doubt_driver(model);
    }
    if (package->kind && text_fits_any(package->kind, "appimage bundle") &&
        json_int(model->evidence->record, "files_omitted"))
        ADD_CAVEAT(model, "It has too many files for all of them to be scanned.");
    if (text_is(package->kind, "php"))
        doubt_page(model);
    if (!package->kind && *model->record.command && model->tree.listed &&
        !map_has(list_names_used(model), path_name(model->record.entry.own_name)))
        ADD_CAVEAT(model, "The command never opened the sample, which is \"$1\" to it.");
    if (text_is(model_first_process(model)->program.exe, "/usr/bin/node") &&
        has_in_code(model, "\\bActiveXObject\\b|\\bWScript\\b"))
        ADD_CAVEAT(model, "It has code for Windows' script host too. Re-run with --image windows.");
}
