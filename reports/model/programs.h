/* What a row of `processes`, or an exec event, says about the code that runs. Texts stay escaped. */
#pragma once

#include "common/stored/json.h"

/* These three return new strings. */
char *programs_command_line(json_object *process);
/* The path that was given to exec, made absolute. */
char *programs_invoked(json_object *process);
/* The file whose code it runs: a script, also if it was named to its interpreter, or else the program. */
char *programs_file(json_object *process);

/* "socket", "pipe" or "". */
const char *programs_input(json_object *process);
/* Whether it is a shell or another interpreter that takes its program from a pipe. */
bool programs_is_piped_code(json_object *process);
bool programs_is_interpreter(json_object *process);

/* For a row of `dropped`: the first URL that it was downloaded from, or NULL. */
const char *programs_download_of(json_object *file);

/* Whether the path is in a folder where samples are put. The image has nothing there. */
bool programs_is_submitted(const char *path);
