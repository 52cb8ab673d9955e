#include "reports/yara/sources.h"

#include <string.h>

#include "common/io.h"
#include "common/limits.h"
#include "common/stored/digest.h"

/* libyara takes neither a byte order mark nor lines that end in CR alone. */
static bool read_source(const char *path, struct buffer *text, struct error *error)
{
    bool ok = read_text_file(path, LIMIT_RULE_FILE_BYTES, text, error) &&
              (text->length || error_set(error, "%s is empty", path));

    if (text_starts_with(buffer_text(text), TEXT_BYTE_ORDER_MARK))
        buffer_drop(text, strlen(TEXT_BYTE_ORDER_MARK));
    buffer_add_text(text, "\n");
    text_end_lines_with_lf(text);
    return ok;
}

/* A file's includes start from the folder that it was found in, even if it is a link to another. */
static const char *key_of(struct arena *arena, const char *path)
{
    const char *folder = arena_take(arena, realpath(arena_take(arena, path_beside(path, ".")), NULL));

    return folder ? arena_printf(arena, "%s/%s", folder, basename(path)) : path;
}

/* This also follows an include that is in a comment, which does no harm. */
static struct yara_file *take(struct yara_sources *sources, const char *path)
{
    struct arena *arena = sources->arena;
    const char *key = key_of(arena, path);
    struct yara_file *file = map_get(sources->files, key);
    struct buffer text = {0};
    struct error error;

    if (file)
        return file;
    file =
        map_set(arena, &sources->files, key,
                NEW(arena, struct yara_file, "", "", arena_take(arena, realpath(path, NULL)) ?: key, NULL));
    if (read_source(path, &text, &error))
        file->text = arena_own(arena, buffer_release(&text));
    else
        file->problem = arena_text(arena, error.message);
    buffer_free(&text);
    buffer_add_text(&sources->digests, digest_of_text(file->text).hex);
    sources->may_use_magic |= strstr(file->text, "\"magic\"") != NULL;
    for (const char *start = file->text; (start = text_find_include(start));) {
        const char *name = arena_take(arena, g_strndup(start, strcspn(start, "\"\n")));

        map_set(arena, &file->includes, name, take(sources, arena_take(arena, path_beside(key, name))));
    }
    return file;
}

void yara_sources_add(struct yara_sources *sources, const char *path)
{
    if (!map_has(sources->given, path))
        map_set(sources->arena, &sources->given, list_add(sources->arena, &sources->paths, path),
                take(sources, path));
}
