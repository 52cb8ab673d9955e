/* Decides when a file in the watched folder is whole. Scans find the files; inotify only hurries them. */
#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <poll.h>
#include <string.h>
#include <sys/inotify.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "common/clock.h"
#include "common/text.h"
#include "detonator/service/folder/admission.h"
#include "detonator/service/folder/mailboxes.h"
#include "detonator/service/log.h"
#include "detonator/service/queue/workers.h"

#define TEMPORARY_NAMES                                                                                      \
    ".* *~ ~$* *.tmp *.temp *.part *.partial *.filepart *.crdownload *.download *.swp thumbs.db desktop.ini"
#define TICK_MILLISECONDS 100
#define SCAN_INTERVAL SECOND
#define TAKEN_IN_A_SCAN 100 /* so that results go out while a flood comes in */
#define BLIND_SETTLES 6     /* how many times longer a file rests when its writers cannot be seen */

struct watcher {
    struct inbox inbox;
    int inotify;
    json_object *places;      /* by inotify's number */
    json_object *seen, *next; /* by "PLACE/NAME": {stamp, since, news}, from the last scan and for this one */
    bool recovered;
    unsigned taken;
    struct error trouble;
};

enum writers {
    WRITERS_NONE,
    WRITERS_SOME,
    WRITERS_UNKNOWN
};

static bool is_passed_over(const char *name)
{
    return text_fits_any(name, TEMPORARY_NAMES " *" INPUT_OPTIONS);
}

static bool is_remote(int folder)
{
    static const long kinds[] = {NFS_SUPER_MAGIC,  SMB_SUPER_MAGIC, CIFS_SUPER_MAGIC, SMB2_SUPER_MAGIC,
                                 CEPH_SUPER_MAGIC, V9FS_MAGIC,      FUSE_SUPER_MAGIC};
    struct statfs system;

    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (fstatfs(folder, &system) == 0 && system.f_type == kinds[i])
            return true;
    return false;
}

/* The kernel refuses a read lease while anyone has the file open for writing. Only its owner or root may ask.
 */
static enum writers find_writers(int folder, const char *name, uint32_t news)
{
    struct error ignored;
    int fd = is_remote(folder) ? -1 : admission_open(folder, name, &ignored);
    int answer = fd < 0 ? ENOTSUP : fcntl(fd, F_SETLEASE, F_RDLCK) < 0 ? errno : 0;

    close_fd(&fd);
    if (answer == 0 || answer == EAGAIN)
        return answer ? WRITERS_SOME : WRITERS_NONE;
    return news & (IN_CLOSE_WRITE | IN_MOVED_TO) ? WRITERS_NONE
           : news & IN_MODIFY                    ? WRITERS_SOME
                                                 : WRITERS_UNKNOWN;
}

/* A file that was written in place must rest, since its writer may close it and come back. */
static bool is_whole(const struct watcher *watcher, int folder, const char *name, const struct stat *status,
                     json_object *record)
{
    uint32_t news = (uint32_t)json_int(record, "news");
    char *stamp = xasprintf("%lu %ld %ld.%ld", status->st_ino, status->st_size, status->st_mtim.tv_sec,
                            status->st_mtim.tv_nsec);

    if (!json_text_is(record, "stamp", stamp))
        json_set_int(record, "since", clock_steady());
    json_set_text(record, "stamp", stamp);
    free(stamp);

    int64_t rested = clock_steady() - json_int(record, "since"), settle = watcher->inbox.service->settle;

    if (rested < settle && !(news & IN_MOVED_TO))
        return false;

    enum writers writers = S_ISREG(status->st_mode) ? find_writers(folder, name, news) : WRITERS_NONE;

    return writers == WRITERS_NONE || (writers == WRITERS_UNKNOWN && rested >= BLIND_SETTLES * settle);
}

static json_object *record_of(json_object *records, const char *place, const char *name, json_object *earlier)
{
    char *key = xasprintf("%s/%s", place, name);
    json_object *record = json_member(records, key);

    if (!record)
        record = json_set(records, key,
                          json_member(earlier, key) ? json_object_get(json_member(earlier, key))
                                                    : json_object_new_object());
    free(key);
    return record;
}

static void pass_over_folder(const struct watcher *watcher, const char *place, const char *name,
                             json_object *record)
{
    const char *outbox = watcher->inbox.service->outbox;

    if (!json_flag(record, "told") && !text_fits_any(name, FOLDER_OUTBOX " " FOLDER_REFUSED " lost+found") &&
        !(outbox && strcmp(basename(outbox), name) == 0))
        LOG("warning", {"folder", TEXT(place)}, {"name", TEXT(name)},
            {"reason", TEXT("a subfolder that is not named for a network mode is left alone")});
    json_set_flag(record, "told", true);
}

/* Windows does not care how an ending is spelt. By the name of the file that each is for. */
static json_object *index_options(const struct strings *names)
{
    json_object *index = json_object_new_object();

    for (size_t i = 0; i < names->count; i++) {
        const char *name = names->items[i];

        if (!text_fits(name, "*" INPUT_OPTIONS))
            continue;

        char *file = xasprintf("%.*s", (int)(strlen(name) - strlen(INPUT_OPTIONS)), name);

        json_set(index, file, json_object_new_string(name));
        free(file);
    }
    return index;
}

static void consider(struct watcher *watcher, int folder, const char *place, const char *name,
                     const char *options, const struct stat *status)
{
    json_object *record = record_of(watcher->next, place, name, watcher->seen);
    struct error error;

    if (S_ISDIR(status->st_mode)) {
        if (!mailboxes_empty_maildir(folder, name))
            pass_over_folder(watcher, place, name, record);
    } else if (is_whole(watcher, folder, name, status, record) && watcher->taken < TAKEN_IN_A_SCAN &&
               service_check_accepting(
                   watcher->inbox.service,
                   status->st_size > watcher->inbox.service->max_upload ? 0 : status->st_size, &error)) {
        if (!json_flag(record, "split") && status->st_size <= watcher->inbox.service->max_upload &&
            !mailboxes_split(&watcher->inbox, folder, name, options, &error))
            LOG("warning", {"name", TEXT(name)}, {"reason", TEXT(error.message)});
        json_set_flag(record, "split", true);
        if (inputs_take(&watcher->inbox, place, name, options, &error)) {
            json_set_flag(record, "split", false);
            watcher->taken++;
            json_set_int(record, "news", 0);
            json_set_text(record, "stamp", "");
        } else {
            watcher->recovered = false;
            if (!json_flag(record, "told"))
                LOG("error", {"reason", TEXT(error.message)});
            json_set_flag(record, "told", true);
        }
    }
}

static void scan_place(struct watcher *watcher, const char *place, bool recovering)
{
    int folder = folder_open(watcher->inbox.fd, place, 0);
    char *path = xasprintf("/proc/self/fd/%d", folder);
    char *number = xasprintf("%d", inotify_add_watch(watcher->inotify, path,
                                                     IN_MODIFY | IN_CLOSE_WRITE | IN_MOVED_TO | IN_CREATE));
    struct strings names = {0};
    struct error error;
    struct stat status;

    json_set_text(watcher->places, number, place);
    if (recovering && !inputs_recover(&watcher->inbox, place, &error)) {
        watcher->recovered = false;
        log_trouble("error", &error, &watcher->trouble);
    }
    folder_list(folder, &names);

    json_object *options = index_options(&names);

    for (size_t i = 0; i < names.count; i++) {
        const char *name = names.items[i];

        if (is_passed_over(name) || fstatat(folder, name, &status, AT_SYMLINK_NOFOLLOW) < 0)
            continue;
        if (S_ISDIR(status.st_mode) && *place == '.' && net_mode_find(name) != NET_MODES)
            scan_place(watcher, name, recovering);
        else
            consider(watcher, folder, place, name, json_object_get_string(json_member(options, name)),
                     &status);
    }
    json_object_put(options);
    strings_free(&names);
    close_fd(&folder);
    free(number);
    free(path);
}

/* The folder is opened afresh each time, since a share may be mounted again. */
static void scan(struct watcher *watcher)
{
    const struct service *service = watcher->inbox.service;
    struct error error;
    bool recovering = !watcher->recovered && service_check_accepting(service, 0, &error);

    watcher->taken = 0;
    watcher->inbox.fd = open(service->watch, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (watcher->inbox.fd < 0) {
        error_system(&error, "cannot read the watched folder");
        log_trouble("error", &error, &watcher->trouble);
        watcher->recovered = false;
        return;
    }
    watcher->recovered |= recovering;
    watcher->next = json_object_new_object();
    scan_place(watcher, ".", recovering);
    json_object_put(watcher->seen);
    watcher->seen = watcher->next;
    if (!outbox_publish(&watcher->inbox, &error))
        log_trouble("error", &error, &watcher->trouble);
    close_fd(&watcher->inbox.fd);
}

/* Keeps the latest event of each file, and returns whether one calls for a scan. Lost events leave nothing
 * known. */
static bool read_news(const struct watcher *watcher)
{
    _Alignas(struct inotify_event) char block[65536];
    ssize_t count = read(watcher->inotify, block, sizeof block);
    bool urgent = false;

    for (ssize_t at = 0; at < count;) {
        const struct inotify_event *event = (const struct inotify_event *)(block + at);
        char number[16];

        snprintf(number, sizeof number, "%d", event->wd);
        if (event->len)
            json_set_int(record_of(watcher->seen, json_text(watcher->places, number), event->name, NULL),
                         "news", event->mask);
        if (event->mask & IN_Q_OVERFLOW) {
            json_object_object_foreach (watcher->seen, key, record) {
                (void)key;
                json_set_int(record, "news", 0);
            }
        }
        urgent |= event->len && !(event->mask & IN_MODIFY) && !is_passed_over(event->name);
        at += (ssize_t)(sizeof *event + event->len);
    }
    return urgent;
}

void watcher_main(const struct service *service, struct queue *queue, unsigned number)
{
    struct watcher watcher = {.inbox = {service, queue, -1},
                              .inotify = inotify_init1(IN_CLOEXEC | IN_NONBLOCK),
                              .places = json_object_new_object(),
                              .seen = json_object_new_object()};

    (void)number;
    for (bool ending = false; !ending;) {
        uint32_t heard = service->shared->rings;

        ending = service->shared->phase == PHASE_ENDING;
        if (queue_lead(queue, "watcher", service->watch))
            scan(&watcher);

        int64_t due = clock_steady() + (service->settle < SCAN_INTERVAL ? service->settle : SCAN_INTERVAL);

        while (!ending && heard == service->shared->rings && clock_steady() < due && !read_news(&watcher))
            poll(&(struct pollfd){watcher.inotify, POLLIN, 0}, 1, TICK_MILLISECONDS);
        read_news(&watcher);
    }
    json_object_put(watcher.seen);
    json_object_put(watcher.places);
}
