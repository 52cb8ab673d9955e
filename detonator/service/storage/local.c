/* The queue's files in the state folder. */
#include "detonator/service/storage/storage.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/limits.h"
#include "common/memory.h"
#include "detonator/results/rule_plan.h"
#include "detonator/service/storage/trees.h"

static char *fetch_sample(struct storage *storage, const char *sha256, struct error *error)
{
    (void)error;
    return xasprintf("%s/samples/%s", storage->home, sha256);
}

/* The folder is synced even if the file was there, since whoever put it there may have died before that. */
static bool keep_sample(struct storage *storage, const char *sha256, const char *staged, struct error *error)
{
    char *path = fetch_sample(storage, sha256, error);
    bool ok = access(path, F_OK) == 0 ||
              (*staged ? rename(staged, path) == 0 || error_system(error, "cannot store the file")
                       : error_refuse(error, "the file %.12s is no longer stored; submit it again", sha256));

    ok = ok && tree_sync_name(path, error);
    free(path);
    return ok;
}

/* Takes over the path. */
static bool remove_path(char *path, struct error *error)
{
    bool ok = remove_tree(path, error);

    free(path);
    return ok;
}

static bool remove_sample(struct storage *storage, const char *sha256, struct error *error)
{
    return remove_path(fetch_sample(storage, sha256, error), error);
}

static bool keep_run(struct storage *storage, int64_t id, const char *folder, bool replace,
                     json_object *index, struct error *error)
{
    char *path = storage_task(storage->home, id);
    bool ok = tree_publish(folder, path, replace, error);

    (void)index;
    free(path);
    return ok;
}

static char *fetch_run(struct storage *storage, int64_t id, const char *edition, const char *name,
                       struct error *error)
{
    (void)edition, (void)name, (void)error;
    return storage_task(storage->home, id);
}

static json_object *list_run(struct storage *storage, int64_t id, const char *edition, struct error *error)
{
    char *folder = storage_task(storage->home, id);
    json_object *files = tree_list(folder, error);

    (void)edition;
    free(folder);
    return files;
}

/* It is moved away first, so that nothing finds a part of it. */
static bool remove_run(struct storage *storage, int64_t id, struct error *error)
{
    char *path = storage_task(storage->home, id), *gone = storage_scratch_name(storage->home, "gone");
    bool ok = remove_tree(rename(path, gone) == 0 ? gone : path, error);

    free(gone);
    free(path);
    return ok;
}

static int64_t last_run(struct storage *storage, struct error *error)
{
    char *path = xasprintf("%s/tasks", storage->home);
    DIR *folder = opendir(path);
    int64_t last = 0;

    (void)error;
    for (struct dirent *entry; folder && (entry = readdir(folder));) {
        int64_t number = strtoll(entry->d_name, NULL, 10);

        last = number > last ? number : last;
    }
    if (folder)
        closedir(folder);
    free(path);
    return last;
}

static char *fetch_failures(struct storage *storage, int64_t id, struct error *error)
{
    (void)error;
    return xasprintf("%s/" STORAGE_FAILURES "/%ld", storage->home, id);
}

static bool keep_failure(struct storage *storage, int64_t id, const char *attempt, const char *folder,
                         struct error *error)
{
    char *path = xasprintf("%s/" STORAGE_FAILURES "/%ld/%s", storage->home, id, attempt);
    bool ok = tree_make_place(path, error) && remove_tree(path, error) &&
              (rename(folder, path) == 0 || error_system(error, "cannot make %s", path));

    free(path);
    return ok;
}

static bool remove_failures(struct storage *storage, int64_t id, struct error *error)
{
    return remove_path(fetch_failures(storage, id, error), error);
}

static bool keep_rule(struct storage *storage, const char *name, const char *path, struct error *error)
{
    char *kept = xasprintf("%s/%s", storage->rules, name);
    struct buffer text = {0};
    bool ok = read_file(AT_FDCWD, path, LIMIT_RULE_FILE_BYTES, &text, error) &&
              tree_make_place(kept, error) && write_file(AT_FDCWD, kept, text.data, text.length, error) &&
              tree_sync_one(AT_FDCWD, kept, error) && tree_sync_name(kept, error);

    buffer_free(&text);
    free(kept);
    return ok;
}

static bool remove_rule(struct storage *storage, const char *name, struct error *error)
{
    char *kept = xasprintf("%s/%s", storage->rules, name);
    bool ok = remove_tree(kept, error) && tree_sync_name(kept, error);

    free(kept);
    return ok;
}

static bool fetch_rules(struct storage *storage, struct error *error)
{
    (void)storage, (void)error;
    return true;
}

struct storage *storage_open_local(const struct site *site, struct error *error)
{
    FOR_EACH_WORD (name, "samples", "tasks", "scratch") {
        char *path = xasprintf("%s/%s", site->home, name);
        bool ok = make_folders(path, error);

        free(path);
        if (!ok)
            return NULL;
    }
    return storage_make(site->home, "local files", RULES_KEPT,
                        (struct storage){.keep_sample = keep_sample,
                                         .fetch_sample = fetch_sample,
                                         .remove_sample = remove_sample,
                                         .keep_run = keep_run,
                                         .fetch_run = fetch_run,
                                         .list_run = list_run,
                                         .remove_run = remove_run,
                                         .last_run = last_run,
                                         .keep_failure = keep_failure,
                                         .fetch_failures = fetch_failures,
                                         .remove_failures = remove_failures,
                                         .keep_rule = keep_rule,
                                         .remove_rule = remove_rule,
                                         .fetch_rules = fetch_rules});
}
