#include "reports/model/causes.h"

#include <ctype.h>
#include <string.h>

#define OWN_WORK ""

/* `prefixes` ends with NULL. */
static bool starts_with_any(const char *text, const char *const *prefixes)
{
    while (*prefixes && !text_starts_with(text, *prefixes))
        prefixes++;
    return *prefixes != NULL;
}

static const char *changed_path(const struct event *event)
{
    uint64_t changes =
        KIND_BIT(KIND_WRITE) | KIND_BIT(KIND_LINK) | KIND_BIT(KIND_SYMLINK) | KIND_BIT(KIND_REGISTRY);

    if (event->result < 0)
        return NULL;
    return event->kind == KIND_RENAME ? event->to : KIND_BIT(event->kind) & changes ? event->path : NULL;
}

static bool changes_jobs(const struct event *event)
{
    const char *path = changed_path(event);

    return path && starts_with_any(path, (const char *[]){"/etc/cron", "/var/spool/cron/", NULL});
}

static bool calls_on_service(const struct event *event)
{
    return event->kind == KIND_SIGNAL || event->kind == KIND_CONNECT ||
           (event->kind == KIND_UNIX_CONNECT &&
            (text_ends_with(event->path, "/private") || text_ends_with(event->path, "bus_socket")));
}

void causes_note_act(struct causes *causes, const struct event *event, struct process *process)
{
    const char *path = changed_path(event);

    if (path && !text_starts_with(path, "/dev/null"))
        map_set(causes->arena, &causes->writers, path, process);
    if (changes_jobs(event))
        causes->scheduler = process;
    if (calls_on_service(event))
        causes->asker = process;
    causes->has_left_start |=
        path && (starts_with_any(path, (const char *[]){"/etc/", "/usr/", "/run/", NULL}) ||
                 strstr(path, "/systemd/"));
}

void causes_note_analyst(struct causes *causes, const struct event *event)
{
    causes->analyst_scheduled |= changes_jobs(event);
    causes->analyst_asked |= calls_on_service(event);
}

static const char *service_called(const char *name)
{
    static const char *const services[][2] = {{"systemd-udevd", "udev"}, {"(udev-worker)", "udev"},
                                              {"systemd", "systemd"},    {"dbus-daemon", "systemd"},
                                              {"cron", "cron"},          {"atd", "at"},
                                              {"sshd", "sshd"},          {"kworker", "kernel"}};

    for (size_t i = 0; i < COUNT_OF(services); i++)
        if (text_starts_with(name, services[i][0]))
            return services[i][1];
    return "other";
}

/* After a reboot, the services themselves are started while the guest is watched. */
static const char *service_started(const struct event *exec, const char *inherited)
{
    const char *own = exec->pid == 1 ? "systemd" : service_called(path_name(exec->invoked));

    return text_is(own, "other") ? inherited : own;
}

static bool is_shutdown_step(const struct causes *causes, const struct event *exec)
{
    return causes->has_rebooted &&
           ((text_is(exec->exe, "/usr/sbin/swapoff") && text_is(list_text(exec->argv, 1), "/dev/vdb")) ||
            (text_is(exec->exe, "/usr/bin/umount") && text_is(list_text(exec->argv, 2), "-c")));
}

static struct process *writer_of_any_part(const struct causes *causes, const struct event *exec)
{
    struct process *writer = map_get(causes->writers, exec->exe) ?: map_get(causes->writers, exec->invoked);

    FOR_EACH (const char, argument, exec->argv)
        writer = writer ?: map_get(causes->writers, argument);
    return writer;
}

/* Cron hands a shell the end of a table's line. */
static bool is_stock_job(const struct causes *causes, const char *command)
{
    FOR_EACH (const char, line, causes->schedule)
        if (*command && strlen(line) > strlen(command) && text_ends_with(line, command) &&
            isspace((unsigned char)line[strlen(line) - strlen(command) - 1]))
            return true;
    return false;
}

/* Returns the lineage that the new program has if it is not the sample's doing, else NULL. */
static const char *excuse(const struct causes *causes, const char *service, const struct event *exec)
{
    bool by_kernel = text_is(service, "kernel") || text_is(service, "udev");

    if (!*service || strstr(exec->invoked, "-generators/") ||
        (text_is(service, "systemd") && is_shutdown_step(causes, exec)) ||
        (by_kernel &&
         starts_with_any(exec->exe, (const char *[]){"/usr/bin/kmod", "/usr/lib/udev/", NULL})) ||
        (text_is(service, "cron") && is_stock_job(causes, list_text(exec->argv, 2))))
        return OWN_WORK;
    return exec->ours || starts_with_any(exec->exe, (const char *[]){"/usr/lib/systemd/", "/usr/bin/udevadm",
                                                                     "/usr/sbin/unix_chkpwd", NULL})
               ? service
               : NULL;
}

static struct cause judge_exec(struct causes *causes, const struct event *exec)
{
    static const char *const daemons[] = {"/usr/sbin/cron", "/usr/sbin/atd", "/usr/sbin/sshd",
                                          "/usr/bin/dbus-daemon", NULL};
    const char *service = by_number_get(causes->lineage, exec->replaced) ?: "other";
    struct process *writer = writer_of_any_part(causes, exec);
    const char *lineage = writer ? NULL : excuse(causes, service, exec);
    bool scheduled = text_is(service, "cron") || text_is(service, "at");

    if (!writer && (scheduled ? causes->analyst_scheduled && !causes->scheduler
                              : causes->analyst_asked && !causes->asker && !causes->has_left_start))
        lineage = OWN_WORK;
    if (lineage && *lineage && exec->ours)
        lineage = service_started(exec, lineage);
    if (lineage) {
        by_number_set(causes->arena, &causes->lineage, exec->instance, lineage);
        return (struct cause){0};
    }
    if (!*service)
        return (struct cause){"other", writer, false};
    return (struct cause){service, scheduled ? causes->scheduler : causes->asker ?: writer, !writer && starts_with_any(exec->exe, daemons)};
}

struct process *causes_take_trigger(struct causes *causes, const struct event *event)
{
    struct process *writer = map_get(causes->writers, event->path);

    if (event->ours)
        by_number_set(causes->arena, &causes->lineage, event->instance, OWN_WORK);
    if (event->ours && writer)
        causes->asker = writer;
    return writer;
}

struct cause causes_judge(struct causes *causes, const struct event *event)
{
    if (event->kind == KIND_EXEC && event->result == 0)
        return judge_exec(causes, event);
    if (event->kind == KIND_SCHEDULE)
        list_add(causes->arena, &causes->schedule, event->line);
    else if (event->kind == KIND_FORK && !by_number_get(causes->lineage, event->instance))
        by_number_set(causes->arena, &causes->lineage, event->instance,
                      by_number_get(causes->lineage, event->parent) ?: service_called(event->name));
    else if (event->pid == 1 && event->result == 0 && causes->asker &&
             text_starts_with(event->path, "/etc/") && (changed_path(event) || event->kind == KIND_DELETE))
        return (struct cause){"systemd", causes->asker, false};
    return (struct cause){0};
}
