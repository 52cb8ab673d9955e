#include "detonator/live/place.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>

#include "common/limits.h"
#include "common/stored/digest.h"

#define LOCK "lock"
#define LOCK_TRIES 1000
#define LOCK_PAUSE_MILLISECONDS 5
#define KEPT_FOR_EACH 4
#define NAME_BYTES 64

static bool is_id(const char *id)
{
    return strlen(id) == PLACE_ID_LENGTH && strspn(id, "0123456789abcdef") == PLACE_ID_LENGTH;
}

bool place_open(struct place *place, const char *home, const char *id, struct error *error)
{
    *place = (struct place){.home = home, .fd = -1};
    if (is_id(id)) {
        memcpy(place->id, id, PLACE_ID_LENGTH);
        place->path = xasprintf("%s/" PLACE_FOLDER "/%s", home, id);
        place->fd = open(place->path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    }
    return place->fd >= 0 ||
           error_refuse(error, "there is no live guest \"%.64s\"; see detonator guest list", id);
}

void place_close(struct place *place)
{
    close_fd(&place->fd);
    free(place->path);
    place->path = NULL;
}

char *place_path(const struct place *place, const char *name)
{
    return xasprintf("%s/%s", place->path, name);
}

bool place_remove(const struct place *place, struct error *error)
{
    return remove_tree(place->path, error);
}

int place_lock(const struct place *place, struct error *error)
{
    int fd = openat(place->fd, LOCK, O_RDWR | O_CREAT | O_CLOEXEC, 0600);

    for (int tries = 0; fd >= 0 && tries < LOCK_TRIES; tries++) {
        if (flock(fd, LOCK_EX | LOCK_NB) == 0)
            return fd;
        poll(NULL, 0, LOCK_PAUSE_MILLISECONDS);
    }
    close_fd(&fd);
    error_refuse(error, "the guest %s is in use by another command", place->id);
    return -1;
}

bool place_is_running(const struct place *place)
{
    int fd = openat(place->fd, LOCK, O_RDONLY | O_CLOEXEC);
    bool is_locked = fd >= 0 && flock(fd, LOCK_SH | LOCK_NB) < 0;

    close_fd(&fd);
    return is_locked;
}

/* Each name has its folder's time of birth before it, so that they sort by that. */
static void list_folders(const char *path, struct strings *names)
{
    DIR *folder = opendir(path);
    struct strings dated = {0};
    struct statx status;

    for (const struct dirent *entry; folder && (entry = readdir(folder));)
        if (*entry->d_name != '.' && statx(dirfd(folder), entry->d_name, 0, STATX_BTIME, &status) == 0)
            strings_add(&dated, "%012lld%09u %s", status.stx_btime.tv_sec, status.stx_btime.tv_nsec,
                        entry->d_name);
    strings_sort(&dated);
    for (size_t i = 0; i < dated.count; i++)
        strings_add(names, "%s", strchr(dated.items[i], ' ') + 1);
    strings_free(&dated);
    if (folder)
        closedir(folder);
}

void place_list(const char *home, struct strings *ids)
{
    char *path = xasprintf("%s/" PLACE_FOLDER, home);

    list_folders(path, ids);
    free(path);
}

void place_list_checkpoints(const struct place *place, struct strings *names)
{
    char *path = place_path(place, PLACE_CHECKPOINTS);

    list_folders(path, names);
    free(path);
}

bool place_check_room(const char *home, unsigned most, struct error *error)
{
    struct strings ids = {0};
    size_t running = 0;

    place_list(home, &ids);
    for (size_t i = 0; i < ids.count; i++) {
        struct place place;

        running += place_open(&place, home, ids.items[i], error) && place_is_running(&place);
        place_close(&place);
    }
    strings_free(&ids);
    return running < most ||
           error_refuse(error, "%u live guests are running, which is all that max-guests allows; end one",
                        most);
}

bool place_make(struct place *place, const char *home, unsigned most, struct error *error)
{
    struct digest name = digest_random();
    struct strings ids = {0};

    name.hex[PLACE_ID_LENGTH] = '\0';
    *place = PLACE_CLOSED;
    place_list(home, &ids);

    char *path = xasprintf("%s/" PLACE_FOLDER "/%s", home, name.hex);
    bool ok = (ids.count < (size_t)KEPT_FOR_EACH * most ||
               error_refuse(error, "%zu live guests are kept, which is all that max-guests allows; end one",
                            ids.count)) &&
              place_check_room(home, most, error) && make_folders(path, error) &&
              place_open(place, home, name.hex, error);

    free(path);
    strings_free(&ids);
    return ok;
}

int64_t place_count_bytes(const struct place *place)
{
    struct strings files = {0};
    struct stat status;
    int64_t bytes = 0;

    list_every_file(place->path, &files);
    for (size_t i = 0; i < files.count; i++)
        if (stat(files.items[i], &status) == 0 && status.st_nlink)
            bytes += status.st_blocks * S_BLKSIZE / (int64_t)status.st_nlink;
    strings_free(&files);
    return bytes;
}

bool place_check_name(const char *name, struct error *error)
{
    size_t length = strspn(name, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_.");

    return (length && length <= NAME_BYTES && !name[length] && !strchr("-.", *name)) ||
           error_refuse(error,
                        "a checkpoint's name has up to %d letters, digits, dashes and dots, and starts with "
                        "a letter or a digit",
                        NAME_BYTES);
}

json_object *place_read(int folder, const char *name, struct error *error)
{
    json_object *document = json_read(folder, name, error);

    if (!document || json_int(document, "format") == LIVE_FORMAT)
        return document;
    error_refuse(error, "%s has format %ld, and this version reads format %d", name,
                 json_int(document, "format"), LIVE_FORMAT);
    json_object_put(document);
    return NULL;
}
