/* Guest images, kept in HOME/images. docs/formats.md describes the manifest. */
#pragma once

#include "common/stored/store.h"
#include "images/names.h"

/* Indexes into an open image's `fds`. */
enum image_file {
    IMAGE_KERNEL,
    IMAGE_ROOT,
    IMAGE_MODULES,
    IMAGE_READY,
    IMAGE_INITRAMFS
};

/* Their names, ending with NULL. */
extern const char *const image_files[];

enum image_effort {
    IMAGE_AS_BUILT, /* only renew the agent in it, which is quick; fail if there is no image */
    IMAGE_CURRENT,  /* also build it if there is none, or its recipe or its base has changed */
    IMAGE_AFRESH,   /* build it in any case */
};

/*
 * `name` is a label or the start of a digest. To build, it may also be the path of a recipe's folder.
 * The open manifest has the image's `label` besides what is stored.
 */
bool image_obtain(const char *home, const char *name, enum image_effort effort,
                  const struct progress *progress, struct stored *image, struct error *error);

/* `source` is a tarball of a root, or an OCI image as a folder or an archive. */
bool image_import(const char *home, const char *name, const char *source, const struct progress *progress,
                  struct stored *image, struct error *error);

/* Opens the image as it is, whichever agent it has, and hashes all of it. The error is store_open's. */
bool image_verify(const char *home, const char *name, struct stored *image, struct error *error);

bool image_check_name(const char *name, struct error *error);

/* Only looks whether it is there. The error says how to build it. */
bool image_check_built(const char *home, const char *name, struct error *error);

bool image_runs(const struct stored *image, enum platform platform);
