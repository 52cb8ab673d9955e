/* The facts about the code that interpreters ran, and about commands in it that the guest lacks. */
#include <errno.h>
#include <string.h>

#include "common/parsing/pattern.h"
#include "reports/observation/observer.h"

#define MOST_MISSING 200
#define MOST_USES 8 /* of one missing command */
#define NAME_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-"
#define PROGRAM_FOLDERS "/bin/* /sbin/* /usr/bin/* /usr/sbin/*"
#define ARGUMENTS "(?:'[^'\\n]*'|\"[^\"\\n]*\"|[^\\n;&|)<>`\\]]){0,200}+"
/* A command follows a line's start, a separator, a keyword, or the opening of a call in Python or Perl. */
#define COMMAND                                                                                              \
    "(?m)^(?![ \\t]*#)(?:.{0,2000}?(?:[;&|({`]|\\b(?:then|do|else|if|exec|while)\\b|[(\\[][\"']))??[ \\t!]*" \
    "(?:\\w+=\\S* +)*(?:/(?:usr/)?s?bin/)?(\\Q%s\\E(?:[\"']?[, \\t]" ARGUMENTS ")?)(?![\\w.=/-])"

void observe_scripts(struct observer *observer)
{
    FOR_EACH (const struct script, script, observer->model->scripts.listed.rows) {
        struct fact *fact = observer_begin(observer, SOURCE_CODE, script->process, script->time);

        fact_add_bytes(fact, FIELD_SCRIPT_BLOCK_TEXT, buffer_text(&script->bytes));
        fact_add(fact, FIELD_LANGUAGE, script->language);
        fact_add(fact, FIELD_SCRIPT_SOURCE, script->source);
        fact_add(fact, FIELD_ENCODING, script->encoding);
        fact_add_number(fact, FIELD_LAYER, script->layer);
        fact->subject = (struct subject){
            "/scripts", script->index, {script->path ? "ran " : "evaluated ", script->path ?: script->text}};
        observer_submit(observer);
        fact->source = SOURCE_SCRIPT;
        if (text_is(script->language, "powershell"))
            observer_submit(observer);
    }
}

/* Quotes and commas go, so that a list of arguments reads as a command line. */
static void submit_attempt(struct observer *observer, const struct act *act, const char *name,
                           struct cursor words)
{
    struct strings parts = {0};
    struct field_text room[FACT_TEXTS];

    strings_split(&parts, arena_escape(act->arena, words.data, words.left), " \t\r\"',");

    struct event exec = event_make(KIND_EXEC);

    exec.exe = exec.invoked = arena_printf(act->arena, "/usr/bin/%s", name);
    exec.cwd = act->process->program.cwd;
    for (size_t i = 0; i < parts.count; i++)
        list_add(act->arena, &exec.argv, arena_text(act->arena, parts.items[i]));
    strings_free(&parts);

    struct process missing = {
        .parent = act->process, .user = act->process->user, .program = program_of_exec(act->arena, &exec)};
    struct fact *fact = observer_begin(observer, SOURCE_PROCESS, act->process, act->time);
    struct fact actor = observer_describe(observer, &missing, room);

    fact->actor = &actor;
    fact_add_flag(fact, FIELD_SUCCEEDED, false);
    fact->subject = (struct subject){NULL, -1, {"looked for ", name, ", to run: ", missing.program.command}};
    observer_submit(observer);
    fact->actor = NULL;
}

static void search_scripts(struct observer *observer, const struct act *act, const char *name)
{
    struct pattern *pattern = pattern_make(arena_printf(act->arena, COMMAND, name));
    size_t uses = 0;

    FOR_EACH (const struct script, script, observer->model->scripts.listed.rows) {
        struct cursor rest = buffer_cursor(&script->bytes), words;

        while (uses < MOST_USES && memmem(rest.data, rest.left, name, strlen(name)) &&
               pattern_finds(pattern, rest, &words)) {
            submit_attempt(observer, act, name, words);
            rest = cursor_from(rest, (size_t)(words.data + words.left - rest.data));
            uses++;
        }
    }
    pattern_free(pattern);
}

/* /bin is the last folder in PATH, so a search that gets there has failed. */
static const char *missing_name(const struct act *act)
{
    const struct event *event = act->event;

    if (event->result != -ENOENT || (event->kind != KIND_FIND && !(event->flags & FLAG_EXECUTE)) ||
        !text_fits_any(event->path, PROGRAM_FOLDERS))
        return NULL;

    const char *name = basename(event->path);

    return *name && !name[strspn(name, NAME_LETTERS)] &&
                   (text_starts_with(event->path, "/bin/") || scripts_mention(act->model, event->path))
               ? name
               : NULL;
}

/* No exec tells the arguments of a command that is not installed. They are in the script, or in a wrapper's
 * own. */
void observe_attempt(struct observer *observer, const struct act *act)
{
    const char *name = missing_name(act);
    const struct program *program = &act->process->program;

    if (!name || (observer->attempted && g_hash_table_size(observer->attempted) >= MOST_MISSING) ||
        map_tally(act->arena, &observer->attempted, program->is_interpreter ? name : program->command))
        return;

    const char *wrapped = strstr(program->command, arena_printf(act->arena, " %s", name));

    if (program->is_interpreter && !model_is_stock_script(act->model, program))
        search_scripts(observer, act, name);
    else if (wrapped &&
             text_fits_any(basename(program->exe), "sudo env nohup timeout setsid nice xargs stdbuf"))
        submit_attempt(observer, act, name, cursor_of_text(wrapped));
}
