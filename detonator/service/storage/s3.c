/*
 * A run's files are named by their hashes and never overwritten, and so is the list of them. That list's hash
 * is the edition, which the queue takes only from the holder of the lease. So what a late worker uploads is
 * never read.
 */
#include "detonator/service/storage/s3.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/memory.h"
#include "common/text.h"
#include "detonator/results/rule_plan.h"
#include "detonator/service/storage/trees.h"

#define LIST_FORMAT 1
#define LIST_NAME "files.json"
#define MIRROR_RECORD ".listing"

struct key {
    char text[1024];
};

static struct key key_of_sample(const char *sha256)
{
    struct key key;

    snprintf(key.text, sizeof key.text, "samples/%s", sha256);
    return key;
}

/* With no name, it is what all the keys of the task in that folder start with. */
static struct key key_of_task(const char *folder, int64_t id, const char *name, const char *sha256)
{
    struct key key;

    snprintf(key.text, sizeof key.text, "%s/%ld/%s%s%.32s", folder, id, name, *sha256 ? "." : "", sha256);
    return key;
}

static bool stays_below(const char *name)
{
    return *name && *name != '/' && !text_ends_with(name, "/") && !text_fits_any(name, ".. ../* */.. */../*");
}

/* Takes over the path, and returns it if `ok`. A copy's date is that of its last use. */
static char *hand_over(char *path, bool ok)
{
    utimensat(AT_FDCWD, path, NULL, 0);
    if (ok)
        return path;
    free(path);
    return NULL;
}

static bool fetch(struct storage *storage, struct key key, const char *path, const char *sha256,
                  struct error *error)
{
    return access(path, F_OK) == 0 ||
           (tree_make_place(path, error) && bucket_get(storage->bucket, key.text, path, sha256, error));
}

static bool keep_sample(struct storage *storage, const char *sha256, const char *staged, struct error *error)
{
    bool has;

    return bucket_has(storage->bucket, key_of_sample(sha256).text, &has, error) &&
           (has ||
            (*staged ? bucket_put(storage->bucket, key_of_sample(sha256).text, staged, sha256, error)
                     : error_refuse(error, "the file %.12s is no longer stored; submit it again", sha256)));
}

static char *fetch_sample(struct storage *storage, const char *sha256, struct error *error)
{
    char *path = xasprintf("%s/" STORAGE_COPIES "/sample-%s", storage->home, sha256);

    return hand_over(path, fetch(storage, key_of_sample(sha256), path, sha256, error));
}

static bool remove_sample(struct storage *storage, const char *sha256, struct error *error)
{
    return bucket_remove(storage->bucket, key_of_sample(sha256).text, error);
}

/* `stored` has the keys that a revision need not send again. */
static bool send_file(struct storage *storage, int64_t id, const char *path, json_object *file,
                      json_object *stored, struct error *error)
{
    struct digest digest;

    if (!digest_of_file(path, &digest, error))
        return false;

    struct key key = key_of_task("tasks", id, json_text(file, "path"), digest.hex);

    json_set_text(file, "sha256", digest.hex);
    return json_member(stored, key.text + strlen(key_of_task("tasks", id, "", "").text)) ||
           bucket_put(storage->bucket, key.text, path, digest.hex, error);
}

static bool keep_run(struct storage *storage, int64_t id, const char *folder, bool replace,
                     json_object *index, struct error *error)
{
    json_object *list = json_object_new_object(), *self = json_object_new_object();
    json_object *files = json_set(list, "files", tree_list(folder, error));
    json_object *stored =
        files ? bucket_list(storage->bucket, key_of_task("tasks", id, "", "").text, false, error) : NULL;
    char *list_path = storage_scratch_name(storage->home, "list");
    bool ok = stored != NULL;

    (void)replace;
    for (size_t i = 0; ok && i < json_count(files); i++) {
        char *path = xasprintf("%s/%s", folder, json_text(json_at(files, i), "path"));

        ok = send_file(storage, id, path, json_at(files, i), stored, error);
        free(path);
    }
    json_set_int(list, "format", LIST_FORMAT);
    json_set_text(self, "path", LIST_NAME);
    ok = ok && json_write(AT_FDCWD, list_path, list, error) &&
         send_file(storage, id, list_path, self, stored, error);
    json_set_text(index, "edition", json_text(self, "sha256"));
    unlink(list_path);
    free(list_path);
    json_object_put(stored);
    json_object_put(self);
    json_object_put(list);
    return ok;
}

static json_object *list_run(struct storage *storage, int64_t id, const char *edition, struct error *error)
{
    char *path = xasprintf("%s/" STORAGE_COPIES "/list-%s", storage->home, edition);

    path =
        hand_over(path, fetch(storage, key_of_task("tasks", id, LIST_NAME, edition), path, edition, error));

    json_object *list = path ? json_read(AT_FDCWD, path, error) : NULL;
    json_object *files =
        json_int(list, "format") == LIST_FORMAT ? json_object_get(json_member(list, "files")) : NULL;

    if (list && !files)
        error_refuse(error,
                     "the files of task %ld are listed in format %ld, and this version reads format %d", id,
                     json_int(list, "format"), LIST_FORMAT);
    json_object_put(list);
    free(path);
    return files;
}

static char *fetch_run(struct storage *storage, int64_t id, const char *edition, const char *name,
                       struct error *error)
{
    json_object *files = list_run(storage, id, edition, error);
    char *folder = xasprintf("%s/" STORAGE_COPIES "/task-%ld-%.32s", storage->home, id, edition);
    bool ok = files != NULL;

    utimensat(AT_FDCWD, folder, NULL, 0);
    for (size_t i = 0; ok && i < json_count(files); i++) {
        const char *own = json_text(json_at(files, i), "path"),
                   *sha256 = json_text(json_at(files, i), "sha256");
        char *path = xasprintf("%s/%s", folder, own);

        if (stays_below(own) && (!name || strcmp(name, own) == 0))
            ok = fetch(storage, key_of_task("tasks", id, own, sha256), path, sha256, error);
        free(path);
    }
    json_object_put(files);
    return hand_over(folder, ok);
}

/* Fetches into `folder` each of the objects, or with none, removes each. */
static bool act_on_each(struct storage *storage, const char *prefix, json_object *objects, const char *folder,
                        struct error *error)
{
    bool ok = objects != NULL;

    if (!ok)
        return false;
    json_object_object_foreach (objects, name, tag) {
        char *key = xasprintf("%s%s", prefix, name), *path = xasprintf("%s/%s", folder ? folder : "", name);

        (void)tag;
        if (ok && !folder)
            ok = bucket_remove(storage->bucket, key, error);
        else if (ok && stays_below(name))
            ok = tree_make_place(path, error) && bucket_get(storage->bucket, key, path, NULL, error);
        free(path);
        free(key);
    }
    return ok;
}

static bool act_on_task(struct storage *storage, const char *kind, int64_t id, const char *folder,
                        struct error *error)
{
    struct key prefix = key_of_task(kind, id, "", "");
    json_object *objects = bucket_list(storage->bucket, prefix.text, false, error);
    bool ok = act_on_each(storage, prefix.text, objects, folder, error);

    json_object_put(objects);
    return ok;
}

static bool remove_run(struct storage *storage, int64_t id, struct error *error)
{
    return act_on_task(storage, "tasks", id, NULL, error);
}

static int64_t last_run(struct storage *storage, struct error *error)
{
    json_object *folders = bucket_list(storage->bucket, "tasks/", true, error);
    int64_t last = folders ? json_highest_key(folders) : -1;

    json_object_put(folders);
    return last;
}

static bool send_plainly(struct storage *storage, const char *key, const char *path, struct error *error)
{
    struct digest digest;

    return digest_of_file(path, &digest, error) && bucket_put(storage->bucket, key, path, digest.hex, error);
}

static bool keep_failure(struct storage *storage, int64_t id, const char *attempt, const char *folder,
                         struct error *error)
{
    struct strings paths = {0};
    bool ok = list_files(folder, &paths, error);

    for (size_t i = 0; ok && i < paths.count; i++) {
        char *key = xasprintf("%s%s", key_of_task(STORAGE_FAILURES, id, attempt, "").text,
                              paths.items[i] + strlen(folder));

        ok = send_plainly(storage, key, paths.items[i], error);
        free(key);
    }
    strings_free(&paths);
    return ok;
}

static char *fetch_failures(struct storage *storage, int64_t id, struct error *error)
{
    char *folder = xasprintf("%s/" STORAGE_COPIES "/failures-%ld", storage->home, id);

    return hand_over(folder, act_on_task(storage, STORAGE_FAILURES, id, folder, error));
}

static bool remove_failures(struct storage *storage, int64_t id, struct error *error)
{
    return act_on_task(storage, STORAGE_FAILURES, id, NULL, error);
}

static bool drop_withdrawn(const char *folder, json_object *objects, struct error *error)
{
    struct strings paths = {0};
    bool ok = list_files(folder, &paths, error);

    for (size_t i = 0; ok && i < paths.count; i++)
        ok = json_member(objects, paths.items[i] + strlen(folder) + 1) || remove_tree(paths.items[i], error);
    strings_free(&paths);
    return ok;
}

/* The listing has each object's tag, so nothing is fetched while it stays the same. */
static bool fetch_rules(struct storage *storage, struct error *error)
{
    int folder = make_folders(storage->rules, error) ? open(storage->rules, O_RDONLY | O_CLOEXEC) : -1;
    bool ok = (folder >= 0 && flock(folder, LOCK_EX) == 0) ||
              error_system(error, "cannot write in %s", storage->rules);
    struct error absent;
    json_object *objects = ok ? bucket_list(storage->bucket, "rules/", false, error) : NULL,
                *before = json_read(folder, MIRROR_RECORD, &absent);

    ok = objects && (json_object_equal(objects, before) ||
                     (act_on_each(storage, "rules/", objects, storage->rules, error) &&
                      drop_withdrawn(storage->rules, objects, error) &&
                      json_write(folder, MIRROR_RECORD, objects, error)));
    json_object_put(before);
    json_object_put(objects);
    close_fd(&folder);
    return ok;
}

static bool keep_rule(struct storage *storage, const char *name, const char *path, struct error *error)
{
    char *key = xasprintf("rules/%s", name);
    bool ok = send_plainly(storage, key, path, error);

    free(key);
    return ok;
}

static bool remove_rule(struct storage *storage, const char *name, struct error *error)
{
    char *key = xasprintf("rules/%s", name);
    bool ok = bucket_remove(storage->bucket, key, error);

    free(key);
    return ok;
}

struct storage *s3_open(const struct site *site, struct error *error)
{
    char *scratch = storage_scratch(site->home);
    struct bucket *bucket =
        make_folders(scratch, error) ? bucket_open(site->store_url, site->endpoint, error) : NULL;

    free(scratch);
    if (!bucket)
        return NULL;
    return storage_make(site->home, bucket_name(bucket), RULES_SHARED,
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
                                         .fetch_rules = fetch_rules,
                                         .bucket = bucket,
                                         .close_bucket = bucket_close});
}
