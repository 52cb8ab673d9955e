#include "detonator/intake/archives/container.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "common/io.h"
#include "common/limits.h"
#include "common/parsing/code_pages.h"
#include "common/text.h"

#define MAX_PART_BYTES 255
#define MAX_PATH_BYTES 1024
#define MAX_MARKER_BYTES 4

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

void container_note_split(struct container *container)
{
    container_fail(container, READ_SPLIT, "it is one part of a split archive, and the others are missing");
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

static char *tidy_path(const char *given)
{
    char *legible = code_pages_convert(given, true);
    const char *path = legible;
    struct buffer tidy = {0};

    for (size_t length; *path; path += length + (path[length] == '/')) {
        length = strcspn(path, "/");
        if (length && !(length == 1 && *path == '.'))
            buffer_printf(&tidy, "%s%.*s", tidy.length ? "/" : "",
                          (int)(length < MAX_PART_BYTES ? length : text_prefix_length(path, MAX_PART_BYTES)),
                          path);
    }
    if (!tidy.length)
        buffer_add_text(&tidy, "unnamed");
    free(legible);
    return buffer_release(&tidy);
}

static bool take_room(struct container *container, const char *path, size_t size)
{
    if (!container_check_path(container, path) || !container_check_size(container, path, size))
        return false;
    if (!container->room_members)
        return container_fail(container, READ_REFUSED, "with its member %.200s, it has more than %d", path,
                              LIMIT_MEMBERS);
    container->room_members--;
    container->room_bytes -= size;
    return true;
}

bool container_add_mapped(struct container *container, const char *path, struct cursor content)
{
    if (!take_room(container, path, content.left)) {
        unmap_file(content);
        return false;
    }
    container->members = array_grow(container->members, container->count, sizeof *container->members);
    container->members[container->count++] = (struct member){tidy_path(path), content, false};
    return true;
}

bool container_add(struct container *container, const char *path, const void *bytes, size_t size)
{
    if (!container_check_path(container, path) || !container_check_size(container, path, size))
        return false;
    spool_add(container->spool, bytes, size);
    return container_add_mapped(container, path, spool_map(container->spool));
}

/* No file fits in a few bytes, and formats leave such markers about. Padding before a file would hide its
 * type.
 */
void container_add_leftover(struct container *container, struct cursor bytes, uint64_t start, uint64_t end)
{
    struct cursor rest = cursor_from(cursor_first(bytes, end), start);

    while (rest.left && !*rest.data)
        cursor_take(&rest, 1);
    if (rest.left <= MAX_MARKER_BYTES)
        return;

    char *path = xasprintf("unlisted-at-%td", rest.data - bytes.data);

    if (container_add(container, path, rest.data, rest.left))
        container->members[container->count - 1].is_leftover = true;
    free(path);
}

static size_t depth_of(const char *path)
{
    size_t depth = 0;

    for (; (path = strchr(path, '/')); path++)
        depth++;
    return depth;
}

/* ".." may only come first: after another part, which may be a link itself, it could lead anywhere. */
static bool stays_inside(const char *path, const char *target)
{
    size_t depth = depth_of(path);
    char *tidy = tidy_path(target), *rest = xasprintf("/%s/", tidy);
    const char *part = rest;

    for (; depth && text_starts_with(part, "/../"); depth--)
        part += strlen("/..");

    bool inside = *target != '/' && !strstr(part, "/../");

    free(rest);
    free(tidy);
    return inside;
}

/* Where links are unknown, one is unpacked as a file that holds its target, which may then be a script. */
void container_add_link(struct container *container, const char *path, const char *target)
{
    char *tidy = tidy_path(path), *legible = code_pages_convert(target, true);

    if (strlen(legible) > MAX_PATH_BYTES || strpbrk(target, "\n|&;<>") || strstr(target, "://")) {
        container_add(container, path, target, strlen(target));
    } else if (!stays_inside(tidy, target)) {
        container_fail(container, READ_PARTLY, "its link %.200s leads outside, to %.200s, and was left out",
                       tidy, target);
    } else if (take_room(container, path, 0)) {
        strings_add(&container->links, "%s", tidy);
        strings_add(&container->targets, "%s", legible);
    }
    free(legible);
    free(tidy);
}

void container_add_hard_link(struct container *container, const char *path, const char *target)
{
    char *tidy = tidy_path(path);
    struct buffer relative = {0};

    for (size_t depth = depth_of(tidy); depth; depth--)
        buffer_add_text(&relative, "../");
    buffer_add_text(&relative, target + strspn(target, "/"));
    container_add_link(container, path, buffer_text(&relative));
    buffer_free(&relative);
    free(tidy);
}

void container_check_links(struct container *container)
{
    const struct strings *links = &container->links;

    for (size_t i = 0; i < links->count; i++)
        for (size_t j = 0; j < links->count; j++)
            if (text_starts_with(links->items[i], links->items[j]) &&
                links->items[i][strlen(links->items[j])] == '/') {
                container_fail(container, READ_PARTLY,
                               "its link %.200s lies behind another, and was left out", links->items[i]);
                *container->targets.items[i] = '\0';
            }
}

void container_free(struct container *container)
{
    for (size_t i = 0; i < container->count; i++) {
        free(container->members[i].path);
        unmap_file(container->members[i].content);
    }
    free(container->members);
    strings_free(&container->links);
    strings_free(&container->targets);
    buffer_free(&container->text);
    buffer_free(&container->plain);
    unmap_file(container->decompressed);
}
