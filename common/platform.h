/* What a sample needs of an image. Every image runs the first. */
#pragma once

#include <stdbool.h>
#include <string.h>

#define IMAGE_DEFAULT "server"

enum platform {
    PLATFORM_LINUX,
    PLATFORM_FOREIGN, /* Linux on another processor */
    PLATFORM_WINDOWS,
    PLATFORM_DESKTOP,   /* a browser and an office suite */
    PLATFORM_DEVELOPER, /* package managers, and runtimes besides Python and Perl */
    PLATFORMS
};

/* What a run lacked that another image has. Zeroed, it is nothing. */
struct want {
    enum platform platform;
    char what[60];
};

/* As a recipe and a manifest have it. */
static inline const char *platform_name(enum platform platform)
{
    return (const char *[]){"linux", "foreign", "windows", "desktop", "developer"}[platform];
}

/* The shipped image for a platform. */
static inline const char *image_for(enum platform platform)
{
    return (const char *[]){IMAGE_DEFAULT, "iot", "windows", "desktop", "developer"}[platform];
}
