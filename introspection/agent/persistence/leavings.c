#include "introspection/agent/persistence/leavings.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/io.h"
#include "common/limits.h"
#include "common/text.h"

#define UNITS(folder) folder "/*.service " folder "/*.timer " folder "/*.socket " folder "/*.path "
#define AT_HOME(name) "/root/" name " /home/*/" name " "

static const char *const places[LEFT_KINDS] = {
    [LEFT_SYSTEM_TABLE] = "/etc/crontab /etc/cron.d/*",
    [LEFT_USER_TABLE] = "/var/spool/cron/crontabs/*",
    [LEFT_CRON_SCRIPT] = "/etc/cron.*ly/*",
    [LEFT_AT_JOB] = "/var/spool/cron/atjobs/a*",
    [LEFT_UNIT] = UNITS("/etc/systemd/system") UNITS("/usr/lib/systemd/system") UNITS("/run/systemd/system")
        UNITS("/usr/local/lib/systemd/system") "/run/systemd/transient/*.timer",
    [LEFT_BOOT_SCRIPT] = "/etc/rc.local /etc/init.d/*",
    [LEFT_LOGIN_SCRIPT] = "/etc/update-motd.d/*",
    [LEFT_PROFILE] = AT_HOME(".bashrc") AT_HOME(".profile") AT_HOME(".bash_profile") AT_HOME(".bash_login")
        AT_HOME(".ssh/rc") "/etc/profile /etc/profile.d/*.sh /etc/bash.bashrc /etc/ssh/sshrc",
    [LEFT_USER_UNIT] = AT_HOME(".config/systemd/user/*.service") "/etc/systemd/user/*.service",
    [LEFT_AUTOSTART] = AT_HOME(".config/autostart/*.desktop") "/etc/xdg/autostart/*.desktop"};

void leavings_clear(struct leavings *leavings)
{
    while (leavings->count)
        free(leavings->items[--leavings->count].path);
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

/* Takes over the path. */
static void note(struct leavings *leavings, char *path, int64_t time)
{
    enum leaving_kind kind = text_starts_with(path, "/tmp/") ? LEFT_KINDS : kind_of(path);
    size_t at = 0;

    while (at < leavings->count && strcmp(leavings->items[at].path, path) != 0)
        at++;
    if (kind == LEFT_KINDS || at == LEAVINGS_MOST) {
        free(path);
    } else if (at == leavings->count) {
        leavings->items[leavings->count++] = (struct leaving){kind, path, time, false};
    } else {
        leavings->items[at].time = time;
        free(path);
    }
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
