/* The places that the sample changed from which the system later starts something. */
#include <string.h>

#include "common/run_folder.h"
#include "reports/model/model.h"

static const struct place {
    const char *kind, *patterns;
    const char *cause; /* of a process that it set off */
} places[] = {
    {"at", "/var/spool/cron/atjobs/a* /var/spool/cron/atjobs/b* /var/spool/at/*", "at"},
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
static bool is_left_written(const struct file *file)
{
    bool written = false;

    for (const uint8_t *done = file->done.order; done < file->done.order + file->done.count; done++)
        written = *done == OP_CREATE || *done == OP_WRITE || *done == OP_LINK || *done == OP_RENAME ||
                  (written && *done != OP_DELETE);
    return written && !file->folder && (!file->to || file->from);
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

/* Cron hands a shell a line's end, without the backslash of each "\\%". systemd runs a line's first word,
 * which is not the first argument if it is a script. */
static bool is_named_in(const struct process *process, struct cursor text)
{
    bool by_cron = text_is(process->cause, "cron");
    char *command = text_unescaped(list_text(process->program.argv, by_cron ? 2 : 0));
    size_t plain = strcspn(command, "%");
    const char *invoked = by_cron ? NULL : process->program.invoked;
    bool named =
        (invoked && *invoked && memmem(text.data, text.left, invoked, strlen(invoked))) ||
        text_is(process->cause, "at") || text_is(process->cause, "udev") ||
        (plain && (by_cron && !command[plain] ? ends_a_line(text, command)
                                              : memmem(text.data, text.left, command, plain) != NULL));

    free(command);
    return named;
}

/* A timer or a link stands for its service. */
static const struct file *unit_of(const struct model *model, const struct file *file)
{
    const char *name = basename(file->path), *dot = strrchr(name, '.');
    const char *ending = arena_printf(model->arena, "/%.*s.service", dot ? (int)(dot - name) : 0, name);

    FOR_EACH (const struct file, other,
              text_fits_any(name, "*.service *.timer *.socket *.path") ? model->files : NULL)
        if (other->sha256 && text_ends_with(other->path, ending))
            file = other;
    return file;
}

/* `text` is NULL if there is none to go by. Any program that its service started later then counts. */
static bool has_set_off(const struct model *model, const struct place *place, const struct file *unit,
                        const struct cursor *text, int64_t since)
{
    FOR_EACH (const struct process, process, model->tree.listed)
        if (process->time >= since &&
            (text_is(process->trigger, unit->path) ||
             ((text_is(process->cause, "other") ||
               (model->record.rebooted && text_is(process->cause, "systemd"))) &&
              text_is(process->program.invoked, unit->path)) ||
             (text_is(process->cause, place->cause) && process->time >= unit->time &&
              (!text || is_named_in(process, *text)))))
            return true;
    return false;
}

/* It may have been rewritten after it ran, so each version counts. */
static bool has_fired(const struct model *model, const struct place *place, const struct file *unit,
                      int64_t since)
{
    bool fired = false, known = false;
    struct cursor text;

    FOR_EACH (const struct content, version, model->contents.dropped.rows) {
        if (!fired && (list_has(version->paths, unit->path) || text_is(version->sha256, unit->sha256)) &&
            model->evidence->fetch(RUN_DROPPED, version->sha256, &text)) {
            known = true;
            fired = has_set_off(model, place, unit, &text, since);
            model->evidence->release(text);
        }
    }
    return known ? fired : has_set_off(model, place, unit, NULL, since);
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

static void add_place(struct model *model, const struct place *place, const struct file *file)
{
    const struct file *unit = unit_of(model, file);
    int64_t rebooted = model_time(model, model->record.rebooted);
    struct persistence *row = NEW(model->arena, struct persistence, place->kind, file->path,
                                  .fired = has_fired(model, place, unit, 0));

    row->is_before_reboot = model->record.rebooted && file->time <= rebooted;
    row->survived = row->is_before_reboot && !text_starts_with(file->path, "/run/");
    row->fired_after_reboot = row->survived && has_fired(model, place, unit, rebooted);
    list_add(model->arena, &model->persistence, row);
}

void persistence_find(struct model *model)
{
    FOR_EACH (const struct file, file, model->files) {
        const struct place *place = file->changed && is_left_written(file) ? find_place(file->path) : NULL;

        if (place)
            add_place(model, place, file);
    }
}
