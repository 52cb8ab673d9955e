#include "introspection/agent/persistence/schedule.h"

#include <dirent.h>
#include <fcntl.h>
#include <glob.h>
#include <string.h>
#include <unistd.h>

#include "common/clock.h"
#include "common/text.h"
#include "introspection/agent/persistence/cron.h"

#define TIMER_VALUE "it_value: ("

static void add_lines(const char *path, struct strings *lines)
{
    struct buffer text = {0};

    persistence_read(AT_FDCWD, path, &text);
    strings_split(lines, buffer_text(&text), "\n");
    buffer_free(&text);
}

void schedule_learn(struct schedule *schedule)
{
    static const char *const tables[] = {"/etc/crontab", "/etc/cron.d/*", "/var/spool/cron/crontabs/*",
                                         "/etc/crontabs/*"};
    glob_t found = {0};

    strings_free(&schedule->stock);
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        glob(tables[i], i ? GLOB_APPEND : 0, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++)
        add_lines(found.gl_pathv[i], &schedule->stock);
    globfree(&found);
}

void schedule_report(const struct schedule *schedule, struct outbox *outbox)
{
    for (size_t i = 0; i < schedule->stock.count; i++)
        if (*schedule->stock.items[i] != '#')
            outbox_report(outbox, (struct wire_event){.kind = KIND_SCHEDULE}, schedule->stock.items[i],
                          strnlen(schedule->stock.items[i], 1024));
}

static bool is_stock(const struct schedule *schedule, const char *line)
{
    for (size_t i = 0; i < schedule->stock.count; i++)
        if (strcmp(schedule->stock.items[i], line) == 0)
            return true;
    return false;
}

/* A script in one of cron's folders is run by the line of /etc/crontab that names the folder. */
static time_t due_by_cron(const struct schedule *schedule, const struct persistence_entry *entry,
                          time_t written, time_t latest)
{
    bool in_folder = entry->kind == PERSIST_CRON_SCRIPT;
    char *folder = xasprintf("%.*s", (int)(basename(entry->path) - entry->path - 1), entry->path);
    struct strings lines = {0};
    struct cron_line line;
    time_t last = 0;

    add_lines(in_folder ? "/etc/crontab" : entry->path, &lines);
    for (size_t i = 0; i < lines.count; i++) {
        bool wanted =
            in_folder ? strstr(lines.items[i], folder) != NULL : !is_stock(schedule, lines.items[i]);
        time_t first = wanted && cron_parse(lines.items[i], &line) ? cron_next(&line, written, latest) : 0;

        last = first > last ? first : last;
    }
    strings_free(&lines);
    free(folder);
    return last;
}

/* The name is the queue's letter, five digits of the job's number, and its minute since 1970, in hexadecimal.
 */
static time_t due_by_at(const char *name)
{
    return strlen(name) == 14 ? (time_t)strtoul(name + 6, NULL, 16) * 60 : 0;
}

/* The image has no timer of its own, so the next that init has armed is the sample's. */
static time_t due_by_init(int proc, time_t now)
{
    DIR *list = fdopendir(openat(proc, "1/fdinfo", O_RDONLY | O_CLOEXEC));
    long soonest = 0;

    for (const struct dirent *entry; list && (entry = readdir(list));) {
        struct buffer text = {0};
        const char *value = persistence_read(dirfd(list), entry->d_name, &text)
                                ? strstr(buffer_text(&text), TIMER_VALUE)
                                : NULL;
        long seconds = value ? strtol(value + strlen(TIMER_VALUE), NULL, 10) : 0;

        soonest = seconds > 0 && seconds < INT32_MAX && (!soonest || seconds < soonest) ? seconds : soonest;
        buffer_free(&text);
    }
    if (list)
        closedir(list);
    return soonest ? now + soonest : 0;
}

int64_t schedule_last_first_firing(const struct schedule *schedule, const struct persistence *persistence,
                                   int proc, int64_t latest)
{
    int64_t date = clock_read(CLOCK_REALTIME), ahead = date - clock_steady();
    time_t last = 0, bound = (latest + ahead) / SECOND;

    for (const struct persistence_entry *item = persistence->items;
         item < persistence->items + persistence->count; item++) {
        time_t first = 0;

        if (access(item->path, F_OK) < 0)
            continue;
        if (item->kind <= PERSIST_CRON_SCRIPT)
            first = due_by_cron(schedule, item, (item->time + ahead) / SECOND, bound);
        else if (item->due)
            first = (item->due + ahead) / SECOND;
        else if (item->kind == PERSIST_AT_JOB)
            first = due_by_at(basename(item->path));
        else if (text_ends_with(item->path, ".timer") && persistence->last_service < item->time)
            first = due_by_init(proc, date / SECOND);
        last = first > last && first <= bound ? first : last;
    }
    return last ? last * SECOND - ahead : 0;
}
