#include "images/image_store.h"

#include <dirent.h>
#include <fcntl.h>
#include <glob.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/clock.h"
#include "common/layout.h"
#include "common/stored/store.h"
#include "common/text.h"
#include "images/names.h"

static struct strings list_labels(const char *folder)
{
    struct strings labels = {0};
    DIR *list = opendir(folder);

    for (const struct dirent *entry; list && (entry = readdir(list));)
        if (image_is_label(entry->d_name))
            strings_add(&labels, "%s", entry->d_name);
    if (list)
        closedir(list);
    strings_sort(&labels);
    return labels;
}

static struct strings list_images(const char *home)
{
    char *folder = xasprintf("%s/images", home);
    struct strings labels = list_labels(folder);

    free(folder);
    return labels;
}

static json_object *read_manifest(const char *home, const char *label)
{
    char *path = xasprintf("%s/images/%s/" STORE_MANIFEST, home, label);
    struct error ignored;
    json_object *manifest = json_read(AT_FDCWD, path, &ignored);

    free(path);
    return manifest;
}

static bool answers_to(json_object *manifest, const char *name)
{
    const char *at = strchr(name, '@'), *digest = at ? at + 1 : name;
    json_object *formerly = json_member(manifest, "formerly");
    bool found = text_starts_with(json_text(manifest, "digest"), digest);

    FOR_EACH_ROW (row, formerly)
        found |= text_starts_with(json_as_text(row), digest);
    return found && strlen(digest) >= IMAGE_SHORT_DIGEST;
}

char *image_store_find(const char *home, const char *name)
{
    char *path = xasprintf("%s/images/%s", home, name);
    char *found = image_is_label(name) && access(path, F_OK) == 0 ? xstrdup(name) : NULL;
    struct strings labels = found ? (struct strings){0} : list_images(home);

    for (size_t i = 0; !found && i < labels.count; i++) {
        json_object *manifest = read_manifest(home, labels.items[i]);

        found = answers_to(manifest, name) ? xstrdup(labels.items[i]) : NULL;
        json_object_put(manifest);
    }
    strings_free(&labels);
    free(path);
    return found;
}

void image_store_add_names(const char *home, struct strings *names)
{
    struct strings labels = list_images(home);

    for (size_t i = 0; i < labels.count; i++) {
        json_object *manifest = read_manifest(home, labels.items[i]),
                    *formerly = json_member(manifest, "formerly");

        strings_add(names, "%s", labels.items[i]);
        strings_add(names, "%.*s", IMAGE_SHORT_DIGEST, json_text(manifest, "digest"));
        FOR_EACH_ROW (row, formerly)
            strings_add(names, "%.*s", IMAGE_SHORT_DIGEST, json_as_text(row));
        json_object_put(manifest);
    }
    strings_free(&labels);
}

/* Takes over the path. */
static char *if_there(char *path)
{
    if (access(path, F_OK) == 0)
        return path;
    free(path);
    return NULL;
}

char *image_store_shipped_recipe(const char *name)
{
    char *recipes = layout_data("recipes");
    char *found = image_is_name(name) ? if_there(xasprintf("%s/%s", recipes, name)) : NULL;

    free(recipes);
    return found;
}

/* A shipped recipe is always this installation's, whichever one built the image. */
char *image_store_find_recipe(const char *home, const char *label)
{
    json_object *manifest = image_is_name(label) ? read_manifest(home, label) : NULL;
    const char *source = json_text(manifest, "source");
    char *found = *source && !strstr(source, "/detonator/recipes/") ? if_there(text_unescaped(source)) : NULL;

    json_object_put(manifest);
    return found ? found : image_store_shipped_recipe(label);
}

const char *image_store_root_digest(json_object *manifest)
{
    return json_text(json_member(json_member(manifest, "files"), "root"), "sha256");
}

/* The file gains a byte for each run, so its size and its date say it all. It is one hole, and takes no room.
 */
static char *path_of_uses(const char *home, json_object *manifest)
{
    return xasprintf("%s/images/%.*s.uses", home, IMAGE_SHORT_DIGEST, image_store_root_digest(manifest));
}

void image_store_count_use(const char *home, json_object *manifest)
{
    char *path = path_of_uses(home, manifest);
    int fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0644);

    if (fd >= 0 && flock(fd, LOCK_EX) == 0)
        (void)!ftruncate(fd, lseek(fd, 0, SEEK_END) + 1);
    close_fd(&fd);
    free(path);
}

static void put_date_if_any(json_object *row, const char *key, int64_t date)
{
    json_set(row, key, NULL);
    if (date)
        json_set_date(row, key, date);
}

static json_object *describe(const char *home, const char *label, json_object *manifest)
{
    json_object *row = json_object_new_object();
    char *path = path_of_uses(home, manifest);
    struct stat uses = {0};

    stat(path, &uses);
    json_set_text(row, "name", label);
    json_share(row, "digest", manifest);
    put_date_if_any(row, "built", json_int(manifest, "built"));
    json_set_int(row, "bytes", json_int(json_member(json_member(manifest, "files"), "root"), "size"));
    json_set_int(row, "runs", uses.st_size);
    put_date_if_any(row, "last_run", uses.st_mtime * SECOND);
    json_share_each(row, manifest, "base", "imported");
    free(path);
    return row;
}

json_object *image_store_list(const char *home)
{
    json_object *rows = json_object_new_array();
    char *recipes = layout_data("recipes");
    struct strings labels = list_images(home), shipped = list_labels(recipes);

    for (size_t i = 0; i < labels.count; i++) {
        json_object *manifest = read_manifest(home, labels.items[i]);

        json_append(rows, describe(home, labels.items[i], manifest));
        json_object_put(manifest);
    }
    for (size_t i = 0; i < shipped.count; i++)
        if (!json_find(rows, "name", shipped.items[i]))
            json_append(rows, describe(home, shipped.items[i], NULL));
    strings_free(&shipped);
    strings_free(&labels);
    free(recipes);
    return rows;
}

bool image_store_remove(const char *home, const char *name, struct error *error)
{
    static const char *const places[][2] = {{"images", ""},
                                            {"images", ".log"},
                                            {"downloads", ""},
                                            {"snapshots", "-kvm"},
                                            {"snapshots", "-emulated"}};
    char *label = image_store_find(home, name);

    if (!label)
        return error_refuse(error, "there is no image \"%s\"; see detonator image list", name);

    json_object *manifest = read_manifest(home, label);
    char *uses = path_of_uses(home, manifest);
    bool ok = remove_tree(uses, error);

    for (size_t i = 0; ok && i < COUNT_OF(places); i++) {
        char *path = xasprintf("%s/%s/%s%s", home, places[i][0], label, places[i][1]);

        ok = remove_tree(path, error);
        free(path);
    }

    char *pattern = xasprintf("%s/snapshots/%s-{kvm,emulated}+*", home, label);
    glob_t variants = {0};

    glob(pattern, GLOB_BRACE, NULL, &variants);
    for (size_t i = 0; ok && i < variants.gl_pathc; i++)
        ok = remove_tree(variants.gl_pathv[i], error);
    globfree(&variants);
    free(pattern);
    json_object_put(manifest);
    free(uses);
    free(label);
    return ok;
}
