/* Has the scripts make an image's files, and fills in its manifest. */
#pragma once

#include "common/stored/store.h"
#include "images/recipe.h"

struct image_build {
    const char *home;
    const struct progress *progress;
    char *log;
    char *recipe_folder;  /* NULL if there is no recipe to follow */
    const char *imported; /* the path of what is imported instead, or NULL */
    bool afresh;          /* it resumes nothing that an earlier build left */
    struct recipe recipe;
    struct stored base; /* not open for an image that starts from nothing */
    struct buffer ready;
};

/* Makes kernel, root and modules. */
bool image_build_root(const struct image_build *build, const char *folder, json_object *manifest,
                      struct error *error);

/* Makes the initramfs, and the recipe's ready script. */
bool image_build_start(const struct image_build *build, const char *agent, const char *folder,
                       struct error *error);

void image_build_free(struct image_build *build);
