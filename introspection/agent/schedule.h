/* Cron: tells the host which jobs the image has of its own, and waits for one that the sample adds. */
#pragma once

#include "introspection/agent/outbox.h"

struct schedule {
    int64_t due; /* by when cron will have acted on the last change, by clock_steady */
};

void schedule_begin(struct schedule *schedule, struct outbox *outbox);
/* Give it every event. */
void schedule_notice(struct schedule *schedule, const struct wire_event *event, const char *parts);
bool schedule_is_due(const struct schedule *schedule);
