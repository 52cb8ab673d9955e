#include "introspection/agent/persistence/persistence.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/clock.h"
#include "common/io.h"
#include "common/limits.h"
#include "common/text.h"
#include "common/windows.h"
#include "introspection/agent/persistence/task.h"

#define UNITS(folder) folder "/*.service " folder "/*.timer " folder "/*.socket " folder "/*.path "
#define AT_HOME(name) "/root/" name " /home/*/" name " "

static const char *const places[PERSIST_KINDS] = {
    [PERSIST_SYSTEM_TABLE] = "/etc/crontab /etc/cron.d/*",
    [PERSIST_USER_TABLE] = "/var/spool/cron/crontabs/* /etc/crontabs/*",
    [PERSIST_CRON_SCRIPT] = "/etc/cron.*ly/*",
    [PERSIST_AT_JOB] = "/var/spool/cron/atjobs/a*",
    [PERSIST_UNIT] = UNITS("/etc/systemd/system") UNITS("/usr/lib/systemd/system")
        UNITS("/run/systemd/system") UNITS("/usr/local/lib/systemd/system") "/run/systemd/transient/*.timer",
    [PERSIST_BOOT_SCRIPT] = "/etc/rc.local /etc/init.d/*",
    [PERSIST_LOGIN_SCRIPT] = "/etc/update-motd.d/*",
    [PERSIST_PROFILE] = AT_HOME(".bashrc") AT_HOME(".profile") AT_HOME(".bash_profile") AT_HOME(".bash_login")
        AT_HOME(".ssh/rc") "/etc/profile /etc/profile.d/*.sh /etc/bash.bashrc /etc/ssh/sshrc",
    [PERSIST_USER_UNIT] = AT_HOME(".config/systemd/user/*.service") "/etc/systemd/user/*.service",
    [PERSIST_AUTOSTART] = AT_HOME(".config/autostart/*.desktop") "/etc/xdg/autostart/*.desktop",
    [PERSIST_WINDOWS_SERVICE] = "",
    [PERSIST_TASK] = WINDOWS_DRIVE "/windows/system32/Tasks/*",
    [PERSIST_RUN_KEY] = "",
    [PERSIST_STARTUP_FILE] = WINDOWS_DRIVE "/*/Start*Menu/Programs/StartUp/*"};

void persistence_clear(struct persistence *persistence)
{
    while (persistence->count) {
        free(persistence->items[--persistence->count].path);
        free(persistence->items[persistence->count].command);
    }
    free(persistence->program);
    persistence->program = NULL;
    persistence->last_service = persistence->program_pid = 0;
}

/* A link that enables a unit is no unit of its own. */
static enum persistence_kind kind_of(const char *path)
{
    enum persistence_kind kind = 0;

    while (kind < PERSIST_KINDS && !text_fits_any(path, places[kind]))
        kind++;
    return strstr(path, ".wants/") || strstr(path, ".requires/") ? PERSIST_KINDS : kind;
}

/* Takes over the path and the command. */
static void keep(struct persistence *persistence, struct persistence_entry entry)
{
    struct persistence_entry *place = persistence->items;

    while (place < persistence->items + persistence->count && strcmp(place->path, entry.path) != 0)
        place++;
    if (entry.kind == PERSIST_KINDS || place == persistence->items + PERSISTENCE_MOST) {
        free(entry.command);
        free(entry.path);
    } else if (place == persistence->items + persistence->count) {
        persistence->items[persistence->count++] = entry;
    } else {
        free(place->command);
        place->command = entry.command;
        place->time = entry.time;
        place->triggered &= place->kind != PERSIST_TASK;
        free(entry.path);
    }
}

static void note(struct persistence *persistence, char *path, int64_t time)
{
    keep(persistence,
         (struct persistence_entry){text_starts_with(path, "/tmp/") ? PERSIST_KINDS : kind_of(path), path,
                                    time, false, NULL, 0});
}

/* A service whose Start is 2 is started at each boot. */
static void note_registry(struct persistence *persistence, const struct wire_event *event, const char *parts)
{
    struct strings texts = {0};

    for (size_t i = 0; i < WIRE_PARTS; parts += event->lengths[i++])
        strings_add(&texts, "%.*s", event->lengths[i], parts);

    const char *operation = texts.items[0], *key = texts.items[1], *name = texts.items[2],
               *value = texts.items[3];
    bool sets = strcmp(operation, "set") == 0;

    if (text_fits_any(key, WINDOWS_RUN_KEYS) && text_fits_any(operation, "set delete"))
        keep(persistence,
             (struct persistence_entry){PERSIST_RUN_KEY, xasprintf("%s\\%s", key, name), (int64_t)event->time,
                                        false, sets && *value ? xstrdup(value) : NULL, 0});
    else if (sets && text_fits(key, WINDOWS_SERVICE_KEYS) && text_fits(name, "Start"))
        keep(persistence,
             (struct persistence_entry){
                 PERSIST_WINDOWS_SERVICE, xstrdup(key), (int64_t)event->time, false,
                 strcmp(value, "2") == 0 ? xasprintf("sc start \"%s\"", strrchr(key, '\\') + 1) : NULL, 0});
    strings_free(&texts);
}

static void note_launch(struct persistence *persistence, const struct wire_event *event, const char *parts)
{
    char *program = xasprintf("%.*s", event->lengths[0], parts);

    if (!persistence->program && text_fits(program, WINDOWS_JOB_FOLDER_AS_SEEN "*")) {
        persistence->program = xasprintf(WINDOWS_JOB_FOLDER "/%s", path_name(program));
        persistence->program_pid = event->pid;
    }
    free(program);
}

/* A program that looks for the service manager in vain is a service. The image has one ready for it to be. */
static void note_call(struct persistence *persistence, const struct wire_event *event, const char *parts)
{
    char *call = xasprintf("%.*s", event->lengths[1] + event->lengths[2], parts + event->lengths[0]);

    if (text_fits(call, "StartServiceCtrlDispatcher*0x0") && event->pid == persistence->program_pid &&
        link(persistence->program, WINDOWS_SERVICE_FILE) == 0)
        keep(persistence,
             (struct persistence_entry){PERSIST_WINDOWS_SERVICE, xstrdup("HKLM"), (int64_t)event->time, false,
                                        xstrdup("sc start " WINDOWS_SERVICE), 0});
    free(call);
}

/* Init makes a control group for a service as it starts it. One that has run needs no trigger. */
static void note_start(struct persistence *persistence, char *group)
{
    for (size_t i = 0; text_starts_with(group, "/sys/fs/cgroup/") && i < persistence->count; i++)
        persistence->items[i].triggered |= strcmp(basename(persistence->items[i].path), basename(group)) == 0;
    free(group);
}

void persistence_notice(struct persistence *persistence, const struct wire_event *event, const char *parts)
{
    if (event->result != 0)
        return;
    if (event->kind == KIND_WRITE || event->kind == KIND_LINK || event->kind == KIND_SYMLINK)
        note(persistence, xasprintf("%.*s", event->lengths[0], parts), (int64_t)event->time);
    else if (event->kind == KIND_RENAME)
        note(persistence, xasprintf("%.*s", event->lengths[1], parts + event->lengths[0]),
             (int64_t)event->time);
    else if (event->kind == KIND_REGISTRY)
        note_registry(persistence, event, parts);
    else if (event->kind == KIND_LAUNCH)
        note_launch(persistence, event, parts);
    else if (event->kind == KIND_CALL)
        note_call(persistence, event, parts);
    else if (event->kind == KIND_MAKE && event->pid == 1)
        note_start(persistence, xasprintf("%.*s", event->lengths[0], parts));
    else if (event->kind == KIND_EXEC && event->ppid == 1 &&
             !memmem(parts, event->lengths[0], "/systemd/", 9))
        persistence->last_service = (int64_t)event->time;
}

unsigned persistence_read_task(struct persistence_entry *entry)
{
    int64_t ahead = clock_read(CLOCK_REALTIME) - clock_steady();
    struct buffer file = {0};

    persistence_read(AT_FDCWD, entry->path, &file);

    struct task task = task_parse(buffer_cursor(&file), (entry->time + ahead) / SECOND);

    free(entry->command);
    entry->command = task.command;
    entry->due =
        task.command && task.first && task.first < INT64_MAX / SECOND ? task.first * SECOND - ahead : 0;
    buffer_free(&file);
    return (task.at_boot ? WIRE_TRIGGER_BOOT : 0) | (task.at_login ? WIRE_TRIGGER_LOGIN : 0);
}

bool persistence_await_service(const struct persistence *persistence)
{
    for (size_t i = 0; i < persistence->count; i++)
        if ((persistence->items[i].kind <= PERSIST_UNIT || persistence->items[i].due) &&
            access(persistence->items[i].path, F_OK) == 0)
            return true;
    return false;
}

bool persistence_read(int folder, const char *path, struct buffer *text)
{
    struct stat status;
    struct error ignored;

    return fstatat(folder, path, &status, 0) == 0 && S_ISREG(status.st_mode) &&
           read_file(folder, path, LIMIT_DIFF_BYTES, text, &ignored) && text->length;
}

bool persistence_awaits_only_tasks(const struct persistence *persistence)
{
    bool awaits = false;

    for (size_t i = 0; i < persistence->count; i++) {
        if (persistence->items[i].kind == PERSIST_WINDOWS_SERVICE)
            return false;
        awaits |= persistence->items[i].due != 0;
    }
    return awaits;
}
