/* Scripts and programs that died of an error, or lost a step to one. */
#include <string.h>

#include "common/limits.h"
#include "common/parsing/pattern.h"
#include "common/text.h"
#include "reports/ending/inside.h"
#include "reports/model/programs.h"

#define LINE_BYTES 1000
#define QUOTED_BYTES 200
#define SEARCHED_BYTES (4 * MIB)
#define CANNOT_RUN_STATUS 127

#define INSTALL "Re-run with an --image whose recipe installs that."
#define BRING "Re-run with that file in --with, or with an --image whose recipe installs it."
#define MEND "It may be meant for another interpreter or version; re-run with its #! line changed."
#define SUPPLY "Re-run with the arguments, --env or --with that it expects."

/* A shell starts its own messages with the script's name, and mostly the line's number. */
#define SHELL "^(?:\\S[^:]{0,300}: (?:(?:-c|eval): )?(?:line )?\\d+|\\S*sh): (?:(?:exec|eval|source|\\.): )?"

/* What these would have run or fetched is the whole point, so no fallback makes up for them. */
#define CARRIERS                                                                                             \
    "python* perl php* ruby* node* java lua* pwsh powershell* osascript *sh gcc cc g++ clang go make "       \
    "busybox curl wget *ftp* socat ncat git pip* npm npx gem docker screen tmux xxd"

/* The first row that fits a line decides. A group is the name of what is missing. */
static const struct sign {
    const char *cause, *line;
    bool needs_failure; /* a process may say this and go on */
    const char *what, *advice;
} signs[] = {
    {"missing-module",
     "^(?:\\w*Error|\\S*python[\\d.]*): No module named '?([\\w.]++)(?!;)|^Can't locate (\\S+) in @INC|"
     "Error: Cannot find module '([^']+)'|cannot load such file -- (\\S+)",
     false, "needs the module", INSTALL},
    {"missing-library", "error while loading shared libraries: ([^:]+):", false, "needs the library",
     INSTALL},
    {"missing-command",
     SHELL "([^:]+): (?:command )?not found$|^(?:sudo|env|/usr/bin/env|xargs): \\W*([\\w./+-]+)\\W*: "
           "(?:command not found|No such file)|^(?:nohup|timeout): failed to run command \\W*([\\w./+-]+)",
     false, "needs the command", INSTALL},
    {"missing-command", "^Can't recognize '([^']+)' as an internal or external command", false,
     "needs the command", INSTALL},
    {"missing-file", SHELL "cannot open (.+): No such file$", true, "needs the file", BRING},
    {"missing-file", SHELL "((?:/tmp/|[^/:])[^:]*): No such file or directory$", false, "needs the file",
     BRING},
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
    {"exception", " at \\S+ line \\d+(?:, <\\w*> \\w+ \\d+)?\\.$", true, "died of an uncaught exception",
     SUPPLY},
    {"error", SHELL "\\S", true, "stopped after an error", SUPPLY},
};

struct listener {
    const struct ending *ending;
    struct pattern *patterns[COUNT_OF(signs)];
};

static bool has_failed(json_object *process)
{
    return json_int(process, "exit") || json_member(process, "signal");
}

static char *quote(struct cursor bytes)
{
    struct buffer text = {0};

    text_escape(&text, bytes.data, cursor_first(bytes, QUOTED_BYTES).left);
    return buffer_release(&text);
}

/* As in "lsb_release -a || cat /etc/os-release": each line that names the command says what to do without it.
 */
static bool is_provided_for(const struct ending *ending, const char *command)
{
    size_t mentions = 0, provided = 0;

    for (struct cursor rest = cursor_first(ending->evidence->entry, SEARCHED_BYTES); rest.left;) {
        struct cursor line = cursor_trim(cursor_take_line(&rest));
        const uint8_t *found = line.left ? memmem(line.data, line.left, command, strlen(command)) : NULL;

        if (!found || *line.data == '#')
            continue;
        mentions++;
        line = cursor_from(line, (size_t)(found - line.data));
        found = memchr(line.data, ';', line.left);
        provided += memmem(line.data, found ? (size_t)(found - line.data) : line.left, "||", 2) != NULL;
    }
    return mentions && provided == mentions && !has_failed(ending_process(ending, 1)) &&
           !text_starts_with(command, "./") && !text_fits_any(path_name(command), CARRIERS);
}

static void tell(const struct ending *ending, const struct sign *sign, json_object *process,
                 struct cursor line, struct cursor group)
{
    json_object *parent = ending_process(ending, json_int(process, "parent"));
    char *subject = ending_subject(json_text_is(process, "cause", "fork") && parent ? parent : process);
    char *name = quote(group), *said = quote(line);

    if (!*name)
        ending_add(ending, sign->cause, process, xasprintf("%s %s: \"%s\".", subject, sign->what, said),
                   sign->advice);
    else if (!text_fits_any(sign->cause, "missing-command missing-file") || !is_provided_for(ending, name))
        ending_add(ending, sign->cause, process,
                   xasprintf("%s %s %s, which the guest lacks.", subject, sign->what, name), sign->advice);
    free(said);
    free(name);
    free(subject);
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

/* A sign that needs a failure counts only in the last line, and an exception only if no cause came before it.
 */
static void hear(const struct listener *listener, json_object *process, struct cursor rest)
{
    size_t before = json_count(listener->ending->causes);

    for (rest = cursor_trim(rest); rest.left;) {
        struct cursor first = cursor_first(cursor_take_line(&rest), LINE_BYTES),
                      line = skip_traceback(first, &rest), group;

        for (size_t i = 0; i < COUNT_OF(signs); i++) {
            if ((signs[i].needs_failure && (rest.left || !has_failed(process))) ||
                !(pattern_finds(listener->patterns[i], line, &group) ||
                  pattern_finds(listener->patterns[i], first, &group)))
                continue;
            if (strcmp(signs[i].cause, "exception") != 0 || json_count(listener->ending->causes) == before)
                tell(listener->ending, &signs[i], process, line, group);
            break;
        }
    }
}

/* What an interpreter said is in the run's standard error too, unless it went elsewhere. */
static void listen_to_all(const struct ending *ending)
{
    const struct behaviour *behaviour = ending->behaviour;
    struct listener listener = {.ending = ending};
    struct buffer said = {0};

    for (size_t i = 0; i < COUNT_OF(signs); i++)
        listener.patterns[i] = pattern_make(signs[i].line);
    json_object_object_foreach (behaviour->hindrances.complaints, id, pieces) {
        for (size_t i = 0; i < json_count(pieces); i++)
            text_unescape(&said, json_as_text(json_at(pieces, i)));
        hear(&listener, ending_process(ending, strtol(id, NULL, 10)), buffer_cursor(&said));
        buffer_clear(&said);
    }
    if (!json_count(ending->causes))
        hear(&listener, ending_process(ending, 1), buffer_cursor(&behaviour->output[1]));
    for (size_t i = 0; i < COUNT_OF(signs); i++)
        pattern_free(listener.patterns[i]);
    buffer_free(&said);
}

/* A shell that exits with 127 has said which command it lacks, and has been heard. System tools such as
 * useradd try helpers that need not be there. */
static void judge_status(const struct ending *ending, json_object *process)
{
    const char *id = json_compact(json_member(process, "id")),
               *program = path_name(json_text(process, "exe"));
    const struct hindrances *hindrances = &ending->behaviour->hindrances;
    int64_t status = json_int(process, "exit");
    bool is_own_affair =
        json_text_is(process, "cause", "fork") && text_fits(json_text(process, "exe"), "/usr/sbin/*");
    char *subject = ending_subject(process);

    if (text_fits_any(json_text(process, "signal"), "SIGSEGV SIGBUS SIGILL SIGFPE SIGABRT SIGSYS SIGTRAP"))
        ending_add(ending, "crash", process,
                   xasprintf("%s crashed with %s.", subject, json_text(process, "signal")), SUPPLY);
    else if (status == CANNOT_RUN_STATUS && !programs_is_interpreter(process) && !is_own_affair)
        ending_add(ending, "missing-command", process,
                   xasprintf("%s ended with status 127, for want of a program or a library.", subject),
                   INSTALL);
    else if (status && json_flag(hindrances->unheard, id))
        ending_add(ending, "error", process,
                   xasprintf("%s failed, after more messages than are kept.", subject), SUPPLY);
    else if (status && text_fits(program, "perl*") && json_member(hindrances->complaints, id) &&
             pattern_is_in("\\b(?:die|croak)\\b", cursor_first(ending->evidence->entry, SEARCHED_BYTES),
                           NULL))
        ending_add(ending, "exception", process, xasprintf("%s died of an uncaught exception.", subject),
                   SUPPLY);
    else if (status && json_int(process, "id") == 1 && strcmp(program, "dpkg") == 0)
        ending_add(ending, "error", process,
                   xstrdup("Its installation failed, so its scripts may not all have run."),
                   "See its standard error, and submit those scripts by themselves.");
    free(subject);
}

static bool is_in_last_line(struct cursor text, const char *word)
{
    text = cursor_trim(text);

    const uint8_t *start = text.left ? memrchr(text.data, '\n', text.left) : NULL;

    text = cursor_from(text, start ? (size_t)(start - text.data) : 0);
    return text.left && memmem(text.data, text.left, word, strlen(word));
}

/* A failure that says nothing is deliberate, unless the script looked for something in vain, or has "set -e".
 */
static void judge_silent_failure(const struct ending *ending)
{
    json_object *processes = ending->behaviour->processes, *first = json_at(processes, 0), *last = NULL;
    const char *missing = json_as_text(json_at(ending->behaviour->missing_programs, 0));
    struct cursor script = cursor_first(ending->evidence->entry, SEARCHED_BYTES);

    for (size_t i = 1; i < json_count(processes); i++)
        last = json_int(json_at(processes, i), "parent") == 1 ? json_at(processes, i) : last;

    const char *command = path_name(json_text(last, "invoked"));

    if (*missing)
        ending_add(ending, "missing-command", first,
                   xasprintf("It looked for the command %s, which the guest lacks, and failed.", missing),
                   INSTALL);
    else if (json_int(last, "exit") == json_int(first, "exit") && !is_in_last_line(script, command) &&
             pattern_is_in("(?m)^(?:#!\\S+|\\s*set) +(?:-[a-z]*e|-o errexit)", script, NULL))
        ending_add(ending, "error", last,
                   xasprintf("It stopped at the first command that failed, %s.", command), SUPPLY);
}

void ending_find_errors(const struct ending *ending)
{
    json_object *processes = ending->behaviour->processes;

    listen_to_all(ending);
    for (size_t i = 0; !json_count(ending->causes) && i < json_count(processes); i++)
        if (!path_is_windows(json_text(json_at(processes, i), "exe")))
            judge_status(ending, json_at(processes, i));
    if (!json_count(ending->causes) && json_int(json_at(processes, 0), "exit"))
        judge_silent_failure(ending);
}
