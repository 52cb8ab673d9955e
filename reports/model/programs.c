#include "reports/model/programs.h"

#include <string.h>

#include "reports/tables/tables.h"

/* The script's name; "" if the program is on standard input; NULL if it is an argument or a module. */
static const char *operand_of(const struct program *program)
{
    bool is_shell = text_ends_with(program->exe, "sh");

    for (size_t i = 1; i < list_count(program->argv); i++) {
        const char *word = list_text(program->argv, i);

        if (*word != '-')
            return word;
        if (!word[1] || (is_shell && word[1] != '-' && strchr(word, 's')))
            return "";
        if (word[1] != '-' && strchr(is_shell ? "c" : "cemrE", word[strlen(word) - 1]))
            return NULL;
    }
    return "";
}

struct program program_of_exec(struct arena *arena, const struct event *exec)
{
    struct program program = {.exe = exec->exe,
                              .invoked = exec->invoked,
                              .cwd = exec->cwd,
                              .argv = exec->argv,
                              .script = exec->flags & FLAG_SCRIPT,
                              .memfd = exec->flags & FLAG_MEMFD,
                              .deleted = exec->flags & FLAG_DELETED,
                              .input_socket = exec->flags & FLAG_INPUT_SOCKET,
                              .input_pipe = exec->flags & FLAG_INPUT_PIPE,
                              .command_line = exec->command_line,
                              .emulator = exec->emulator,
                              .is_interpreter = table_lists(&interpreters_txt, basename(exec->exe))};
    const char *operand = program.is_interpreter ? operand_of(&program) : NULL;

    program.command = exec->command_line ?: arena_take(arena, g_strjoinv(" ", list_items(exec->argv)));
    program.file = exec->hosted_file     ? exec->hosted_file
                   : program.script      ? arena_path(arena, exec->cwd, exec->invoked)
                   : operand && *operand ? arena_path(arena, exec->cwd, operand)
                                         : exec->exe;
    program.runs_piped_code = program.input_pipe && operand && !*operand;
    return program;
}
