/* The files that a job leaves where a schedule, a boot or a login would run them. */
#pragma once

#include "common/memory.h"
#include "introspection/agent/outbox.h"

#define LEAVINGS_MOST 64

enum leaving_kind {
    LEFT_SYSTEM_TABLE, /* this and the next four are acted on by a service, which is worth waiting for */
    LEFT_USER_TABLE,
    LEFT_CRON_SCRIPT,
    LEFT_AT_JOB,
    LEFT_UNIT,
    LEFT_BOOT_SCRIPT,
    LEFT_WINDOWS_SERVICE,
    LEFT_LOGIN_SCRIPT,
    LEFT_PROFILE,
    LEFT_USER_UNIT,
    LEFT_AUTOSTART,
    LEFT_RUN_KEY,
    LEFT_STARTUP_FILE,
    LEFT_KINDS
};

struct leavings {
    struct leaving {
        enum leaving_kind kind;
        char *path;
        int64_t time; /* of its last change, by clock_steady */
        bool triggered;
        char *command; /* for one in the registry, whose path is its key and its name; NULL once deleted */
    } items[LEAVINGS_MOST];
    size_t count;
    int64_t last_service; /* when init last started a program */
};

void leavings_clear(struct leavings *leavings);
/* Give it every event. */
void leavings_notice(struct leavings *leavings, const struct wire_event *event, const char *parts);
/* Whether a service may yet act on one that is still there. */
bool leavings_await_service(const struct leavings *leavings);
/* Reads a regular file of a sensible size. */
bool leavings_read(int folder, const char *path, struct buffer *text);
