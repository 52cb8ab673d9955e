#include "detonator/service/folder/inputs.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/stored/digest.h"
#include "common/text.h"
#include "detonator/service/folder/admission.h"
#include "detonator/service/log.h"
#include "detonator/service/queue/outgoing.h"
#include "detonator/service/storage/trees.h"

int folder_open(int parent, const char *name, mode_t mode)
{
    if (mode && mkdirat(parent, name, mode) < 0 && errno != EEXIST)
        return -1;
    return openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
}

void folder_list(int folder, struct strings *names)
{
    struct dirent **entries = NULL;
    int count = folder < 0 ? 0 : scandirat(folder, ".", &entries, NULL, versionsort);

    for (int i = 0; i < count; i++) {
        if (!text_fits_any(entries[i]->d_name, ". .."))
            strings_add(names, "%s", entries[i]->d_name);
        free(entries[i]);
    }
    free(entries);
}

/* One input's folder under .taken, and what it holds. */
struct holding {
    int place, taken, own;
    char *key;
    const char *random;
    struct strings names;
    const char *file, *options; /* either may be NULL */
};

static void look_inside(struct holding *holding)
{
    folder_list(holding->own, &holding->names);
    for (size_t i = 0; i < holding->names.count; i++) {
        const char *name = holding->names.items[i];

        *(text_fits(name, "*" INPUT_OPTIONS) ? &holding->options : &holding->file) = name;
    }
}

/* Takes over `key`. Call close_holding whether or not it fails. */
static bool open_holding(const struct inbox *inbox, char *key, mode_t mode, struct holding *holding)
{
    char *slash = strrchr(key, '/');

    *holding = (struct holding){.place = -1, .taken = -1, .own = -1, .key = key, .random = slash + 1};
    *slash = '\0';
    holding->place = folder_open(inbox->fd, key, 0);
    *slash = '/';
    return holding->place >= 0 && (holding->taken = folder_open(holding->place, FOLDER_TAKEN, mode)) >= 0 &&
           (holding->own = folder_open(holding->taken, holding->random, mode)) >= 0;
}

/* Its folders go as soon as they are empty. */
static void close_holding(struct holding *holding)
{
    if (unlinkat(holding->taken, holding->random, AT_REMOVEDIR) == 0) {
        fsync(holding->taken);
        unlinkat(holding->place, FOLDER_TAKEN, AT_REMOVEDIR);
    }
    close_fd(&holding->own);
    close_fd(&holding->taken);
    close_fd(&holding->place);
    strings_free(&holding->names);
    free(holding->key);
}

/* Network file systems lack RENAME_NOREPLACE. */
bool folder_move(int from, const char *name, int to, const char *new_name)
{
    if (renameat2(from, name, to, new_name, RENAME_NOREPLACE) == 0)
        return true;
    return errno == EINVAL && faccessat(to, new_name, F_OK, AT_SYMLINK_NOFOLLOW) < 0 &&
           renameat(from, name, to, new_name) == 0;
}

/* Options with no file are those of a taking that was cut short, and go back to wait for it. */
static bool admit(const struct inbox *inbox, struct holding *holding, struct error *error)
{
    look_inside(holding);
    if (!holding->file && holding->options)
        folder_move(holding->own, holding->options, holding->place, holding->options);
    if (!holding->file)
        return true;
    return tree_sync_one(holding->own, ".", error) && tree_sync_one(holding->taken, ".", error) &&
           tree_sync_one(holding->place, ".", error) &&
           admission_submit(inbox,
                            &(struct admission){holding->key, holding->own, holding->file, holding->options},
                            error);
}

static bool take_options(const struct holding *holding, const char *name, const char *listed)
{
    char *options = listed ? xstrdup(listed) : xasprintf("%s" INPUT_OPTIONS, name);
    bool ok = renameat(holding->place, options, holding->own, options) == 0 || errno == ENOENT ||
              errno == ENAMETOOLONG;

    free(options);
    return ok;
}

bool inputs_take(const struct inbox *inbox, const char *place, const char *name, const char *options,
                 struct error *error)
{
    struct holding holding;
    struct error later;
    bool ok = (open_holding(inbox, xasprintf("%s/%.24s", place, digest_random().hex), 0700, &holding) &&
               take_options(&holding, name, options) &&
               (renameat(holding.place, name, holding.own, name) == 0 || errno == ENOENT)) ||
              error_system(error, "cannot take %s from the watched folder", name);

    ok = admit(inbox, &holding, ok ? error : &later) && ok;
    close_holding(&holding);
    return ok;
}

bool inputs_recover(const struct inbox *inbox, const char *place, struct error *error)
{
    int folder = folder_open(inbox->fd, place, 0), taken = folder_open(folder, FOLDER_TAKEN, 0);
    struct strings names = {0};
    bool ok = true;

    folder_list(taken, &names);
    close_fd(&taken);
    close_fd(&folder);
    for (size_t i = 0; i < names.count; i++) {
        struct holding holding;
        bool known;

        if (open_holding(inbox, xasprintf("%s/%s", place, names.items[i]), 0, &holding))
            ok = queue_has_input(inbox->queue, holding.key, &known, error) &&
                 (known || admit(inbox, &holding, error)) && ok;
        close_holding(&holding);
    }
    strings_free(&names);
    return ok;
}

/* A writer on another computer may have paused for longer than we waited, and then gone on. */
static bool has_changed(const struct holding *holding, json_object *result)
{
    struct error ignored;
    struct digest digest;
    int fd = *json_text(result, "sha256") ? admission_open(holding->own, holding->file, &ignored) : -1;
    bool changed =
        fd >= 0 && digest_of_fd(fd, &digest, &ignored) && !json_text_is(result, "sha256", digest.hex);

    close_fd(&fd);
    return changed;
}

/* A subfolder may be a file system of its own, and then has its own folder for these. */
static bool move_aside(const struct inbox *inbox, const struct holding *holding, const char *name,
                       const char *title, const char *ending)
{
    char *new_name = xasprintf("%s%s", title, ending);
    bool moved = false;

    for (int attempt = 0; !moved && attempt < 2; attempt++) {
        int refused = folder_open(attempt ? holding->place : inbox->fd, FOLDER_REFUSED, 0777);

        moved = refused >= 0 && renameat(holding->own, name, refused, new_name) == 0;
        close_fd(&refused);
    }
    free(new_name);
    return moved;
}

/* The options go first, so that a crash leaves none without their file. */
static bool release(const struct inbox *inbox, const struct holding *holding, json_object *result,
                    const char *title)
{
    bool changed = holding->file && has_changed(holding, result),
         done = !changed && json_text_is(result, "status", "reported");

    if (holding->options &&
        !(changed && folder_move(holding->own, holding->options, holding->place, holding->options)) &&
        !(done ? unlinkat(holding->own, holding->options, 0) == 0
               : move_aside(inbox, holding, holding->options, title, INPUT_OPTIONS)))
        return false;
    if (changed)
        LOG("warning", {"name", TEXT(holding->file)},
            {"reason", TEXT("the file changed after it was taken, and is taken again")});
    return !holding->file ||
           (changed && folder_move(holding->own, holding->file, holding->place, holding->file)) ||
           (done ? unlinkat(holding->own, holding->file, 0) == 0
                 : move_aside(inbox, holding, holding->file, title, ""));
}

bool inputs_release(const struct inbox *inbox, const char *key, json_object *result, const char *title,
                    struct error *error)
{
    struct holding holding;
    bool there = open_holding(inbox, xstrdup(key), 0, &holding), ok = there || errno == ENOENT;

    if (there) {
        look_inside(&holding);
        ok = release(inbox, &holding, result, title);
    }
    if (!ok)
        error_system(error, "cannot move the original of task %ld", json_int(result, "task"));
    close_holding(&holding);
    return ok;
}
