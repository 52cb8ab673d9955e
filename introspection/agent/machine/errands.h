/* What a session's process does, by its wire_session_kind. Each returns its exit status, if it returns. */
#pragma once

int errand_run(char **arguments);
int errand_run_on_terminal(char **arguments);
int errand_put(char **arguments);
int errand_get(char **arguments);
int errand_touch(char **arguments);
