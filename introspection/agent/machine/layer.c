#include "introspection/agent/machine/layer.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>

#include "common/clock.h"
#include "common/guest.h"
#include "common/io.h"
#include "common/limits.h"
#include "common/text.h"

#define HOUR 3600
#define GROUP_ADM 4

struct layer {
    int image, own;
    const struct wire_machine *machine;
    const char *name;
};

/* A folder of the layer stands for the image's, so it is made only where that has one, and made alike. */
static bool make_way(const struct layer *layer, const char *path)
{
    struct stat status;
    bool ok = true;

    for (const char *slash = strchr(path, '/'); ok && slash; slash = strchr(slash + 1, '/')) {
        char *folder = xasprintf("%.*s", (int)(slash - path), path);

        ok = fstatat(layer->image, folder, &status, AT_SYMLINK_NOFOLLOW) == 0 && S_ISDIR(status.st_mode);
        if (ok && mkdirat(layer->own, folder, 0) == 0)
            ok = fchownat(layer->own, folder, status.st_uid, status.st_gid, 0) == 0 &&
                 fchmodat(layer->own, folder, status.st_mode & ALLPERMS, 0) == 0;
        free(folder);
    }
    return ok;
}

static bool has(const struct layer *layer, const char *path)
{
    return faccessat(layer->image, path, F_OK, AT_SYMLINK_NOFOLLOW) == 0;
}

/* Frees the text. */
static void add_file(const struct layer *layer, const char *path, struct buffer *text, bool is_log)
{
    int fd = make_way(layer, path)
                 ? openat(layer->own, path, O_WRONLY | O_CREAT | O_CLOEXEC, is_log ? 0640 : 0644)
                 : -1;
    struct timespec date = {layer->machine->date / SECOND - (is_log ? 0 : layer->machine->age), 0};

    write_all(fd, text->data, text->length);
    (void)!fchown(fd, 0, is_log ? GROUP_ADM : 0);
    futimens(fd, (struct timespec[]){date, date});
    close_fd(&fd);
    buffer_free(text);
}

static void add_link(const struct layer *layer, const char *path, const char *target)
{
    if (make_way(layer, path))
        (void)!symlinkat(target, layer->own, path);
}

static void rename_in(const struct layer *layer, const char *path)
{
    struct buffer old = {0}, text = {0};
    const char *found = read_file(layer->image, path, MIB, &old, &(struct error){0})
                            ? strstr(buffer_text(&old), GUEST_STOCK_NAME "\n")
                            : NULL;

    if (found) {
        buffer_printf(&text, "%.*s%s%s", (int)(found - buffer_text(&old)), buffer_text(&old), layer->name,
                      found + strlen(GUEST_STOCK_NAME));
        add_file(layer, path, &text, false);
    }
    buffer_free(&old);
}

static void add_place(const struct layer *layer)
{
    const struct wire_machine *machine = layer->machine;
    char *zone = xasprintf("/usr/share/zoneinfo/%s", machine->zone);
    char *locale = xasprintf("usr/lib/locale/%.*s.utf8", (int)strcspn(machine->locale, "."), machine->locale);
    struct buffer setting = {0};

    if (*machine->zone && has(layer, zone + 1))
        add_link(layer, "etc/localtime", zone);
    if (*machine->locale && !has(layer, locale)) {
        add_link(layer, locale, "C.utf8");
        buffer_printf(&setting, "LANG=%s\n", machine->locale);
        add_file(layer, "etc/locale.conf", &setting, false);
    }
    free(locale);
    free(zone);
}

static void start_line(struct buffer *log, const struct layer *layer, time_t date, unsigned *seed)
{
    char stamp[32];
    struct tm parts;

    strftime(stamp, sizeof stamp, "%Y-%m-%dT%H:%M:%S", gmtime_r(&date, &parts));
    buffer_printf(log, "%s.%06d+00:00 %s ", stamp, rand_r(seed) % 1000000, layer->name);
}

/* Cron's hourly job since the boot, and somebody's login now and then. */
static void add_logs(const struct layer *layer)
{
    struct buffer system = {0}, logins = {0};
    unsigned seed = layer->machine->seed;
    time_t now = layer->machine->date / SECOND;
    int pid = 900;

    for (time_t hour = (now - layer->machine->age) / HOUR * HOUR + HOUR; hour + HOUR < now; hour += HOUR) {
        time_t due = hour + (time_t)17 * 60 + 1;

        pid += 3 + rand_r(&seed) % 60;
        start_line(&system, layer, due, &seed);
        buffer_printf(&system, "CRON[%d]: (root) CMD (cd / && run-parts --report /etc/cron.hourly)\n",
                      pid + 1);
        FOR_EACH_WORD (step, "opened for user root(uid=0) by root(uid=0)", "closed for user root") {
            start_line(&logins, layer, due++, &seed);
            buffer_printf(&logins, "CRON[%d]: pam_unix(cron:session): session %s\n", pid, step);
        }
        if (rand_r(&seed) % 20)
            continue;
        due += rand_r(&seed) % (HOUR / 2);
        start_line(&logins, layer, due, &seed);
        buffer_printf(&logins, "sshd[%d]: Accepted publickey for user from 10.24.0.5 port %d ssh2\n", pid + 2,
                      32768 + rand_r(&seed) % 28000);
        start_line(&system, layer, due, &seed);
        buffer_printf(&system, "systemd[1]: Started session-%d.scope - Session %d of User user.\n", pid / 90,
                      pid / 90);
    }
    add_file(layer, "var/log/syslog", &system, true);
    add_file(layer, "var/log/auth.log", &logins, true);
}

void layer_fill(int image, int own, const struct wire_machine *machine)
{
    struct layer layer = {image, own, machine, machine->name};
    struct buffer name = {0};

    read_file(image, "etc/hostname", KIB, &name, &(struct error){0});
    if (text_is(buffer_text(&name), GUEST_STOCK_NAME "\n")) {
        rename_in(&layer, "etc/hostname");
        rename_in(&layer, "etc/hosts");
        if (!has(&layer, "var/log/syslog") && !has(&layer, "var/log/auth.log"))
            add_logs(&layer);
    }
    add_place(&layer);
    FOR_EACH_WORD (folder, "dev", "proc", "sys")
        if (!has(&layer, folder))
            mkdirat(own, folder, 0755);
    buffer_free(&name);
}
