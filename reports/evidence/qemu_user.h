/* Translates the events of qemu-user into those of the program for another processor that it runs. */
#pragma once

#include "reports/evidence/event.h"

/* Starts zeroed but for the arena. */
struct qemu_user {
    struct arena *arena;
    GHashTable *instances;
    const char *opened; /* the last file that was opened to be run, and by which instance */
    int64_t opener;
};

/* Takes every event in order, and may change it. Returns false for one that is the emulator's own. */
bool qemu_user_translate(struct qemu_user *qemu, struct event *event);
