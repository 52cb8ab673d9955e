#include "detonator/intake/archives/container.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "common/limits.h"

#define MAX_PART_BYTES 255
#define MAX_PATH_BYTES 1024

bool container_fail(struct container *container, enum reading reading, const char *format, ...)
{
    va_list arguments;

    if (reading <= container->reading)
        return false;
    container->reading = reading;
    va_start(arguments, format);
    vsnprintf(container->why.message, sizeof container->why.message, format, arguments);
    va_end(arguments);
    return false;
}

bool container_check_path(struct container *container, const char *path)
{
    for (const char *part = path; *part; part += strcspn(part, "/\\"), part += *part != '\0')
        if (strcspn(part, "/\\") == 2 && strncmp(part, "..", 2) == 0)
            return container_fail(container, READ_REFUSED, "its member %.200s leads out of its folder", path);
    return strlen(path) <= MAX_PATH_BYTES ||
           container_fail(container, READ_REFUSED, "the path of its member %.200s is too long", path);
}

bool container_check_size(struct container *container, const char *path, uint64_t size)
{
    return size <= container->room_bytes ||
           container_fail(container, READ_REFUSED, "with its member %.200s, it unpacks to more than %lu MiB",
                          path, LIMIT_UNPACKED_BYTES / MIB);
}

static char *tidy_path(const char *path)
{
    struct buffer tidy = {0};

    for (size_t length; *path; path += length + (path[length] == '/')) {
        length = strcspn(path, "/");
        if (length && !(length == 1 && *path == '.'))
            buffer_printf(&tidy, "%s%.*s", tidy.length ? "/" : "",
                          (int)(length < MAX_PART_BYTES ? length : MAX_PART_BYTES), path);
    }
    if (!tidy.length)
        buffer_add_text(&tidy, "unnamed");
    return buffer_release(&tidy);
}

bool container_add(struct container *container, const char *path, const void *bytes, size_t size)
{
    if (!container_check_path(container, path) || !container_check_size(container, path, size))
        return false;
    if (!container->room_members)
        return container_fail(container, READ_REFUSED, "with its member %.200s, it has more than %d", path,
                              LIMIT_MEMBERS);
    container->room_members--;
    container->room_bytes -= size;
    container->members = array_grow(container->members, container->count, sizeof *container->members);

    struct member *member = &container->members[container->count++];

    member->path = tidy_path(path);
    buffer_add(&member->content, bytes, size);
    return true;
}

void container_free(struct container *container)
{
    for (size_t i = 0; i < container->count; i++) {
        free(container->members[i].path);
        buffer_free(&container->members[i].content);
    }
    free(container->members);
}
