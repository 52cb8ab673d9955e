#include "images/image.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/layout.h"
#include "common/limits.h"
#include "common/text.h"
#include "images/build.h"
#include "images/image_store.h"

#define MOST_BASES 8

const char *const image_files[] = {"kernel", "root", "modules", "ready", "initramfs", NULL};

struct order {
    struct image_build build;
    enum image_effort effort;
    unsigned depth; /* how many images above it are being built */
    char *label, *path, *agent;
    struct store_builder builder;
};

static bool obtain(struct order *order, const char *name, struct stored *image, struct error *error);

static bool has_same_root(const struct order *order, json_object *manifest)
{
    return !order->build.imported &&
           (!order->build.recipe_folder || json_text_is(manifest, "recipe", order->build.recipe.digest.hex));
}

static bool has_same_ready(const struct order *order, json_object *manifest)
{
    return !order->build.recipe_folder ||
           json_text_is(json_member(json_member(manifest, "files"), "ready"), "sha256",
                        digest_of_text(buffer_text(&order->build.ready)).hex);
}

/* The image keeps what it had, and still answers to its earlier digests. */
static bool take_over(const struct order *order, const struct stored *old, const char *folder,
                      json_object *manifest, struct error *error)
{
    bool ok = true;

    for (size_t i = 0; ok && i < (order->build.recipe_folder ? IMAGE_READY : IMAGE_INITRAMFS); i++) {
        char *from = xasprintf("%s/%s", order->path, image_files[i]);
        char *to = xasprintf("%s/%s", folder, image_files[i]);

        ok = link(from, to) == 0 || error_system(error, "cannot link to %s", from);
        free(to);
        free(from);
    }
    json_object_object_foreach (old->manifest, key, value)
        if (!json_object_object_get_ex(manifest, key, NULL))
            json_set(manifest, key, json_object_get(value));
    json_set_int(manifest, "format", json_int(old->manifest, "format"));
    if (!json_member(manifest, "formerly"))
        json_set_array(manifest, "formerly");
    json_include_text(json_member(manifest, "formerly"), json_text(old->manifest, "digest"));
    return ok;
}

static bool build_files(void *context, const char *folder, json_object *manifest, const char *why,
                        struct error *error)
{
    struct order *order = context;
    const struct image_build *build = &order->build;
    struct stored old = {0};
    struct error unusable;
    bool ok, exists = store_open(&(struct store_item){order->path, NULL, image_files}, STORE_QUICK, &old,
                                 &unusable);

    unlink(build->log);
    if (exists && order->effort != IMAGE_AFRESH && has_same_root(order, old.manifest)) {
        progress_say(build->progress, "putting %s into the image \"%s\"",
                     has_same_ready(order, old.manifest) ? "this version's agent" : "its new ready.sh",
                     order->label);
        ok = take_over(order, &old, folder, manifest, error);
    } else if (!build->recipe_folder && !build->imported) {
        ok = error_set(error, "%s; run: detonator image build %s", unusable.message, order->label);
    } else {
        progress_say(build->progress, "building the image \"%s\", since %s", order->label,
                     exists && order->effort != IMAGE_AFRESH ? "its recipe or its base has changed" : why);
        json_set_text(manifest, "name", order->label);
        ok = image_build_root(build, folder, manifest, error);
        if (ok && exists)
            order->builder.keep_old_as =
                xasprintf("%s@%.*s", order->path, IMAGE_SHORT_DIGEST, json_text(old.manifest, "digest"));
    }
    stored_close(&old);
    return ok && image_build_start(build, order->agent, folder, error);
}

/* A base that has no recipe here, such as an imported one, is taken as it is. */
static bool obtain_base(struct order *order, const char *name, struct error *error)
{
    struct order base = {.build = {.home = order->build.home, .progress = order->build.progress},
                         .effort = IMAGE_CURRENT,
                         .depth = order->depth + 1};

    if (base.depth > MOST_BASES || strcmp(name, order->label) == 0)
        return error_refuse(error, "its bases go round in a circle");
    return obtain(&base, name, &order->build.base, error);
}

/* A base's ready script runs first, in a shell of its own. */
static bool join_ready_scripts(struct image_build *build, struct error *error)
{
    struct cursor inherited = {0};

    if (build->base.manifest && !map_file(build->base.fds[IMAGE_READY], &inherited, error))
        return false;
    if (inherited.left) {
        buffer_add_text(&build->ready, "(\n");
        buffer_add(&build->ready, inherited.data, inherited.left);
        buffer_add_text(&build->ready, "\n)\n[ $? = 0 ] || exit 1\n");
    }
    buffer_add_text(&build->ready, buffer_text(&build->recipe.ready));
    unmap_file(inherited);
    return build->ready.length <= LIMIT_ARGUMENT_BYTES ||
           error_refuse(error, "its ready.sh and its base's are longer than %lu KiB",
                        LIMIT_ARGUMENT_BYTES / KIB);
}

static bool read_recipe(struct order *order, struct error *error)
{
    struct image_build *build = &order->build;

    if (!recipe_read(build->recipe_folder, &build->recipe, error) ||
        (*recipe_word(&build->recipe, "base") &&
         !obtain_base(order, recipe_word(&build->recipe, "base"), error)))
        return false;

    char *both = xasprintf("%s %s", build->recipe.digest.hex, image_store_root_digest(build->base.manifest));

    build->recipe.digest = digest_of_text(both);
    free(both);
    return join_ready_scripts(build, error);
}

static bool open_or_build(struct order *order, struct stored *image, struct error *error)
{
    struct digest key;
    struct store_item item = {order->path, key.hex, image_files};

    order->builder = (struct store_builder){.build = build_files,
                                            .context = order,
                                            .always = order->effort == IMAGE_AFRESH,
                                            .progress = order->build.progress};
    if (!digest_of_program(order->agent, &key, error) ||
        (order->build.recipe_folder && !read_recipe(order, error)) ||
        (order->build.imported && !obtain_base(order, IMAGE_DEFAULT, error)) ||
        !store_obtain(&item, &order->builder, image, error))
        return false;
    if (order->builder.always ||
        (has_same_root(order, image->manifest) && has_same_ready(order, image->manifest)))
        return true;
    stored_close(image);
    order->builder.always = true;
    return store_obtain(&item, &order->builder, image, error);
}

static bool take_recipe_path(struct order *order, const char *path, struct error *error)
{
    order->build.recipe_folder = realpath(path, NULL);
    if (!order->build.recipe_folder)
        return error_refuse(error, "cannot read the recipe %s: %m", path);
    order->label = xstrdup(basename(order->build.recipe_folder));
    text_lower(order->label);
    return true;
}

/* Sets the label, and the recipe's folder if one is wanted and there is one. */
static bool locate(struct order *order, const char *name, struct error *error)
{
    struct image_build *build = &order->build;
    bool is_path = order->effort != IMAGE_AS_BUILT && !build->imported && strchr(name, '/');

    if (is_path && !take_recipe_path(order, name, error))
        return false;
    if (!is_path)
        order->label = build->imported ? xstrdup(name) : image_store_find(build->home, name);
    if (is_path || build->imported)
        return image_check_name(order->label, error);

    char *recipe = image_store_find_recipe(build->home, order->label ? order->label : name);

    if (!order->label && !recipe)
        return error_refuse(error, "there is no image \"%s\"; see detonator image list", name);
    order->label = order->label ? order->label : xstrdup(name);
    if (order->effort == IMAGE_AS_BUILT)
        free(recipe);
    else
        build->recipe_folder = recipe;
    return order->effort != IMAGE_AFRESH || build->recipe_folder ||
           error_refuse(error, "the image \"%s\" has no recipe to build it from", name);
}

static bool obtain(struct order *order, const char *name, struct stored *image, struct error *error)
{
    bool ok = locate(order, name, error);

    if (ok) {
        order->path = xasprintf("%s/images/%s", order->build.home, order->label);
        order->build.log = xasprintf("%s.log", order->path);
        order->build.afresh = order->effort == IMAGE_AFRESH;
        order->agent = layout_program("agent");
        ok = open_or_build(order, image, error) ||
             (!order->depth && error_prefix(error, "cannot use the image \"%s\"", order->label));
    }
    if (ok)
        json_set_text(image->manifest, "label", order->label);
    image_build_free(&order->build);
    free(order->builder.keep_old_as);
    free(order->agent);
    free(order->path);
    free(order->label);
    return ok;
}

bool image_obtain(const char *home, const char *name, enum image_effort effort,
                  const struct progress *progress, struct stored *image, struct error *error)
{
    return obtain(&(struct order){.build = {.home = home, .progress = progress}, .effort = effort}, name,
                  image, error);
}

bool image_import(const char *home, const char *name, const char *source, const struct progress *progress,
                  struct stored *image, struct error *error)
{
    char *shipped = image_store_shipped_recipe(name), *whole = realpath(source, NULL);
    struct order order = {.build = {.home = home, .progress = progress, .imported = whole},
                          .effort = IMAGE_AFRESH};
    bool ok = (whole || error_refuse(error, "cannot read %s: no such file or folder", source)) &&
              (!shipped || error_refuse(error, "\"%s\" is the name of a shipped image", name)) &&
              obtain(&order, name, image, error);

    free(whole);
    free(shipped);
    return ok;
}

bool image_verify(const char *home, const char *name, struct stored *image, struct error *error)
{
    char *label = image_store_find(home, name), *path = xasprintf("%s/images/%s", home, label ? label : name);
    bool ok = store_open(&(struct store_item){path, NULL, image_files}, STORE_HASH_ALL, image, error);

    if (ok)
        json_set_text(image->manifest, "label", basename(path));
    free(path);
    free(label);
    return ok;
}

bool image_check_name(const char *name, struct error *error)
{
    return image_is_name(name) ||
           error_refuse(error, "\"%s\" cannot name an image: use small letters, digits, - and _", name);
}

bool image_check_built(const char *home, const char *name, struct error *error)
{
    char *label = image_store_find(home, name);
    bool ok = label || error_set(error, "the image \"%s\" has not been built; run: detonator image build %s",
                                 name, name);

    free(label);
    return ok;
}

bool image_runs(const struct stored *image, enum platform platform)
{
    return platform == PLATFORM_LINUX ||
           json_has_text(json_member(image->manifest, "runs"), platform_name(platform));
}
