#include "introspection/agent/triggers.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "common/text.h"
#include "common/windows_text.h"
#include "introspection/agent/persistence/cron.h"

#define MOST_COMMANDS 8 /* from one file */

struct pull {
    const struct triggers *triggers;
    const struct persistence_entry *entry;
    const char *user;
    unsigned started;
    enum wire_cause cause;
};

/* The agent's fork is the next instance. With `ours`, the program only asks a service, and is not the
 * sample's. With no user, the command is one Windows command line. */
static void start(struct pull *pull, const char *user, char *const *command, bool ours)
{
    volatile struct hooks_shared *shared = pull->triggers->monitor->shared;
    const char *path = pull->entry->path;

    if (pull->started++ >= MOST_COMMANDS)
        return;
    outbox_report(pull->triggers->outbox,
                  (struct wire_event){.kind = KIND_TRIGGER,
                                      .instance = shared->last_instance + 1,
                                      .numbers = {pull->cause, ours}},
                  path, strlen(path));
    shared->triggering = FORK_FOR_TRIGGER;
    user ? job_start_aside(user, command) : job_start_windows_aside(pull->triggers->job, *command);
    shared->triggering = FORK_FOR_SAMPLE;
}

static void start_shell(struct pull *pull, const char *user, const char *command)
{
    start(pull, user, (char *[]){"/bin/sh", "-c", (char *)command, NULL}, false);
}

static void take_cron_line(struct pull *pull, const char *text)
{
    struct cron_line line;

    if (!cron_parse(text, &line) || !line.at_boot)
        return;

    size_t length = pull->entry->kind == PERSIST_SYSTEM_TABLE ? strcspn(line.rest, " \t") : 0;
    char *user = length ? xasprintf("%.*s", (int)length, line.rest) : xstrdup(basename(pull->entry->path));

    start_shell(pull, user, line.rest + length + strspn(line.rest + length, " \t"));
    free(user);
}

/* A user's own systemd and a desktop would bring a crowd of programs, so only their command is run. */
static void take_command_line(struct pull *pull, const char *text)
{
    const char *command = strchr(text, '=');

    if (text_fits_any(text, "ExecStart=* ExecStartPre=* Exec=*"))
        start_shell(pull, pull->user, command + 1 + strspn(command + 1, " -+!"));
}

static void take_lines(struct pull *pull, void (*take)(struct pull *, const char *))
{
    struct buffer text = {0};
    struct strings lines = {0};

    persistence_read(AT_FDCWD, pull->entry->path, &text);
    strings_split(&lines, buffer_text(&text), "\n");
    for (size_t i = 0; i < lines.count; i++)
        take(pull, lines.items[i]);
    strings_free(&lines);
    buffer_free(&text);
}

/* What the image's own lines of a profile do is not the sample's, so only those that were added to it run. */
static void source_profile(struct pull *pull)
{
    const char *path = pull->entry->path;
    struct buffer now = {0}, before = {0};

    persistence_read(pull->triggers->folders.image, path + 1, &before);
    if (persistence_read(AT_FDCWD, path, &now) && strcmp(buffer_text(&now), buffer_text(&before)) != 0) {
        bool added = before.length && text_starts_with(buffer_text(&now), buffer_text(&before));

        start(pull, pull->user,
              (char *[]){"/bin/bash", "--norc", "-ic", added ? (char *)now.data + before.length : ". \"$0\"",
                         (char *)path, NULL},
              false);
    }
    buffer_free(&before);
    buffer_free(&now);
}

/* A service that has a timer is left to that. A unit that is running already is not started again. */
static void start_unit(struct pull *pull)
{
    const char *path = pull->entry->path;
    char *timer = xasprintf("%.*s.timer", (int)(strrchr(path, '.') - path), path);

    if (!strstr(path, "@.") && !text_starts_with(path, "/run/") &&
        (strcmp(timer, path) == 0 || access(timer, F_OK) < 0))
        start(pull, "root",
              (char *[]){"/usr/bin/systemctl", "start", "--no-block", "--", basename(path), NULL}, true);
    free(timer);
}

static void open_startup_file(struct pull *pull)
{
    char *path = windows_path_of(pull->entry->path), *command = xasprintf("\"%s\"", path);

    if (!text_fits(command, "*\\desktop.ini\""))
        start(pull, NULL, &command, false);
    free(command);
    free(path);
}

static void pull_one(struct pull *pull)
{
    char *path = pull->entry->path;

    switch (pull->entry->kind) {
    case PERSIST_SYSTEM_TABLE:
    case PERSIST_USER_TABLE:
        take_lines(pull, take_cron_line);
        break;
    case PERSIST_UNIT:
        start_unit(pull);
        break;
    case PERSIST_BOOT_SCRIPT:
    case PERSIST_LOGIN_SCRIPT:
        if (access(path, X_OK) == 0)
            start(pull, "root",
                  (char *[]){path, pull->entry->kind == PERSIST_BOOT_SCRIPT ? "start" : NULL, NULL}, false);
        break;
    case PERSIST_PROFILE:
        source_profile(pull);
        break;
    case PERSIST_USER_UNIT:
    case PERSIST_AUTOSTART:
        take_lines(pull, take_command_line);
        break;
    case PERSIST_WINDOWS_SERVICE:
    case PERSIST_TASK:
    case PERSIST_RUN_KEY:
        start(pull, NULL, &pull->entry->command, pull->entry->kind == PERSIST_WINDOWS_SERVICE);
        break;
    case PERSIST_STARTUP_FILE:
        open_startup_file(pull);
        break;
    default:
        break;
    }
}

bool triggers_pull(const struct triggers *triggers, struct persistence *persistence)
{
    unsigned started = 0;

    for (struct persistence_entry *item = persistence->items; item < persistence->items + persistence->count;
         item++) {
        unsigned needed = item->kind == PERSIST_TASK && !item->triggered ? persistence_read_task(item)
                          : item->kind >= PERSIST_LOGIN_SCRIPT           ? WIRE_TRIGGER_LOGIN
                                                                         : WIRE_TRIGGER_BOOT;
        bool wanted = !item->triggered && (triggers->wanted & needed) &&
                      (item->command ||
                       (item->kind != PERSIST_TASK && *item->path == '/' && access(item->path, F_OK) == 0));

        item->triggered = true;
        if (!wanted)
            continue;

        const char *path = item->path;
        char *user =
            text_starts_with(path, "/home/")
                ? xasprintf("%.*s", (int)strcspn(path + strlen("/home/"), "/"), path + strlen("/home/"))
                : xstrdup(text_starts_with(path, "/root/") ? "root" : triggers->user);
        struct pull pull = {triggers, item, user, 0,
                            needed & WIRE_TRIGGER_LOGIN ? WIRE_CAUSE_LOGIN : WIRE_CAUSE_BOOT};

        pull_one(&pull);
        started += pull.started;
        free(user);
    }
    return started > 0;
}

bool triggers_fire_tasks(const struct triggers *triggers, struct persistence *persistence, int64_t now)
{
    bool fired = false;

    for (struct persistence_entry *item = persistence->items; item < persistence->items + persistence->count;
         item++) {
        if (!item->due || item->due > now)
            continue;
        item->due = 0;
        if (item->command && access(item->path, F_OK) == 0) {
            pull_one(&(struct pull){triggers, item, triggers->user, 0, WIRE_CAUSE_TASK});
            fired = true;
        }
    }
    return fired;
}
