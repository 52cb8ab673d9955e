#include "images/image.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "common/layout.h"
#include "common/limits.h"
#include "common/stored/digest.h"
#include "images/script.h"

static const char *const image_files[] = {"kernel", "root", "modules", "ready", "initramfs", NULL};

struct build {
    const char *name;
    enum image_effort effort;
    const struct progress *progress;
    char *path, *log, *downloads, *recipe, *agent;
    struct digest recipe_digest;
};

static bool take_over(const struct build *build, const struct stored *old, const char *folder,
                      json_object *manifest, struct error *error)
{
    bool ok = true;

    for (size_t i = 0; ok && i < IMAGE_INITRAMFS; i++) {
        char *from = xasprintf("%s/%s", build->path, image_files[i]);
        char *to = xasprintf("%s/%s", folder, image_files[i]);

        ok = link(from, to) == 0 || error_system(error, "cannot link to %s", from);
        free(to);
        free(from);
    }
    json_share(manifest, "recipe", old->manifest);
    json_share(manifest, "memory_mib", old->manifest);
    json_share(manifest, "packages", old->manifest);
    return ok;
}

/* Reads and removes a file that the script left for the manifest. */
static bool take_note(const char *folder, const char *name, struct buffer *text, struct error *error)
{
    char *path = xasprintf("%s/%s", folder, name);
    bool ok = read_file(AT_FDCWD, path, MIB, text, error) && remove_tree(path, error);

    free(path);
    return ok;
}

static void list_packages(json_object *packages, const char *text)
{
    char *copy = xstrdup(text), *rest = copy;

    for (char *name, *version; (name = strsep(&rest, "\t")) && (version = strsep(&rest, "\n"));)
        json_put_bytes(packages, name, version);
    free(copy);
}

static bool install(const struct build *build, const char *folder, json_object *manifest, struct error *error)
{
    struct buffer memory = {0}, packages = {0};
    bool ok = script_run("build-root.sh", (const char *[]){build->recipe, build->downloads, folder, NULL},
                         build->log, build->progress, error) &&
              take_note(folder, "memory", &memory, error) && take_note(folder, "packages", &packages, error);

    json_put_text(manifest, "recipe", build->recipe_digest.hex);
    json_put_int(manifest, "memory_mib", strtol(buffer_text(&memory), NULL, 10));
    list_packages(json_put(manifest, "packages", json_object_new_object()), buffer_text(&packages));
    buffer_free(&packages);
    buffer_free(&memory);
    return ok;
}

static bool build_files(void *context, const char *folder, json_object *manifest, const char *why,
                        struct error *error)
{
    const struct build *build = context;
    struct stored old = {0};
    struct error unusable;
    bool ok, exists = store_open(&(struct store_item){build->path, NULL, image_files}, STORE_QUICK, &old,
                                 &unusable);
    bool current = json_text_is(old.manifest, "recipe", build->recipe_digest.hex);

    unlink(build->log);
    json_put_text(manifest, "name", build->name);
    if (exists && (build->effort == IMAGE_AS_BUILT || (build->effort == IMAGE_CURRENT && current))) {
        progress_say(build->progress, "putting this version's agent into the image \"%s\"", build->name);
        ok = take_over(build, &old, folder, manifest, error);
    } else if (build->effort == IMAGE_AS_BUILT) {
        ok = error_set(error, "%s; run: detonator image build %s", unusable.message, build->name);
    } else {
        progress_say(build->progress, "building the image \"%s\", since %s", build->name,
                     exists && !current ? "its recipe has changed" : why);
        ok = install(build, folder, manifest, error);
    }
    stored_close(&old);
    return ok && script_run("build-initramfs.sh", (const char *[]){build->agent, folder, NULL}, build->log,
                            build->progress, error);
}

static bool obtain(struct build *build, struct stored *image, struct error *error)
{
    struct digest key;
    struct store_item item = {build->path, key.hex, image_files};
    struct store_builder builder = {build_files, build, build->effort == IMAGE_AFRESH, build->progress};

    if (!digest_of_program(build->agent, &key, error) ||
        (build->effort != IMAGE_AS_BUILT && !digest_of_path(build->recipe, &build->recipe_digest, error)) ||
        !store_obtain(&item, &builder, image, error))
        return false;
    if (build->effort == IMAGE_AS_BUILT || json_text_is(image->manifest, "recipe", build->recipe_digest.hex))
        return true;
    stored_close(image);
    builder.always = true;
    return store_obtain(&item, &builder, image, error);
}

static bool is_plain_name(const char *name)
{
    return *name && name[strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789-_")] == '\0';
}

bool image_obtain(const char *home, const char *name, enum image_effort effort,
                  const struct progress *progress, struct stored *image, struct error *error)
{
    char *recipes = layout_data("recipes");
    struct build build = {
        .name = name,
        .effort = effort,
        .progress = progress,
        .path = xasprintf("%s/images/%s", home, name),
        .log = xasprintf("%s/images/%s.log", home, name),
        .downloads = xasprintf("%s/downloads/%s", home, name),
        .recipe = xasprintf("%s/%s", recipes, name),
        .agent = layout_program("agent"),
    };
    bool ok;

    if (!is_plain_name(name) || (access(build.recipe, F_OK) < 0 && access(build.path, F_OK) < 0))
        ok = error_refuse(error, "there is no image \"%s\"; the recipes are in %s", name, recipes);
    else
        ok = obtain(&build, image, error) || error_prefix(error, "cannot use the image \"%s\"", name);
    free(build.agent);
    free(build.recipe);
    free(build.downloads);
    free(build.log);
    free(build.path);
    free(recipes);
    return ok;
}

bool image_verify(const char *home, const char *name, struct stored *image, struct error *error)
{
    char *path = xasprintf("%s/images/%s", home, name);
    bool ok = store_open(&(struct store_item){path, NULL, image_files}, STORE_HASH_ALL, image, error);

    free(path);
    return ok;
}

bool image_check_built(const char *home, const char *name, struct error *error)
{
    char *path = xasprintf("%s/images/%s", home, name);
    bool ok =
        access(path, F_OK) == 0 ||
        error_set(error, "the image \"%s\" has not been built; run: detonator image build %s", name, name);

    free(path);
    return ok;
}
