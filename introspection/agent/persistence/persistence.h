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
    PERSIST_TASK, /* of Windows; it is acted on at a time, a boot or a login */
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
        int64_t due;   /* when a task is to fire, by clock_steady; or 0 */
    } items[PERSISTENCE_MOST];
    size_t count;
    char *program; /* the path of the first Windows program in the job's folder, or NULL */
    uint32_t program_pid;
    int64_t last_service; /* when init last started a program */
};

void persistence_clear(struct persistence *persistence);
/* Give it every event. */
void persistence_notice(struct persistence *persistence, const struct wire_event *event, const char *parts);
/* Call it for a task whose file has been closed. Sets its command and when it is due, and returns its
 * triggers. */
unsigned persistence_read_task(struct persistence_entry *entry);
/* Whether a service may yet act on one that is still there. */
bool persistence_await_service(const struct persistence *persistence);
/* Reads a regular file of a sensible size. */
bool persistence_read(int folder, const char *path, struct buffer *text);
/* Whether a Windows task is yet to fire, and no Windows service may be at work meanwhile. */
bool persistence_awaits_only_tasks(const struct persistence *persistence);
