/*
 * Guest images, each built from the recipe of its name and kept in HOME/images. Besides the store's fields,
 * the manifest has name, recipe (a digest), memory_mib and packages{NAME: VERSION}.
 */
#pragma once

#include "common/stored/store.h"

#define IMAGE_DEFAULT "server"

/* Indexes into an open image's `fds`. */
enum image_file {
    IMAGE_KERNEL,
    IMAGE_ROOT,
    IMAGE_MODULES,
    IMAGE_READY,
    IMAGE_INITRAMFS
};

enum image_effort {
    IMAGE_AS_BUILT, /* only renew the agent in it, which is quick; fail if there is no image */
    IMAGE_CURRENT,  /* also install the packages if there is no image or its recipe has changed */
    IMAGE_AFRESH,   /* install the packages in any case */
};

bool image_obtain(const char *home, const char *name, enum image_effort effort,
                  const struct progress *progress, struct stored *image, struct error *error);

/* Opens the image as it is, whichever agent it has, and hashes all of it. The error is store_open's. */
bool image_verify(const char *home, const char *name, struct stored *image, struct error *error);
/* Only looks whether it is there. The error says how to build it. */
bool image_check_built(const char *home, const char *name, struct error *error);
