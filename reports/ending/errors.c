/* Scripts and programs that died of an error, or lost a step to one. */
#include <string.h>

#include "common/limits.h"
#include "common/parsing/pattern.h"

#include "reports/ending/inside.h"
#include "reports/tables/tables.h"

#define LINE_BYTES 1000
#define QUOTED_BYTES 200
#define SEARCHED_BYTES (4 * MIB)

#define INSTALL "Re-run with an --image whose recipe installs that."
#define BRING "Re-run with that file in --with, or with an --image whose recipe installs it."
#define MEND "It may be meant for another interpreter or version; re-run with its #! line changed."
#define SUPPLY "Re-run with the arguments, --env or --with that it expects."

/* A shell starts its own messages with the script's name, and mostly the line's number. */
#define SHELL "^(?:\\S[^:]{0,300}: (?:(?:-c|eval): )?(?:line )?\\d+|\\S*sh): (?:(?:exec|eval|source|\\.): )?"

/* The first row that fits a line decides. A group is the name of what is missing. */
static const struct sign {
    const char *cause, *line;
    bool needs_failure; /* a process may say this and go on */
    const char *what, *advice;
} signs[] = {
    {"missing-module",
     "^(?:\\w*Error|\\S*python[\\d.]*): No module named '?([\\w.]++)(?!;)|^Can't locate (\\S+) in @INC|"
     "Error(?: \\[\\w+])?: Cannot find (?:module|package) '([^']+)'|cannot load such file -- (\\S+)|"
     "java\\.lang\\.NoClassDefFoundError: ([\\w/$]+)(?: in |$)|^PHP Fatal error: .*(?:Class|Interface|Trait) "
     "\"([^\"]+)\" not found",
     false, "needs the module", INSTALL},
    {"missing-library", "error while loading shared libraries: ([^:]+):", false, "needs the library",
     INSTALL},
    {"missing-library", ": version `([^']+)' not found \\(required by ", false, "needs the library version",
     INSTALL},
    {"missing-library",
     ": (?:symbol lookup|relocation) error: .*?(?:undefined symbol:|symbol) ([\\w.]+)|^Error relocating .*: "
     "(\\S+): symbol not found",
     false, "needs the library symbol", INSTALL},
    {"missing-command",
     SHELL "([^:]+): (?:command )?not found$|^(?:sudo|env|/usr/bin/env|xargs): \\W*([\\w./+-]+)\\W*: "
           "(?:command not found|No such file)|^(?:nohup|timeout): failed to run command \\W*([\\w./+-]+)",
     false, "needs the command", INSTALL},
    {"missing-command", "^Can't recognize '([^']+)' as an internal or external command", false,
     "needs the command", INSTALL},
    {"error",
     "^(?:[A-Z][a-z]+-[A-Z]\\w+|ParserError|Invalid(?:Operation|Argument|Data)|(?:Method\\w*|Runtime|"
     "SetValue\\w*)Exception|OperationStopped): ",
     false, "had an error in PowerShell 7",
     "It may run on Windows PowerShell 5.1, or with the arguments that it expects."},
    {"missing-file", SHELL "cannot open (.+): No such file$", true, "needs the file", BRING},
    {"missing-file", SHELL "((?:/tmp/|[^/:])[^:]*): No such file or directory$", false, "needs the file",
     BRING},
    {"missing-file", "^PHP Fatal error: .*Failed opening required '([^']+)'", false, "needs the file", BRING},
    {"question", "^EOFError|" SHELL ".*/dev/tty: No such device", false,
     "asked a question, and got no answer", "Re-run with --stdin and a file of answers."},
    {"syntax-error",
     SHELL
     "(?:[Ss]yntax error|.*(?:[Bb]ad substitution|Illegal (?:option|number)|Bad fd number|unexpected "
     "operator|"
     "unexpected EOF))|^(?:Syntax|Indentation|Tab)Error: |^syntax error at .* line \\d|^PHP Parse error",
     false, "has a syntax error", MEND},
    {"error", SHELL ".*(?:bad interpreter|cannot execute|Exec format error|[Cc]annot fork|fork: )", false,
     "could not start a program", INSTALL},
    {"exception",
     "^(?:panic: |fatal error: |thread '.*' panicked at |terminate called |Exception in thread |PHP Fatal "
     "error|"
     "Out of memory!|Traceback \\(most recent call last\\))",
     false, "died of an uncaught exception", SUPPLY},
    {"error", "^RuntimeError: Bad magic number in \\.pyc", false,
     "was compiled for another Python than the guest's",
     "Re-run with an --image whose recipe installs that version."},
    {"exception",
     "^Error: (?:Could not find or load main class|LinkageError|Main method not found)|:\\d+:in ['`][^']*': "
     ".* \\([A-Z][\\w:]+\\)$",
     false, "died of an uncaught exception", SUPPLY},
    {"exception", "^Node\\.js v\\d", false, "died of an uncaught exception", SUPPLY},
    {"exception", " at \\S+ line \\d+(?:, <\\w*> \\w+ \\d+)?\\.$", true, "died of an uncaught exception",
     SUPPLY},
    {"error", SHELL "\\S", true, "stopped after an error", SUPPLY},
};

struct listener {
    struct model *model;
    struct pattern *patterns[COUNT_OF(signs)];
};

static bool has_failed(const struct process *process)
{
    return process->status.code || process->status.signal;
}

static const char *quote(const struct model *model, struct cursor bytes)
{
    return arena_escape(model->arena, bytes.data, MIN(bytes.left, QUOTED_BYTES));
}

/* As in "lsb_release -a || cat /etc/os-release": each use of the command has a fallback. */
static bool is_provided_for(const struct model *model, const char *command)
{
    size_t mentions = 0, provided = 0;

    for (struct cursor rest = cursor_first(model->evidence->entry, SEARCHED_BYTES); rest.left;) {
        struct cursor line = cursor_trim(cursor_take_line(&rest));
        const uint8_t *found = line.left ? memmem(line.data, line.left, command, strlen(command)) : NULL;

        if (!found || *line.data == '#')
            continue;
        mentions++;
        line = cursor_from(line, (size_t)(found - line.data));
        found = memchr(line.data, ';', line.left);
        provided += memmem(line.data, found ? (size_t)(found - line.data) : line.left, "||", 2) != NULL;
    }
    return mentions && provided == mentions && !has_failed(model_first_process(model)) &&
           !text_starts_with(command, "./") && !table_lists(&essential_commands_txt, path_name(command));
}

static void tell(struct model *model, const struct sign *sign, const struct process *process,
                 struct cursor line, struct cursor group)
{
    const char *subject = ending_subject(
                   model, text_is(process->cause, "fork") && process->parent->id ? process->parent : process),
               *name = quote(model, group);

    if (!*name)
        ending_add(model, sign->cause, process, sign->advice, "%s %s: \"%s\".", subject, sign->what,
                   quote(model, line));
    else if (!text_fits_any(sign->cause, "missing-command missing-file") || !is_provided_for(model, name))
        ending_add(model, sign->cause, process, sign->advice, "%s %s %s, which the guest lacks.", subject,
                   sign->what, name);

    struct early_end *last = list_at(model->cut_short, list_count(model->cut_short) - 1);

    if (last && *name && strstr(last->text, name))
        last->missing = name;
}

/* The line that says what went wrong is the first after the traceback that is not indented. */
static struct cursor skip_traceback(struct cursor line, struct cursor *rest)
{
    struct cursor next = line;

    while (cursor_starts_with(line, "Traceback (") && rest->left &&
           (next.data == line.data || cursor_starts_with(next, " ")))
        next = cursor_first(cursor_take_line(rest), LINE_BYTES);
    return next;
}

/* A sign that needs a failure counts only in the last line, and an exception only as the first cause. */
static void hear(const struct listener *listener, const struct process *process, struct cursor rest)
{
    size_t before = list_count(listener->model->cut_short);
    struct cursor error; /* Node's last line is only its version */

    pattern_is_in("(?m)^(\\w*Error\\b.*)", rest, &error);
    for (rest = cursor_trim(rest); rest.left;) {
        struct cursor first = cursor_first(cursor_take_line(&rest), LINE_BYTES),
                      line = skip_traceback(first, &rest), group;

        for (size_t i = 0; i < COUNT_OF(signs); i++) {
            if ((signs[i].needs_failure && (rest.left || !has_failed(process))) ||
                !(pattern_finds(listener->patterns[i], line, &group) ||
                  pattern_finds(listener->patterns[i], first, &group)))
                continue;
            if (strcmp(signs[i].cause, "exception") != 0 || list_count(listener->model->cut_short) == before)
                tell(listener->model, &signs[i], process,
                     cursor_starts_with(line, "Node.js") && error.left ? error : line, group);
            break;
        }
    }
}

/* What an interpreter said is in the run's standard error too, unless it went elsewhere. */
static void listen_to_all(struct model *model)
{
    struct listener listener = {.model = model};
    struct buffer said = {0};

    for (size_t i = 0; i < COUNT_OF(signs); i++)
        listener.patterns[i] = pattern_make(signs[i].line);
    FOR_EACH (const struct hindrance, complainer, model->hindrances.complainers.rows) {
        FOR_EACH (const char, piece, complainer->complaints)
            text_unescape(&said, piece);
        if (complainer->process->duty != DUTY_TRIAL)
            hear(&listener, complainer->process, buffer_cursor(&said));
        buffer_clear(&said);
    }
    if (!model->cut_short)
        hear(&listener, model_first_process(model), buffer_cursor(&model->output[1]));
    for (size_t i = 0; i < COUNT_OF(signs); i++)
        pattern_free(listener.patterns[i]);
    buffer_free(&said);
}

/* A shell that exits with 127 has said which command it lacks, and has been heard. System tools such as
 * useradd try helpers that need not be there. */
static void judge_status(struct model *model, const struct process *process)
{
    const struct hindrance *complainer =
        map_get(model->hindrances.complainers.by_key, arena_printf(model->arena, "%ld", process->id));
    const char *program = path_name(process->program.exe), *subject = ending_subject(model, process),
               *signal = process->status.signal;
    bool is_own_affair =
        text_is(process->cause, "fork") &&
        text_fits_any(process->program.exe,
                      "/usr/sbin/* /usr/bin/*passwd /usr/bin/chage /usr/bin/chfn /usr/bin/chsh");
    int64_t status = process->status.code;

    if (signal && text_fits_any(signal, "SIGSEGV SIGBUS SIGILL SIGFPE SIGABRT SIGSYS SIGTRAP"))
        ending_add(model, "crash", process, SUPPLY, "%s crashed with %s.", subject, signal);
    else if (status == CANNOT_RUN_STATUS && !process->program.is_interpreter && !is_own_affair)
        ending_add(model, "missing-command", process, INSTALL,
                   "%s ended with status 127, for want of a program or a library.", subject);
    else if (status && complainer && complainer->unheard)
        ending_add(model, "error", process, SUPPLY, "%s failed, after more messages than are kept.", subject);
    else if (status && complainer && text_fits(program, "perl*") &&
             pattern_is_in("\\b(?:die|croak)\\b", cursor_first(model->evidence->entry, SEARCHED_BYTES), NULL))
        ending_add(model, "exception", process, SUPPLY, "%s died of an uncaught exception.", subject);
    else if (status && process->id == 1 && text_is(program, "dpkg"))
        ending_add(model, "error", process, "See its standard error, and submit those scripts by themselves.",
                   "Its installation failed, so its scripts may not all have run.");
}

static bool is_in_last_line(struct cursor text, const char *word)
{
    text = cursor_trim(text);

    const uint8_t *start = text.left ? memrchr(text.data, '\n', text.left) : NULL;

    text = cursor_from(text, start ? (size_t)(start - text.data) : 0);
    return text.left && memmem(text.data, text.left, word, strlen(word));
}

/* A silent failure is deliberate, unless the script looked for something in vain, or has "set -e". */
static void judge_silent_failure(struct model *model, const struct process *first)
{
    const struct process *last = &no_process;
    const char *missing = list_text(model->missing_programs, 0);
    struct cursor script = cursor_first(model->evidence->entry, SEARCHED_BYTES);

    FOR_EACH (const struct process, process, model->tree.listed)
        last = process->parent == first ? process : last;

    const char *command = path_name(last->program.invoked);

    if (*missing)
        ending_add(model, "missing-command", first, INSTALL,
                   "It looked for the command %s, which the guest lacks, and failed.", missing);
    else if (last->status.code == first->status.code && !is_in_last_line(script, command) &&
             pattern_is_in("(?m)^(?:#!\\S+|\\s*set) +(?:-[a-z]*e|-o errexit)", script, NULL))
        ending_add(model, "error", last, SUPPLY, "It stopped at the first command that failed, %s.", command);
}

void ending_find_errors(struct model *model)
{
    listen_to_all(model);
    FOR_EACH (const struct process, process, model->tree.listed)
        if (!model->cut_short && process->duty != DUTY_TRIAL && process->duty != DUTY_DRIVER &&
            !path_is_windows(process->program.exe))
            judge_status(model, process);
    if (!model->cut_short && (!model->package.kind || *model->record.command) &&
        model_first_process(model)->status.code)
        judge_silent_failure(model, model_first_process(model));
}
