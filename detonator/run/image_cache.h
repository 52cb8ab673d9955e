/* Which image a file runs in, and that image's snapshot. Each is opened once, however many members use it. */
#pragma once

#include "detonator/run/examination.h"
#include "vmm/engine.h"

#include "common/stored/store.h"

struct prepared_image {
    struct stored image, snapshot;
};

/* Starts zeroed, but for the first three. */
struct image_cache {
    const struct run_request *request;
    const struct engine *engine;
    const struct progress *progress;
    struct prepared_image by_platform[PLATFORMS]; /* the first is the request's own image */
};

/* Returns the request's own, with no snapshot yet; or NULL with the reason. */
const struct prepared_image *image_cache_open(struct image_cache *image_cache, struct error *error);

/*
 * After that. Where the request's image cannot run the file, the shipped one for its kind does; and if that
 * is not built, the examination gains that as its obstacle. A file with an obstacle needs no snapshot.
 */
const struct prepared_image *image_cache_prepare(struct image_cache *image_cache,
                                                 struct examination *examination, struct error *error);

/* Whether an image for it is there without a build. */
bool image_cache_has(const struct image_cache *image_cache, enum platform platform);

enum setting image_cache_setting(const struct image_cache *image_cache);

void image_cache_close(struct image_cache *image_cache);
