/* Follows a job from its start to its end, or to a reboot. */
#pragma once

#include "introspection/agent/agent.h"

event_taker watch_take_event;

/* Starts recording. The job's own start follows, unless the guest has just rebooted. */
void watch_begin(struct agent *agent, struct cursor user);
void watch_start_job(struct agent *agent, struct cursor user);
/* Does whatever is due. With `stop`, that is to end the watch. */
void watch_look(struct agent *agent, bool stop, bool has_closings, bool has_output);
/* When it must look again at the latest, as a time-out for poll. */
int watch_milliseconds_to_sleep(const struct agent *agent);
/* A live job is watched for this long from now. With `stays`, it is so even after it has ended. */
void watch_prolong(struct agent *agent, int64_t guest_time, bool stays);
/* Sends all that has happened so far. */
void watch_catch_up(struct agent *agent);
void watch_send_status(struct agent *agent, bool asking);
/* Puts the plan's limit on memory into force. */
void watch_limit_memory(struct agent *agent);
