/* An image's label is its folder in HOME/images: NAME, or NAME@DIGEST once another has taken its name. */
#pragma once

#include <stdbool.h>
#include <string.h>

#include "common/platform.h"

#define IMAGE_AUTO "auto"
#define IMAGE_SHORT_DIGEST 12
#define IMAGE_NAME_LETTERS "abcdefghijklmnopqrstuvwxyz0123456789_-"

static inline bool image_is_label(const char *text)
{
    return *text && *text != '-' && strlen(text) <= 130 && !text[strspn(text, IMAGE_NAME_LETTERS "@")];
}

static inline bool image_is_name(const char *text)
{
    return image_is_label(text) && strlen(text) <= 64 && !strchr(text, '@') && strcmp(text, IMAGE_AUTO) != 0;
}
