/* What a sample needs of an image. Every image runs the first. */
#pragma once

#include <stdbool.h>
#include <string.h>

enum platform {
    PLATFORM_LINUX,
    PLATFORM_FOREIGN, /* Linux on another processor */
    PLATFORM_WINDOWS,
    PLATFORM_DESKTOP,   /* a browser and an office suite */
    PLATFORM_DEVELOPER, /* package managers, and runtimes besides Python and Perl */
    PLATFORMS
};

/* As a recipe and a manifest have it. */
static inline const char *platform_name(enum platform platform)
{
    return (const char *[]){"linux", "foreign", "windows", "desktop", "developer"}[platform];
}
