/* Runs what the job has left for a boot or a login, without either. */
#pragma once

#include "introspection/agent/boot.h"
#include "introspection/agent/job.h"
#include "introspection/agent/monitor.h"
#include "introspection/agent/persistence/persistence.h"

struct triggers {
    unsigned wanted; /* WIRE_TRIGGER_BOOT and WIRE_TRIGGER_LOGIN */
    char user[33];   /* who logs in, unless the file is in a home folder */
    struct outbox *outbox;
    const struct monitor *monitor;
    struct boot_folders folders;
    const struct job *job;
};

/* Sets off each entry once. Returns whether anything was started. */
bool triggers_pull(const struct triggers *triggers, struct persistence *persistence);
/* Starts the scheduled tasks of Windows that are due, each once. Returns whether there was any. */
bool triggers_fire_tasks(const struct triggers *triggers, struct persistence *persistence, int64_t now);
