/* Shows the API's tasks on a terminal. */
#pragma once

#include "common/stored/json.h"
#include "detonator/cli/commands.h"

/* What it waits for, what it is doing, or how it ended. */
const char *task_table_note(json_object *task);
/* With --json, as the API has them. */
void task_table_print(const struct invocation *invocation, json_object *tasks);
void task_table_print_history(json_object *history);
