/*
 * The facts about what a Windows sample told a shell to do. One rule of `windows_command` sees a command
 * whether it started a process, stood in a script, or named a program that the guest lacks.
 */
#include <string.h>

#include "common/limits.h"
#include "common/parsing/pattern.h"
#include "reports/wine/inside.h"

#define SCRIPT_BYTES (1 * MIB)
#define MOST_MISSING 200
#define MISSING "Can't recognize '([^\\n]+)' as an internal or external command"

static void submit_command(struct observer *observer, const struct process *process, int64_t time,
                           const char *bytes, struct subject subject)
{
    struct fact *fact = observer_begin(observer, SOURCE_COMMAND, process, time);

    fact_add_bytes(fact, FIELD_COMMAND, bytes);
    fact->subject = subject;
    observer_submit(observer);
}

static void submit_text(struct observer *observer, const struct process *process, const char *verb,
                        const char *text)
{
    if (text && *text)
        submit_command(observer, process, process->id ? process->time : -1,
                       arena_take(observer->model->arena, text_unescaped(text)),
                       (struct subject){NULL, -1, {verb, text}});
}

static void submit_script(struct observer *observer, const struct process *process, const char *text)
{
    struct fact *fact = observer_begin(observer, SOURCE_SCRIPT, process, process->id ? process->time : -1);

    fact_add(fact, FIELD_SCRIPT_BLOCK_TEXT, text);
    fact->subject = (struct subject){NULL, -1, {process->id ? "gave PowerShell " : "holds ", text}};
    if (text && *text)
        observer_submit(observer);
}

/* Rules are written for a whole script. The single commands come first, since those are cited better. */
static void submit_unrun(struct observer *observer, const struct model *model)
{
    struct cursor file = cursor_first(model->evidence->entry, SCRIPT_BYTES);
    struct buffer script = {0};

    FOR_EACH (const struct command, command, model->facts.commands)
        submit_script(observer, &no_process, command->text);
    buffer_add(&script, file.data, file.left);
    text_convert_utf16(&script);
    if (strlen(buffer_text(&script)) == script.length)
        submit_script(observer, &no_process, arena_escape(model->arena, script.data, script.length));
    buffer_free(&script);
}

static bool has_compiled(const struct model *model, const struct process *process)
{
    FOR_EACH (const struct script, script, model->scripts.all)
        if (script->process == process)
            return true;
    return false;
}

/* Where PowerShell could not run, its command line and the sample's file stand for what it would have
 * compiled. */
static void observe_powershell(struct observer *observer, const struct process *process)
{
    struct fact *fact = observer_begin(observer, SOURCE_POWERSHELL_START, process, process->time);

    fact_add(fact, FIELD_DATA,
             arena_printf(fact->arena,
                          "HostName=ConsoleHost HostVersion=5.1 HostApplication=%s EngineVersion=5.1",
                          process->program.command_line));
    fact->subject = (struct subject){NULL, -1, {"ran ", process->program.command}};
    observer_submit(observer);
    if (has_compiled(observer->model, process))
        return;
    submit_script(observer, process, process->program.command_line);
    submit_script(observer, process, process->decoded);
    submit_text(observer, process, "gave PowerShell ", process->decoded);
    if (process->id == 1 && text_fits(process->program.file, "*.ps1"))
        submit_unrun(observer, observer->model);
}

/* cmd prints the whole of a command that it cannot find. */
static void observe_missing(struct observer *observer, const struct model *model)
{
    struct pattern *pattern = pattern_make(MISSING);
    struct cursor rest = buffer_cursor(&model->output[1]), command;

    for (size_t i = 0; i < MOST_MISSING && pattern_finds(pattern, rest, &command); i++) {
        submit_text(observer, model_first_process(model), "tried to run ",
                    arena_escape(model->arena, command.data, command.left));
        rest = cursor_from(rest, (size_t)(command.data + command.left - rest.data));
    }
    pattern_free(pattern);
}

void commands_observe(struct observer *observer)
{
    const struct model *model = observer->model;

    if (!model->tree.listed)
        submit_unrun(observer, model);
    FOR_EACH (const struct process, process, model->tree.listed) {
        submit_text(observer, process, "ran ", process->program.command_line);
        if (process->program.command_line &&
            text_fits_any(path_name(process->program.exe), "powershell.exe pwsh.exe"))
            observe_powershell(observer, process);
    }
    FOR_EACH (const struct script, script, model->scripts.listed.rows)
        if (script->process->program.command_line)
            submit_command(
                observer, script->process, script->time, buffer_text(&script->bytes),
                (struct subject){"/scripts", script->index, {"ran ", script->path ?: script->text}});
    observe_missing(observer, model);
}
