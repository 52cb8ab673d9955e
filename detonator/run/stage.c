#include "detonator/run/stage.h"

#include <stdlib.h>
#include <string.h>

#include "detonator/run/snapshot.h"
#include "images/image.h"

static bool open_image(const struct stages *stages, const char *name, struct stored *image,
                       struct error *error)
{
    const struct run_request *request = stages->request;

    return image->manifest ||
           image_obtain(request->home, name, request->builds_image ? IMAGE_CURRENT : IMAGE_AS_BUILT,
                        stages->progress, image, error);
}

const struct stage *stages_open(struct stages *stages, struct error *error)
{
    struct stage *own = stages->by_platform;

    return open_image(stages, stages->request->image, &own->image, error) ? own : NULL;
}

static bool check_user(const struct stored *image, const char *user, struct error *error)
{
    json_object *users = json_get(image->manifest, "users");

    return !users || json_get(users, user) ||
           error_refuse(error, "the image \"%s\" has no user \"%s\"", json_text(image->manifest, "label"),
                        user);
}

const struct stage *stages_prepare(struct stages *stages, struct examination *examination,
                                   struct error *error)
{
    const struct run_request *request = stages->request;
    enum platform platform = examination->traits.platform;
    struct stage *own = stages->by_platform,
                 *stage = image_runs(&own->image, platform) ? own : &own[platform];
    const char *name = stage == own ? request->image : image_for(platform);
    struct error missing;

    if (!examination->obstacle && !request->builds_image &&
        !image_check_built(request->home, name, &missing)) {
        if (request->lacking) {
            strings_add(request->lacking, "%s", name);
            *error = missing;
            return NULL;
        }
        examination->obstacle = xstrdup(missing.message);
    }
    if (examination->obstacle)
        return own;
    if (stage != own && strcmp(request->image, IMAGE_DEFAULT) != 0)
        strings_add(&examination->adapted, "The image %s cannot run it, so it ran in %s.", request->image,
                    name);

    bool ok = open_image(stages, name, &stage->image, error) &&
              (platform == PLATFORM_WINDOWS || check_user(&stage->image, request->user, error)) &&
              (stage->snapshot.manifest || snapshot_obtain(request->home, stages->engine, &stage->image,
                                                           stages->progress, &stage->snapshot, error));

    return ok ? stage : NULL;
}

void stages_close(struct stages *stages)
{
    for (struct stage *stage = stages->by_platform; stage < stages->by_platform + PLATFORMS; stage++) {
        stored_close(&stage->snapshot);
        stored_close(&stage->image);
    }
}
