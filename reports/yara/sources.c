#include "reports/yara/sources.h"

#include <string.h>

#include "common/limits.h"
#include "common/text.h"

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
static char *key_of(const char *path)
{
    char *folder = path_beside(path, "."), *real = realpath(folder, NULL);
    char *key = real ? xasprintf("%s/%s", real, basename(path)) : xstrdup(path);

    free(real);
    free(folder);
    return key;
}

static void take(struct yara_sources *sources, json_object *index, const char *name, const char *path);

/* This also follows an include that is in a comment, which does no harm. */
static void take_includes(struct yara_sources *sources, const char *path, const char *text,
                          json_object *index)
{
    for (const char *start; (start = text_find_include(text)); text = start) {
        char *name = xasprintf("%.*s", (int)strcspn(start, "\"\n"), start), *other = path_beside(path, name);

        take(sources, index, name, other);
        free(other);
        free(name);
    }
}

static void take(struct yara_sources *sources, json_object *index, const char *name, const char *path)
{
    char *key = key_of(path), *real = realpath(path, NULL);
    struct buffer text = {0};
    struct error error;

    json_set_text(index, name, key);
    if (!json_member(sources->files, key)) {
        json_object *file = json_set(sources->files, key, json_object_new_object());
        bool ok = read_source(path, &text, &error);

        json_set_text(file, ok ? "text" : "problem", ok ? buffer_text(&text) : error.message);
        json_set_text(file, "real", real ? real : key);
        buffer_add_text(&sources->digests, digest_of_text(json_text(file, "text")).hex);
        sources->may_use_magic |= strstr(json_text(file, "text"), "\"magic\"") != NULL;
        buffer_free(&text);
        take_includes(sources, key, json_text(file, "text"),
                      json_set(file, "includes", json_object_new_object()));
    }
    free(real);
    free(key);
}

void yara_sources_read(struct yara_sources *sources, char *const *paths)
{
    sources->given = json_object_new_object();
    sources->files = json_object_new_object();
    for (; paths && *paths; paths++)
        take(sources, sources->given, *paths, *paths);
}

void yara_sources_free(struct yara_sources *sources)
{
    json_object_put(sources->given);
    json_object_put(sources->files);
    buffer_free(&sources->digests);
    *sources = (struct yara_sources){0};
}
