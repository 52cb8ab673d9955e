#include "reports/model/persistence.h"

#include <string.h>

#include "common/run_folder.h"
#include "common/text.h"
#include "reports/windows/autostart.h"

static const struct place {
    const char *kind, *patterns;
    const char *cause; /* of a process that it set off */
} places[] = {
    {"at", "/var/spool/cron/atjobs/a* /var/spool/at/*", "at"},
    {"cron",
     "/etc/crontab /etc/anacrontab /etc/cron.*/* /var/spool/cron/crontabs/* /var/spool/cron/root "
     "/etc/crontabs/*",
     "cron"},
    {"systemd",
     "/etc/systemd/system/* /etc/systemd/user/* /usr/lib/systemd/system/* /usr/lib/systemd/user/* "
     "/usr/local/lib/systemd/* /run/systemd/system/* ~/.config/systemd/user/* /etc/systemd/*-generators/* "
     "/usr/lib/systemd/*-generators/*",
     "systemd"},
    {"init", "/etc/init.d/* /etc/rc*.d/* /etc/rc.local /etc/init/* /etc/inittab", ""},
    {"login",
     "/etc/profile /etc/profile.d/* /etc/bash.bashrc ~/.bashrc ~/.profile ~/.bash_profile ~/.bash_login "
     "~/.bash_logout ~/.zshrc /etc/update-motd.d/* ~/.ssh/rc /etc/ssh/sshrc /etc/xdg/autostart/* "
     "~/.config/autostart/*",
     ""},
    {"startup", "C:\\*\\Programs\\Startup\\*", ""},
    {"ssh-key", "~/.ssh/authorized_keys ~/.ssh/authorized_keys2", ""},
    {"account", "/etc/passwd /etc/shadow", ""},
    {"sudo", "/etc/sudoers /etc/sudoers.d/*", ""},
    {"preload", "/etc/ld.so.preload", ""},
    {"pam", "/etc/pam.d/* /usr/lib/*security/pam_*", ""},
    {"module", "/etc/modules /etc/modules-load.d/* /etc/modprobe.d/*", ""},
    {"udev", "/etc/udev/rules.d/* /usr/lib/udev/rules.d/*", "udev"},
    {"hook",
     "/etc/apt/apt.conf.d/* /etc/network/if-*.d/* /etc/python*/sitecustomize.py *-packages/*customize.py "
     "/usr/*-packages/*.pth",
     ""},
};

/* A name that was only a step to another, as with an editor's or dpkg's temporary file, is gone. */
static bool is_left_written(json_object *file)
{
    bool written = false;

    for (size_t i = 0; i < json_count(json_member(file, "ops")); i++) {
        const char *operation = json_as_text(json_at(json_member(file, "ops"), i));

        written = text_fits_any(operation, "create write link rename") ||
                  (written && !text_fits(operation, "delete"));
    }
    return written && !json_flag(file, "folder") && (!json_member(file, "to") || json_member(file, "from"));
}

static bool ends_a_line(struct cursor text, const char *command)
{
    for (const uint8_t *found; (found = memmem(text.data, text.left, command, strlen(command)));) {
        cursor_take(&text, (size_t)(found - text.data) + strlen(command));
        if (!text.left || *text.data == '\n' || *text.data == '%')
            return true;
    }
    return false;
}

/* Cron hands a shell a line's end, without the backslash of each "\\%". systemd runs a line's first word. */
static bool is_named_in(json_object *process, struct cursor text)
{
    bool by_cron = json_text_is(process, "cause", "cron");
    char *command = text_unescaped(json_as_text(json_at(json_member(process, "argv"), by_cron ? 2 : 0)));
    size_t plain = strcspn(command, "%");
    bool named =
        json_text_is(process, "cause", "at") || json_text_is(process, "cause", "udev") ||
        (plain && (by_cron && !command[plain] ? ends_a_line(text, command)
                                              : memmem(text.data, text.left, command, plain) != NULL));

    free(command);
    return named;
}

/* A timer or a link stands for its service. */
static json_object *unit_of(const struct behaviour *behaviour, json_object *file)
{
    const char *name = basename(json_text(file, "path")), *dot = strrchr(name, '.');
    char *ending = xasprintf("/%.*s.service", dot ? (int)(dot - name) : 0, name);
    json_object *unit = file;

    for (size_t i = 0;
         text_fits_any(name, "*.service *.timer *.socket *.path") && i < json_count(behaviour->files); i++) {
        json_object *other = json_at(behaviour->files, i);

        if (*json_text(other, "sha256") && text_ends_with(json_text(other, "path"), ending))
            unit = other;
    }
    free(ending);
    return unit;
}

/* `text` is NULL if there is none to go by. Any program that the file's service started afterwards then
 * counts. */
static bool has_set_off(const struct behaviour *behaviour, const struct place *place, json_object *unit,
                        const struct cursor *text)
{
    for (size_t i = 0; i < json_count(behaviour->processes); i++) {
        json_object *process = json_at(behaviour->processes, i);

        if (json_text_is(process, "trigger", json_text(unit, "path")) ||
            (json_text_is(process, "cause", "other") &&
             json_text_is(process, "invoked", json_text(unit, "path"))) ||
            (json_text_is(process, "cause", place->cause) &&
             json_number(process, "t") >= json_number(unit, "t") && (!text || is_named_in(process, *text))))
            return true;
    }
    return false;
}

/* It may have been rewritten after it ran, so each version counts. */
static bool has_fired(const struct evidence *evidence, const struct behaviour *behaviour,
                      const struct place *place, json_object *file)
{
    json_object *unit = unit_of(behaviour, file);
    bool fired = false, known = false;
    struct cursor text;

    for (size_t i = 0; !fired && i < json_count(behaviour->dropped); i++) {
        json_object *version = json_at(behaviour->dropped, i);

        if ((json_has_text(json_member(version, "paths"), json_text(unit, "path")) ||
             json_text_is(version, "sha256", json_text(unit, "sha256"))) &&
            evidence->fetch(RUN_DROPPED, json_text(version, "sha256"), &text)) {
            known = true;
            fired = has_set_off(behaviour, place, unit, &text);
            evidence->release(text);
        }
    }
    return known ? fired : has_set_off(behaviour, place, unit, NULL);
}

/* Only a home folder's own files count, not those of a copy of it. */
static const struct place *find_place(const char *path)
{
    const char *in_home = text_starts_with(path, "/root/")   ? path + strlen("/root")
                          : text_starts_with(path, "/home/") ? strchr(path + strlen("/home/"), '/')
                                                             : NULL;
    char *general = in_home ? xasprintf("~%s", in_home) : xstrdup(path);
    const struct place *found = NULL;

    for (size_t i = 0; !found && i < COUNT_OF(places); i++)
        found = text_fits_any(general, places[i].patterns) ? &places[i] : NULL;
    free(general);
    return found;
}

json_object *persistence_list(const struct evidence *evidence, const struct behaviour *behaviour)
{
    json_object *list = json_object_new_array();

    for (size_t i = 0; i < json_count(behaviour->files); i++) {
        json_object *file = json_at(behaviour->files, i);
        const struct place *place =
            json_flag(file, "changed") && is_left_written(file) ? find_place(json_text(file, "path")) : NULL;

        if (!place)
            continue;

        json_object *row = json_append(list, json_object_new_object());

        json_set_text(row, "kind", place->kind);
        json_share(row, "path", file);
        json_set_flag(row, "fired", has_fired(evidence, behaviour, place, file));
    }
    autostart_add_persistence(list, behaviour);
    return list;
}
