/* The files that a job leaves where a schedule, a boot or a login would run them. */
#pragma once

#include "common/memory.h"
#include "introspection/outbox.h"

#define PERSISTENCE_MOST 64

enum persistence_kind {
    PERSIST_SYSTEM_TABLE, /* this and the next four are acted on by a service, which is worth waiting for */
    PERSIST_USER_TABLE,
    PERSIST_CRON_SCRIPT,
    PERSIST_AT_JOB,
    PERSIST_UNIT,
    PERSIST_BOOT_SCRIPT,
    PERSIST_WINDOWS_SERVICE,
    PERSIST_LOGIN_SCRIPT,
    PERSIST_PROFILE,
    PERSIST_USER_UNIT,
    PERSIST_AUTOSTART,
    PERSIST_RUN_KEY,
    PERSIST_STARTUP_FILE,
    PERSIST_KINDS
};

struct persistence {
    struct persistence_entry {
        enum persistence_kind kind;
        char *path;
        int64_t time; /* of its last change, by clock_steady */
        bool triggered;
        char *command; /* for one in the registry, whose path is its key and its name; NULL once deleted */
    } items[PERSISTENCE_MOST];
    size_t count;
    int64_t last_service; /* when init last started a program */
};

void persistence_clear(struct persistence *persistence);
/* Give it every event. */
void persistence_notice(struct persistence *persistence, const struct wire_event *event, const char *parts);
/* Whether a service may yet act on one that is still there. */
bool persistence_await_service(const struct persistence *persistence);
/* Reads a regular file of a sensible size. */
bool persistence_read(int folder, const char *path, struct buffer *text);
