/* The code that interpreters ran, from the sample's own file to the last layer that it decoded. */
#include <string.h>

#include "common/interpreter.h"
#include "common/limits.h"
#include "common/parsing/pattern.h"
#include "common/run_folder.h"
#include "reports/model/model.h"
#include "reports/support/unwrap.h"

#define LAUNCHING_WORDS                                                                                      \
    "(?i)eval|Function\\(|runIn|exec|compile|source|system|popen|subprocess|python|perl|sh\\b|\\$SHELL|\\$"  \
    "0|^\\s*\\. "
/* Python's namedtuple makes these, and nothing else has this exact form. */
#define NAMED_TUPLE "\\Alambda _cls, [\\w, ]*: _tuple_new\\(_cls, \\([\\w, ]*\\)\\)\\z"
/* Python's libraries evaluate type annotations, the methods of data classes, and one line of setuptools. */
#define LIBRARIES_OWN                                                                                        \
    "(?s)\\A(?:[\\w.|,\\[\\] ]+|def __\\w+__\\((?!.*(?:import|eval|exec|system|open|socket|getattr\\()).*|"  \
    "import os; var = 'SETUPTOOLS_USE_DISTUTILS'; enabled = os\\.environ\\.get\\(var, 'local'\\) == "        \
    "'local'; "                                                                                              \
    "enabled and __import__\\('_distutils_hack'\\)\\.add_shim\\(\\);)\\z"
#define WINDOWS_LAUNCHING_WORDS                                                                              \
    "(?i)eval|exec|iex|Invoke-Expression|scriptblock|powershell|script|mshta|[&.] *[($]"
/* A PowerShell module's translated messages, which are only data. */
#define MODULES_MESSAGES                                                                                     \
    "(?s)\\A(?:\\s*#[^\\r\\n]*)*+\\s*ConvertFrom-StringData\\s+(?:-StringData\\s+)?@'(?:(?![\\r\\n]['\\xe2]" \
    ").)*+\\n'@\\z"
#define EVALUATING "(?<![\\w.])(?:eval|exec|Function|compile)\\s*\\(|\\.runIn\\w+Context\\("
#define MOST_MODULES 40
#define SHORTEST_ENCODED 8
#define COMPARED_BYTES 32
#define MOST_DECODINGS 64
#define START_BYTES 256

static const char *language_of(const struct program *program)
{
    const char *name = basename(program->exe);

    FOR_EACH_WORD (language, "python", "perl", "php", "ruby", "node", "bash")
        if (text_starts_with(name, language))
            return language;
    return "sh";
}

static struct script *begin(const struct act *act, const char *source, const struct program *program)
{
    return list_add(act->arena, &act->model->scripts.all,
                    NEW(act->arena, struct script, language_of(program), source, .process = act->process,
                        .time = act->time));
}

static void add_bytes(struct scripts *scripts, struct script *script, struct cursor bytes)
{
    size_t room = MIN(LIMIT_SCRIPT_BYTES - script->bytes.length, 2 * LIMIT_SCRIPTS_BYTES - scripts->bytes);

    script->cut |= bytes.left > room;
    scripts->bytes += MIN(bytes.left, room);
    buffer_add(&script->bytes, bytes.data, MIN(bytes.left, room));
}

static void add_escaped(struct scripts *scripts, struct script *script, const char *text)
{
    struct buffer bytes = {0};

    text_unescape(&bytes, text);
    add_bytes(scripts, script, buffer_cursor(&bytes));
    buffer_free(&bytes);
}

/* What follows a NUL is an archive or a program that the script carries. */
static void take_file(const struct act *act, const char *path, const struct program *program)
{
    struct model *model = act->model;
    const char *sha256 = map_get(model->contents.latest, path);
    const char *key = arena_printf(act->arena, "file %s", sha256 ?: path);
    struct cursor bytes = model->evidence->entry;

    if (map_tally(act->arena, &model->scripts.open, key) ||
        (sha256
             ? !model->evidence->fetch(RUN_DROPPED, sha256, &bytes)
             : !text_is(path, model_first_process(model)->program.file) || !model_is_own_file(model, path)))
        return;

    struct script *script = begin(act, "file", program);

    script->path = path;
    add_bytes(&model->scripts, script,
              cursor_first(bytes, bytes.left ? strnlen((const char *)bytes.data,
                                                       MIN(bytes.left, LIMIT_SCRIPT_BYTES + 1))
                                             : 0));
    if (sha256)
        model->evidence->release(bytes);
}

static bool is_installed(const struct model *model, const char *sha256)
{
    const struct content *file = sha256 ? map_get(model->contents.dropped.by_key, sha256) : NULL;

    return file && file->is_installed;
}

/* A package has many modules, so only those that may evaluate a further layer are listed. A build only copies
 * them. */
static void take_module(const struct act *act, const char *path)
{
    struct model *model = act->model;
    const char *sha256 = map_get(model->contents.latest, path);
    struct cursor bytes;

    if (!act->process->program.is_interpreter ||
        (act->process->duty == DUTY_BUILDER && !text_fits(path, "*/setup.py")) ||
        !is_installed(model, sha256) || model->scripts.modules >= MOST_MODULES ||
        !text_fits_any(path, "*.js *.cjs *.mjs *.py *.pth") ||
        map_tally(act->arena, &model->scripts.open, path) ||
        !model->evidence->fetch(RUN_DROPPED, sha256, &bytes))
        return;
    if (pattern_is_in(EVALUATING, cursor_first(bytes, LIMIT_SCRIPT_BYTES), NULL)) {
        model->scripts.modules++;
        take_file(act, path, &act->process->program);
    }
    model->evidence->release(bytes);
}

/* Node keeps a text with any character past Latin-1 in two bytes for each. */
static const char *text_of_piece(const struct act *act)
{
    struct buffer units = {0}, text = {0};

    if (!text_is(act->event->how, "utf-16"))
        return act->event->data;
    text_unescape(&units, act->event->data);
    text_add_utf16(&text, buffer_cursor(&units), false);

    const char *escaped = arena_escape(act->arena, text.data, text.length);

    buffer_free(&text);
    buffer_free(&units);
    return escaped;
}

static void take_exec(const struct act *act)
{
    struct program program = program_of_exec(act->arena, act->event);
    bool is_shell = text_ends_with(program.exe, "sh");

    if (program.is_interpreter && !text_is(program.file, program.exe))
        take_file(act, program.file, &program);
    for (size_t i = 1; program.is_interpreter && *list_text(program.argv, i) == '-'; i++) {
        const char *word = list_text(program.argv, i);

        if (word[1] != '-' && strchr(is_shell ? "c" : "cerE", word[strlen(word) - 1])) {
            i += text_is(list_text(program.argv, i + 1), "--");
            add_escaped(&act->model->scripts, begin(act, "argument", &program),
                        list_text(program.argv, i + 1));
            return;
        }
    }
}

static void take_piece(const struct act *act)
{
    const struct event *event = act->event;
    struct scripts *scripts = &act->model->scripts;
    const char *source = text_is(event->how, "input") ? "input" : "eval";
    const char *key = arena_printf(act->arena, "%s %ld", source, event->instance);
    struct script *script = event->flags & FLAG_MORE ? map_get(scripts->open, key) : NULL;

    scripts->has_omitted |= !*event->data;
    if (!*event->data ||
        (!act->process->program.command_line && model_is_stock_script(act->model, &act->process->program)))
        return;
    if (!script)
        script = map_set(act->arena, &scripts->open, key, begin(act, source, &act->process->program));
    add_escaped(scripts, script, text_of_piece(act));
    script->cut |= !!(event->flags & FLAG_CUT);
}

/* A Windows script host shows each text that it compiles. Its first is the one that it was started with. */
static void take_compiled(const struct act *act)
{
    const struct program *program = &act->process->program;
    bool is_first = !map_tally(act->arena, &act->model->scripts.open,
                               arena_printf(act->arena, "first %ld", act->process->id));
    size_t before = list_count(act->model->scripts.all);

    take_piece(act);

    struct script *script = list_at(act->model->scripts.all, before);

    if (!script)
        return;
    script->language = act->event->how;
    if (is_first && !text_is(program->file, program->exe))
        script->path = program->file;
    if (is_first)
        script->source = script->path ? "file" : "argument";
}

/* What is read from a new stream is a script of its own. */
static void take_source(const struct act *act, const char *path)
{
    const struct program *program = &act->process->program;

    if (text_fits_any(path, DESCRIPTOR_PATHS))
        map_set(act->arena, &act->model->scripts.open,
                arena_printf(act->arena, "input %ld", act->event->instance), NULL);
    else
        take_file(act, arena_path(act->arena, program->cwd, path), program);
}

void scripts_take(const struct act *act)
{
    const struct event *event = act->event;

    if (!act->process->id || list_count(act->model->scripts.all) > 4 * LIMIT_SCRIPT_EVENTS)
        return;
    if (event->kind == KIND_SCRIPT && text_fits_any(event->how, "powershell vbscript jscript"))
        take_compiled(act);
    else if (event->kind == KIND_SCRIPT)
        take_piece(act);
    else if (event->kind == KIND_EXEC && !event->result && !event->command_line)
        take_exec(act);
    else if (event->kind == KIND_OPEN && !event->result && act->model->package.kind)
        take_module(act, event->path);
    else if (event->kind == KIND_BUILTIN && text_is(event->name, "source"))
        take_source(act, list_text(event->argv, 0));
}

struct search {
    struct arena *arena;
    struct cursor wanted;
    const char *encoding;
};

static void look_in_decoding(void *context, struct cursor bytes, const char *encoding)
{
    struct search *search = context;

    if (!search->encoding && memmem(bytes.data, bytes.left, search->wanted.data, search->wanted.left))
        search->encoding = arena_text(search->arena, encoding);
}

static const char *find_encoding(struct model *model, const struct script *script)
{
    struct search search = {model->arena,
                            cursor_first(cursor_trim(buffer_cursor(&script->bytes)), COMPARED_BYTES), NULL};

    if (search.wanted.left >= SHORTEST_ENCODED)
        unwrap(buffer_cursor(&script->parent->bytes), &(size_t){LIMIT_SCRIPTS_BYTES}, look_in_decoding,
               &search);
    return search.encoding && *search.encoding ? search.encoding : NULL;
}

/* `latest` has each process's last script that could start another. */
static void place(struct model *model, struct script *script, GHashTable *latest)
{
    for (const struct process *process = script->process; process->id && !script->parent;
         process = process->parent)
        script->parent = by_number_get(latest, process->id);
    script->layer = script->parent ? script->parent->layer + 1 : 1;
    script->index = (int64_t)list_count(model->scripts.listed.rows) - 1;
    if (script->parent && script->index < MOST_DECODINGS)
        script->encoding = find_encoding(model, script);
}

static void show(struct model *model, struct script *script, size_t *shown)
{
    struct cursor bytes = buffer_cursor(&script->bytes);
    size_t length =
        MIN(bytes.left, *shown < LIMIT_REPORT_SCRIPTS_BYTES ? LIMIT_REPORT_SCRIPT_BYTES : START_BYTES);

    script->text = arena_escape(model->arena, bytes.data, length);
    script->cut |= length < bytes.left;
    *shown += length;
}

/* PowerShell shows a block again when it first runs, though that was part of a script that it has shown. */
static bool is_shown_again(const struct model *model, const struct script *script, struct cursor text)
{
    if (!text_is(script->language, "powershell") || !text_is(script->source, "eval"))
        return false;
    FOR_EACH (const struct script, earlier, cursor_starts_with(text, "{") ? model->scripts.listed.rows : NULL)
        if (earlier->process == script->process &&
            memmem(earlier->bytes.data, earlier->bytes.length, text.data, text.left))
            return true;
    return pattern_is_in(MODULES_MESSAGES, text, NULL);
}

/* Python is seen both to be given a text and to compile it, with a newline added. It compiles a package's
 * modules too. */
void scripts_finish(struct model *model)
{
    struct scripts *scripts = &model->scripts;
    struct pattern *launching = pattern_make("(?m)" LAUNCHING_WORDS), *routine = pattern_make(NAMED_TUPLE),
                   *libraries = pattern_make(LIBRARIES_OWN),
                   *windows_launching = pattern_make(WINDOWS_LAUNCHING_WORDS);
    GHashTable *latest = NULL;
    size_t shown = 0;

    FOR_EACH (struct script, given, scripts->all) {
        struct cursor bytes = buffer_cursor(&given->bytes), trimmed = cursor_trim(bytes);

        arena_own(model->arena, given->bytes.data);
        given->sha256 = arena_text(model->arena, digest_with("SHA256", bytes.data, bytes.left).hex);
        if (!trimmed.left || map_has(model->contents.made_up, given->sha256) ||
            (!given->path && is_installed(model, given->sha256)) || pattern_finds(routine, bytes, NULL) ||
            is_shown_again(model, given, trimmed) ||
            (model->record.has_runtimes && text_is(given->language, "python") &&
             pattern_finds(libraries, trimmed, NULL)))
            continue;

        struct script *script = table_row(
            model->arena, &scripts->listed, digest_with("SHA256", trimmed.data, trimmed.left).hex,
            sizeof *script,
            trimmed.left < START_BYTES ? ORDINARY_SHARE(LIMIT_REPORT_SCRIPTS) : LIMIT_REPORT_SCRIPTS);

        if (script && !script->count) {
            *script = *given;
            script->can_launch =
                pattern_finds(given->process->program.command_line ? windows_launching : launching, bytes,
                              NULL) ||
                (given->process->program.command_line && !text_is(given->source, "eval"));
            place(model, script, latest);
            show(model, script, &shown);
        }
        if (script)
            script->count +=
                !script->count || script->process != given->process || text_is(script->source, given->source);
        if (script && script->can_launch)
            by_number_set(model->arena, &latest, given->process->id, script);
    }
    model_note_omitted(model, scripts->listed.omitted, "scripts not listed");
    if (scripts->has_omitted)
        list_add(model->arena, &model->truncated, "some evaluated code or built-in commands not recorded");
    pattern_free(windows_launching);
    pattern_free(libraries);
    pattern_free(routine);
    pattern_free(launching);
}

bool scripts_mention(const struct model *model, const char *text)
{
    struct cursor file = cursor_first(model->evidence->entry, LIMIT_SCRIPTS_BYTES);

    FOR_EACH (const struct script, script, model->scripts.listed.rows)
        if (memmem(script->bytes.data, script->bytes.length, text, strlen(text)))
            return true;
    return file.left && memmem(file.data, file.left, text, strlen(text));
}
