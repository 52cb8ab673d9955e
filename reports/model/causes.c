#include "reports/model/causes.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "common/text.h"

#define OWN_WORK ""

struct causes causes_make(void)
{
    return (struct causes){json_object_new_object(), json_object_new_object(), json_object_new_array(), 0, 0};
}

void causes_free(struct causes *causes)
{
    json_object_put(causes->lineage);
    json_object_put(causes->writers);
    json_object_put(causes->schedule);
}

/* `prefixes` ends with NULL. */
static bool starts_with_any(const char *text, const char *const *prefixes)
{
    while (*prefixes && !text_starts_with(text, *prefixes))
        prefixes++;
    return *prefixes != NULL;
}

static const char *changed_path(json_object *event)
{
    if (json_int(event, "result") < 0)
        return NULL;
    if (json_text_is(event, "event", "rename"))
        return json_text(event, "to");
    return starts_with_any(json_text(event, "event"),
                           (const char *[]){"write", "link", "symlink", "registry", NULL})
               ? json_text(event, "path")
               : NULL;
}

void causes_note_act(struct causes *causes, json_object *event)
{
    const char *path = changed_path(event);
    int64_t image = json_int(event, "image");

    if (path && !text_starts_with(path, "/dev/null"))
        json_set_int(causes->writers, path, image);
    if (path && starts_with_any(path, (const char *[]){"/etc/cron", "/var/spool/cron/", NULL}))
        causes->scheduler = image;
    if (json_text_is(event, "event", "signal") || json_text_is(event, "event", "connect") ||
        (json_text_is(event, "event", "unix_connect") &&
         (text_ends_with(json_text(event, "path"), "/private") ||
          text_ends_with(json_text(event, "path"), "bus_socket"))))
        causes->asker = image;
}

struct key {
    char text[24];
};

static struct key key_of(json_object *event, const char *member)
{
    struct key key;

    snprintf(key.text, sizeof key.text, "%ld", json_int(event, member));
    return key;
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

static int64_t writer_of_any_part(const struct causes *causes, json_object *exec)
{
    json_object *argv = json_member(exec, "argv");
    int64_t writer = json_int(causes->writers, json_text(exec, "exe"));

    writer = writer ? writer : json_int(causes->writers, json_text(exec, "invoked"));
    for (size_t i = 0; !writer && i < json_count(argv); i++)
        writer = json_int(causes->writers, json_as_text(json_at(argv, i)));
    return writer;
}

/* Cron hands a shell the end of a table's line. */
static bool is_stock_job(const struct causes *causes, json_object *argv)
{
    const char *command = json_as_text(json_at(argv, 2));

    for (size_t i = 0; *command && i < json_count(causes->schedule); i++) {
        const char *line = json_as_text(json_at(causes->schedule, i));

        if (strlen(line) > strlen(command) && text_ends_with(line, command) &&
            isspace((unsigned char)line[strlen(line) - strlen(command) - 1]))
            return true;
    }
    return false;
}

/* Returns the lineage that the new program has if it is not the sample's doing, else NULL. */
static const char *excuse(const struct causes *causes, const char *service, json_object *exec)
{
    bool by_kernel = strcmp(service, "kernel") == 0 || strcmp(service, "udev") == 0;

    if (!*service || strstr(json_text(exec, "invoked"), "-generators/") ||
        (by_kernel && starts_with_any(json_text(exec, "exe"),
                                      (const char *[]){"/usr/bin/kmod", "/usr/lib/udev/", NULL})) ||
        (strcmp(service, "cron") == 0 && is_stock_job(causes, json_member(exec, "argv"))))
        return OWN_WORK;
    return starts_with_any(json_text(exec, "exe"),
                           (const char *[]){"/usr/lib/systemd/", "/usr/bin/udevadm", NULL})
               ? service
               : NULL;
}

static struct cause judge_exec(struct causes *causes, json_object *exec)
{
    static const char *const daemons[] = {"/usr/sbin/cron", "/usr/sbin/atd", "/usr/sbin/sshd",
                                          "/usr/bin/dbus-daemon", NULL};
    json_object *known = json_member(causes->lineage, key_of(exec, "replaced").text);
    const char *service = known ? json_as_text(known) : "other";
    int64_t writer = writer_of_any_part(causes, exec);
    const char *lineage = writer ? NULL : excuse(causes, service, exec);
    bool scheduled = strcmp(service, "cron") == 0 || strcmp(service, "at") == 0;

    if (lineage) {
        json_set_text(causes->lineage, key_of(exec, "image").text, lineage);
        return (struct cause){0};
    }
    if (!*service)
        return (struct cause){"other", writer, false};
    return (struct cause){service,
                          scheduled       ? causes->scheduler
                          : causes->asker ? causes->asker
                                          : writer,
                          !writer && starts_with_any(json_text(exec, "exe"), daemons)};
}

int64_t causes_take_trigger(struct causes *causes, json_object *event)
{
    int64_t writer = json_int(causes->writers, json_text(event, "path"));

    if (json_int(event, "ours"))
        json_set_text(causes->lineage, key_of(event, "image").text, OWN_WORK);
    if (json_int(event, "ours") && writer)
        causes->asker = writer;
    return writer;
}

struct cause causes_judge(struct causes *causes, json_object *event)
{
    if (json_text_is(event, "event", "exec") && json_int(event, "result") == 0)
        return judge_exec(causes, event);
    if (json_text_is(event, "event", "schedule")) {
        json_append_text(causes->schedule, json_text(event, "line"));
    } else if (json_text_is(event, "event", "fork") &&
               !json_member(causes->lineage, key_of(event, "image").text)) {
        json_object *inherited = json_member(causes->lineage, key_of(event, "parent").text);

        json_set_text(causes->lineage, key_of(event, "image").text,
                      inherited ? json_as_text(inherited) : service_called(json_text(event, "name")));
    } else if (json_int(event, "pid") == 1 && json_int(event, "result") == 0 && causes->asker &&
               text_starts_with(json_text(event, "path"), "/etc/") &&
               (changed_path(event) || json_text_is(event, "event", "delete"))) {
        return (struct cause){"systemd", causes->asker, false};
    }
    return (struct cause){0};
}
