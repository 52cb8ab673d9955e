/* The commands that start with `detonator guest`. */
#pragma once

#include "detonator/cli/commands.h"
#include "detonator/live/control.h"

#define GUEST_INHERITED "net responses replay timeout guest-time real-time trigger interact lifetime"

command command_guest_start, command_guest_fork, command_guest_restore, command_guest_import;
command command_guest_exec, command_guest_shell, command_guest_put, command_guest_get;
command command_guest_list, command_guest_pause, command_guest_resume, command_guest_wait, command_guest_stop,
    command_guest_checkpoint, command_guest_export, command_guest_report, command_guest_end;

/* Opens the guest that the first operand names. Call place_close in any case. */
bool guest_open_named(const struct invocation *invocation, struct place *place, struct error *error);
/* The folder of the checkpoint that the second names, as a new string; or NULL. */
char *guest_find_checkpoint(const struct invocation *invocation, const struct place *place,
                            struct error *error);
/* Has the supervisor write into a folder, by a request "checkpoint" or "evidence". `name` may be NULL. */
bool guest_ask_to_write(const struct place *place, const char *op, const char *folder, const char *name,
                        struct error *error);
/* A guest that has stopped already is a success. */
bool guest_stop_if_running(const struct place *place, struct error *error);
