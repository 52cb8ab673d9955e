#include "common/binary/shortcut.h"

#include <string.h>

#include "common/memory.h"
#include "common/text.h"

#define HEADER_BYTES 0x4c
#define MAGIC "L\0\0\0\x01\x14\x02\0\0\0\0\0\xc0\0\0\0\0\0\0F"
#define VARIABLES_BLOCK 0xa0000001
#define TARGET_BYTES 260
#define LONG_NAME_MARK "\x04\0\xef\xbe"

enum flag {
    HAS_ITEMS = 1 << 0,
    HAS_LINK_INFO = 1 << 1,
    HAS_NAME = 1 << 2, /* this and the next four are texts, in this order */
    HAS_RELATIVE_PATH = 1 << 3,
    HAS_ARGUMENTS = 1 << 5,
    HAS_ICON = 1 << 6,
    IS_WIDE = 1 << 7
};

/* A shortcut may name its target in four ways. The first that it has is taken. */
enum way {
    BY_VARIABLES,
    BY_LINK_INFO,
    BY_ITEMS,
    BY_RELATIVE_PATH,
    WAYS
};

/* Up to its first NUL. */
static void add_text(struct buffer *text, struct cursor bytes, bool wide)
{
    size_t width = wide ? 2 : 1, length = 0;

    while (cursor_little(bytes, length, width))
        length += width;
    if (wide)
        text_add_utf16(text, cursor_first(bytes, length), false);
    else
        buffer_add(text, bytes.data, length);
}

/* A file's item has a short name, and a long one in an extension whose layout goes by its version. */
static void add_item(struct buffer *path, struct cursor item)
{
    uint64_t kind = cursor_little(item, 2, 1);
    const uint8_t *mark = memmem(item.data, item.left, LONG_NAME_MARK, sizeof LONG_NAME_MARK - 1);

    if ((kind & 0x70) == 0x20 && cursor_little(item, 4, 1) == ':')
        add_text(path, cursor_from(item, 3), false);
    if ((kind & 0x70) != 0x30)
        return;
    if (path->length && !text_ends_with(buffer_text(path), "\\"))
        buffer_add_text(path, "\\");
    if (mark && mark - item.data >= 4) {
        struct cursor extension = cursor_from(item, (size_t)(mark - item.data) - 4);

        add_text(path, cursor_from(extension, cursor_little(extension, 16, 2)), true);
    } else {
        add_text(path, cursor_from(item, 14), kind & 4);
    }
}

static void read_items(struct buffer *path, struct cursor list)
{
    for (size_t size; (size = cursor_little(list, 0, 2)) > 2; list = cursor_from(list, size))
        add_item(path, cursor_first(list, size));
}

static void read_link_info(struct buffer *path, struct cursor info)
{
    struct cursor share = cursor_from(info, cursor_little(info, 20, 4));
    bool is_local = cursor_little(info, 8, 4) & 1;

    if (is_local) {
        add_text(path, cursor_from(info, cursor_little(info, 16, 4)), false);
    } else if (cursor_little(info, 8, 4) & 2) {
        add_text(path, cursor_from(share, cursor_little(share, 8, 4)), false);
        buffer_add_text(path, "\\");
    }
    if (path->length)
        add_text(path, cursor_from(info, cursor_little(info, 24, 4)), false);
}

static void read_blocks(struct buffer *path, struct cursor rest)
{
    for (size_t size; !path->length && (size = cursor_little(rest, 0, 4)) >= 8;
         rest = cursor_from(rest, size)) {
        if (cursor_little(rest, 4, 4) != VARIABLES_BLOCK)
            continue;
        add_text(path, cursor_first(cursor_from(rest, 8 + TARGET_BYTES), 2UL * TARGET_BYTES), true);
        if (!path->length)
            add_text(path, cursor_first(cursor_from(rest, 8), TARGET_BYTES), false);
    }
}

/* A shortcut that climbs out of its folder means to reach the drive's root, wherever it has been put. */
static char *join(const char *target, const char *arguments)
{
    const char *rest = target;

    while (text_starts_with(rest, "..\\"))
        rest += strlen("..\\");
    arguments += strspn(arguments, " \t\r\n\v\f");
    return *target ? xasprintf("\"%s%s\"%s%s", rest == target ? "" : "C:\\", rest, *arguments ? " " : "",
                               arguments)
                   : xstrdup("");
}

char *shortcut_command(struct cursor file)
{
    if (file.left < HEADER_BYTES || memcmp(file.data, MAGIC, sizeof MAGIC - 1) != 0)
        return NULL;

    uint64_t flags = cursor_little(file, 20, 4);
    struct cursor rest = cursor_from(file, HEADER_BYTES);
    struct buffer targets[WAYS] = {0}, arguments = {0};
    enum way way = 0;

    if (flags & HAS_ITEMS) {
        read_items(&targets[BY_ITEMS], cursor_first(cursor_from(rest, 2), cursor_little(rest, 0, 2)));
        rest = cursor_from(rest, 2 + cursor_little(rest, 0, 2));
    }
    if (flags & HAS_LINK_INFO) {
        read_link_info(&targets[BY_LINK_INFO], cursor_first(rest, cursor_little(rest, 0, 4)));
        rest = cursor_from(rest, cursor_little(rest, 0, 4));
    }
    for (enum flag text = HAS_NAME; text <= HAS_ICON; text <<= 1) {
        size_t bytes = cursor_little(rest, 0, 2) * (flags & IS_WIDE ? 2 : 1);

        if (flags & text & (HAS_RELATIVE_PATH | HAS_ARGUMENTS))
            add_text(text == HAS_ARGUMENTS ? &arguments : &targets[BY_RELATIVE_PATH],
                     cursor_first(cursor_from(rest, 2), bytes), flags & IS_WIDE);
        rest = cursor_from(rest, flags & text ? 2 + bytes : 0);
    }
    read_blocks(&targets[BY_VARIABLES], rest);
    while (way + 1 < WAYS && !targets[way].length)
        way++;

    char *command = join(buffer_text(&targets[way]), buffer_text(&arguments));

    for (way = 0; way < WAYS; way++)
        buffer_free(&targets[way]);
    buffer_free(&arguments);
    return command;
}
