#include "reports/model/programs.h"

#include <string.h>

#include "common/interpreter.h"
#include "reports/tables/tables.h"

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
    const char *operand =
        program.is_interpreter ? interpreter_operand(exec->exe, list_items(exec->argv)) : NULL;

    program.command = exec->command_line ?: arena_take(arena, g_strjoinv(" ", list_items(exec->argv)));
    program.file = exec->hosted_file     ? exec->hosted_file
                   : program.script      ? arena_path(arena, exec->cwd, exec->invoked)
                   : operand && *operand ? arena_path(arena, exec->cwd, operand)
                                         : exec->exe;
    program.runs_piped_code = program.input_pipe && operand && !*operand;
    return program;
}
