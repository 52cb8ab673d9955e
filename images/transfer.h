/* Carries a built image to another computer, as a tar archive. docs/formats.md describes it. */
#pragma once

#include "common/stored/store.h"

bool transfer_write(const char *home, const struct stored *image, const char *path, struct error *error);

/* Whether the file starts as transfer_write's do. */
bool transfer_recognise(const char *path);

/* Makes it the image of that name, if every file fits the digest. An image that it replaces is kept. */
bool transfer_read(const char *home, const char *name, const char *path, const struct progress *progress,
                   struct stored *image, struct error *error);
/* The same, but refuses an image that has another digest than this, unless that is NULL. */
bool transfer_read_exactly(const char *home, const char *name, const char *path, const char *digest,
                           const struct progress *progress, struct stored *image, struct error *error);
