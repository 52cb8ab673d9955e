#include "introspection/agent/persistence/leavings.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/io.h"
#include "common/limits.h"
#include "common/text.h"
#include "common/windows.h"

#define UNITS(folder) folder "/*.service " folder "/*.timer " folder "/*.socket " folder "/*.path "
#define AT_HOME(name) "/root/" name " /home/*/" name " "

static const char *const places[LEFT_KINDS] = {
    [LEFT_SYSTEM_TABLE] = "/etc/crontab /etc/cron.d/*",
    [LEFT_USER_TABLE] = "/var/spool/cron/crontabs/* /etc/crontabs/*",
    [LEFT_CRON_SCRIPT] = "/etc/cron.*ly/*",
    [LEFT_AT_JOB] = "/var/spool/cron/atjobs/a*",
    [LEFT_UNIT] = UNITS("/etc/systemd/system") UNITS("/usr/lib/systemd/system") UNITS("/run/systemd/system")
        UNITS("/usr/local/lib/systemd/system") "/run/systemd/transient/*.timer",
    [LEFT_BOOT_SCRIPT] = "/etc/rc.local /etc/init.d/*",
    [LEFT_LOGIN_SCRIPT] = "/etc/update-motd.d/*",
    [LEFT_PROFILE] = AT_HOME(".bashrc") AT_HOME(".profile") AT_HOME(".bash_profile") AT_HOME(".bash_login")
        AT_HOME(".ssh/rc") "/etc/profile /etc/profile.d/*.sh /etc/bash.bashrc /etc/ssh/sshrc",
    [LEFT_USER_UNIT] = AT_HOME(".config/systemd/user/*.service") "/etc/systemd/user/*.service",
    [LEFT_AUTOSTART] = AT_HOME(".config/autostart/*.desktop") "/etc/xdg/autostart/*.desktop",
    [LEFT_WINDOWS_SERVICE] = "",
    [LEFT_RUN_KEY] = "",
    [LEFT_STARTUP_FILE] = WINDOWS_DRIVE "/*/Start*Menu/Programs/StartUp/*"};

void leavings_clear(struct leavings *leavings)
{
    while (leavings->count) {
        free(leavings->items[--leavings->count].path);
        free(leavings->items[leavings->count].command);
    }
    leavings->last_service = 0;
}

/* A link that enables a unit is no unit of its own. */
static enum leaving_kind kind_of(const char *path)
{
    enum leaving_kind kind = 0;

    while (kind < LEFT_KINDS && !text_fits_any(path, places[kind]))
        kind++;
    return strstr(path, ".wants/") || strstr(path, ".requires/") ? LEFT_KINDS : kind;
}

/* Takes over the path and the command. */
static void keep(struct leavings *leavings, struct leaving leaving)
{
    struct leaving *place = leavings->items;

    while (place < leavings->items + leavings->count && strcmp(place->path, leaving.path) != 0)
        place++;
    if (leaving.kind == LEFT_KINDS || place == leavings->items + LEAVINGS_MOST) {
        free(leaving.command);
        free(leaving.path);
    } else if (place == leavings->items + leavings->count) {
        leavings->items[leavings->count++] = leaving;
    } else {
        free(place->command);
        place->command = leaving.command;
        place->time = leaving.time;
        free(leaving.path);
    }
}

static void note(struct leavings *leavings, char *path, int64_t time)
{
    keep(leavings, (struct leaving){text_starts_with(path, "/tmp/") ? LEFT_KINDS : kind_of(path), path, time,
                                    false, NULL});
}

/* A service whose Start is 2 is started at each boot. */
static void note_registry(struct leavings *leavings, const struct wire_event *event, const char *parts)
{
    struct strings texts = {0};

    for (size_t i = 0; i < WIRE_PARTS; parts += event->lengths[i++])
        strings_add(&texts, "%.*s", event->lengths[i], parts);

    const char *operation = texts.items[0], *key = texts.items[1], *name = texts.items[2],
               *value = texts.items[3];
    bool sets = strcmp(operation, "set") == 0;

    if (text_fits_any(key, WINDOWS_RUN_KEYS) && text_fits_any(operation, "set delete"))
        keep(leavings, (struct leaving){LEFT_RUN_KEY, xasprintf("%s\\%s", key, name), (int64_t)event->time,
                                        false, sets && *value ? xstrdup(value) : NULL});
    else if (sets && text_fits(key, WINDOWS_SERVICE_KEYS) && text_fits(name, "Start"))
        keep(leavings,
             (struct leaving){LEFT_WINDOWS_SERVICE, xstrdup(key), (int64_t)event->time, false,
                              strcmp(value, "2") == 0 ? xasprintf("sc start \"%s\"", strrchr(key, '\\') + 1)
                                                      : NULL});
    strings_free(&texts);
}

/* Init makes a control group for a service as it starts it. One that has run needs no trigger. */
static void note_start(struct leavings *leavings, char *group)
{
    for (size_t i = 0; text_starts_with(group, "/sys/fs/cgroup/") && i < leavings->count; i++)
        leavings->items[i].triggered |= strcmp(basename(leavings->items[i].path), basename(group)) == 0;
    free(group);
}

void leavings_notice(struct leavings *leavings, const struct wire_event *event, const char *parts)
{
    if (event->result != 0)
        return;
    if (event->kind == KIND_WRITE || event->kind == KIND_LINK || event->kind == KIND_SYMLINK)
        note(leavings, xasprintf("%.*s", event->lengths[0], parts), (int64_t)event->time);
    else if (event->kind == KIND_RENAME)
        note(leavings, xasprintf("%.*s", event->lengths[1], parts + event->lengths[0]), (int64_t)event->time);
    else if (event->kind == KIND_REGISTRY)
        note_registry(leavings, event, parts);
    else if (event->kind == KIND_MAKE && event->pid == 1)
        note_start(leavings, xasprintf("%.*s", event->lengths[0], parts));
    else if (event->kind == KIND_EXEC && event->ppid == 1 &&
             !memmem(parts, event->lengths[0], "/systemd/", 9))
        leavings->last_service = (int64_t)event->time;
}

bool leavings_await_service(const struct leavings *leavings)
{
    for (size_t i = 0; i < leavings->count; i++)
        if (leavings->items[i].kind <= LEFT_UNIT && access(leavings->items[i].path, F_OK) == 0)
            return true;
    return false;
}

bool leavings_read(int folder, const char *path, struct buffer *text)
{
    struct stat status;
    struct error ignored;

    return fstatat(folder, path, &status, 0) == 0 && S_ISREG(status.st_mode) &&
           read_file(folder, path, LIMIT_DIFF_BYTES, text, &ignored) && text->length;
}
