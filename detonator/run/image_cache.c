#include "detonator/run/image_cache.h"

#include <stdlib.h>
#include <string.h>

#include "detonator/run/snapshot.h"
#include "images/image.h"

static bool open_image(const struct image_cache *image_cache, const char *name, struct stored *image,
                       struct error *error)
{
    const struct run_request *request = image_cache->request;

    return image->manifest ||
           image_obtain(request->home, name, request->builds_image ? IMAGE_CURRENT : IMAGE_AS_BUILT,
                        image_cache->progress, image, error);
}

const struct prepared_image *image_cache_open(struct image_cache *image_cache, struct error *error)
{
    struct prepared_image *own = image_cache->by_platform;

    return open_image(image_cache, image_cache->request->image, &own->image, error) ? own : NULL;
}

static bool check_user(const struct stored *image, const char *user, struct error *error)
{
    json_object *users = json_member(image->manifest, "users");

    return !users || json_member(users, user) ||
           error_refuse(error, "the image \"%s\" has no user \"%s\"", json_text(image->manifest, "label"),
                        user);
}

const struct prepared_image *image_cache_prepare(struct image_cache *image_cache,
                                                 struct examination *examination, struct error *error)
{
    const struct run_request *request = image_cache->request;
    enum platform platform = examination->traits.platform;
    struct prepared_image *own = image_cache->by_platform,
                          *prepared_image = image_runs(&own->image, platform) ? own : &own[platform];
    const char *name = prepared_image == own ? request->image : image_for(platform);
    struct error missing;

    if (!examination->obstacle && !request->builds_image &&
        !image_check_built(request->home, name, &missing)) {
        if (request->lacking && platform != PLATFORM_DESKTOP) {
            strings_add(request->lacking, "%s", name);
            *error = missing;
            return NULL;
        }
        examination->obstacle = xstrdup(missing.message);
    }
    if (examination->obstacle)
        return own;
    if (prepared_image != own && !request->earlier_attempt && strcmp(request->image, IMAGE_DEFAULT) != 0)
        strings_add(&examination->adapted, "The image %s cannot run it, so it ran in %s.", request->image,
                    name);

    bool ok = open_image(image_cache, name, &prepared_image->image, error) &&
              (platform == PLATFORM_WINDOWS || platform == PLATFORM_DESKTOP ||
               check_user(&prepared_image->image, request->user, error)) &&
              (prepared_image->snapshot.manifest ||
               snapshot_obtain(&(struct snapshot_choice){request->home, image_cache->engine,
                                                         &prepared_image->image, request->machine, false},
                               image_cache->progress, &prepared_image->snapshot, error));

    return ok ? prepared_image : NULL;
}

bool image_cache_has(const struct image_cache *image_cache, enum platform platform)
{
    return image_runs(&image_cache->by_platform->image, platform) ||
           image_check_built(image_cache->request->home, image_for(platform), &(struct error){0});
}

enum setting image_cache_setting(const struct image_cache *image_cache)
{
    const struct run_request *request = image_cache->request;
    const struct stored *own = &image_cache->by_platform->image;

    if (image_runs(own, PLATFORM_DEVELOPER))
        return SETTING_DEVELOPER;
    if (strcmp(request->image, IMAGE_DEFAULT) != 0 || request->is_image_chosen)
        return image_runs(own, PLATFORM_WINDOWS) ? SETTING_WINDOWS : SETTING_OTHER;
    return request->builds_image || image_cache_has(image_cache, PLATFORM_DEVELOPER) ? SETTING_DEVELOPER
                                                                                     : SETTING_SERVER;
}

void image_cache_close(struct image_cache *image_cache)
{
    for (struct prepared_image *prepared_image = image_cache->by_platform;
         prepared_image < image_cache->by_platform + PLATFORMS; prepared_image++) {
        stored_close(&prepared_image->snapshot);
        stored_close(&prepared_image->image);
    }
}
