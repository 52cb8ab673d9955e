/* All that the agent knows. main.c boots the guest, serve.c obeys the host, and watch.c follows a job. */
#pragma once

#include "introspection/agent/boot.h"
#include "introspection/agent/deadline.h"
#include "introspection/agent/desktop.h"
#include "introspection/agent/drops.h"
#include "introspection/agent/dumps.h"
#include "introspection/agent/gate.h"
#include "introspection/agent/init.h"
#include "introspection/agent/job.h"
#include "introspection/agent/machine/carry.h"
#include "introspection/agent/machine/view.h"
#include "introspection/agent/scripts.h"
#include "introspection/agent/sessions.h"
#include "introspection/agent/wine/wine.h"

struct agent {
    struct outbox outbox;
    struct monitor monitor;
    struct job job;
    struct boot_folders folders;
    struct drops drops;
    struct dumps dumps;
    struct scripts scripts;
    struct gate gate;
    struct deadline deadline;
    struct traits traits;
    struct wine wine;
    struct desktop desktop;
    struct wire_sync plan;
    struct buffer inbox;
    int random, statistics;
    uint32_t driver; /* the pid of the package driver, if that runs the job */
    size_t notices;
    bool watching, ended_idle;
    bool is_opening;       /* the job is the desktop's, and lasts as long as its driver is at work */
    unsigned quiet_checks; /* in a row, since the job's last process ended */
    int64_t next_check;

    struct view view;
    uint32_t memory_mib; /* the limit that is in force */
    struct memento memento;
    bool has_rebooted, is_arranged;
    bool awaits_reboot, must_reboot; /* init has been asked; the kernel has agreed */
    bool is_interrupted;             /* the job was running when somebody else may have asked for one */

    struct sessions sessions;
    enum wire_halt halt;
    bool is_settled;
    bool stays;         /* until the deadline, even if the job has ended */
    char *waiting_user; /* of a job that is paused at its start */
};
