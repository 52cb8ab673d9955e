/* Tells the hooks which streams are code, and passes on what they record of interpreters, within limits. */
#pragma once

#include "introspection/agent/monitor.h"
#include "introspection/outbox.h"

/* Starts zeroed but for the first two. */
struct scripts {
    struct outbox *outbox;
    struct monitor *monitor;
    struct wire_event first; /* of the reads in `input`; bash reads a pipe one byte at a time */
    struct buffer input;
    size_t bytes, short_texts, long_texts, builtins;
    bool has_omitted;
};

/* Give it each event before the outbox gets it. Returns true for one that the outbox is not to get. */
bool scripts_collect(struct scripts *scripts, const struct wire_event *event, const char *parts);
void scripts_flush(struct scripts *scripts);
