/* Files that the build puts into a program; see embed() in cmake/helpers.cmake. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* A NUL follows the last byte, so an embedded text is also a string. */
struct embedded {
    size_t size;
    uint8_t data[];
};
