/* A file is the SHA-256 of its rest, a line of JSON, and libyara's own image of the rules. */
#include "reports/yara/cache.h"

#include <fcntl.h>
#include <string.h>

#include "common/limits.h"
#include "common/stored/digest.h"
#include "common/text.h"

#define HASH_BYTES 64

static char *path_for(const char *folder, char *const *paths)
{
    struct buffer key = {0};

    buffer_printf(&key, "%d %s\n", YARA_CACHE_FORMAT, YR_VERSION);
    for (; *paths; paths++)
        buffer_printf(&key, "%s\n", *paths);

    char *path = xasprintf("%s/yara-%.32s", folder, digest_of_text(buffer_text(&key)).hex);

    buffer_free(&key);
    return path;
}

static bool is_current(json_object *notes)
{
    bool current = json_int(notes, "format") == YARA_CACHE_FORMAT && json_get(notes, "files");

    if (!current)
        return false;
    json_object_object_foreach (json_get(notes, "files"), escaped, fingerprint) {
        struct buffer path = {0};

        text_unescape(&path, escaped);

        char *now = compile_fingerprint(buffer_text(&path));

        current &= strcmp(now, json_as_text(fingerprint)) == 0;
        free(now);
        buffer_free(&path);
    }
    return current;
}

static size_t read_image(void *bytes, size_t size, size_t count, void *cursor)
{
    return cursor_copy(cursor, bytes, size * count) ? count : 0;
}

static size_t write_image(const void *bytes, size_t size, size_t count, void *buffer)
{
    buffer_add(buffer, bytes, size * count);
    return count;
}

bool cache_load(const char *folder, char *const *paths, struct compiled *compiled)
{
    char *path = path_for(folder, paths);
    struct buffer file = {0};
    struct error error;
    bool ok = read_file(AT_FDCWD, path, LIMIT_YARA_CACHE_BYTES, &file, &error);
    struct cursor rest = buffer_cursor(&file);
    const uint8_t *hash = cursor_take(&rest, HASH_BYTES);

    *compiled = (struct compiled){0};
    if (ok && hash && memcmp(hash, digest_with("SHA256", rest.data, rest.left).hex, HASH_BYTES) == 0) {
        size_t length = strcspn((const char *)rest.data, "\n");

        compiled->notes = json_parse_object(rest.data, length);
        cursor_take(&rest, length + 1);
    }
    ok = is_current(compiled->notes) &&
         yr_rules_load_stream(&(YR_STREAM){.user_data = &rest, .read = read_image}, &compiled->rules) ==
             ERROR_SUCCESS;
    if (!ok)
        json_object_put(compiled->notes);
    buffer_free(&file);
    free(path);
    return ok;
}

void cache_save(const char *folder, char *const *paths, const struct compiled *compiled)
{
    char *path = path_for(folder, paths);
    struct buffer file = {0};
    struct error error;

    json_put_int(compiled->notes, "format", YARA_CACHE_FORMAT);
    buffer_printf(&file, "%*s%s\n", HASH_BYTES, "", json_compact(compiled->notes));
    if (yr_rules_save_stream(compiled->rules, &(YR_STREAM){.user_data = &file, .write = write_image}) ==
            ERROR_SUCCESS &&
        make_folders(folder, &error)) {
        memcpy(file.data, digest_with("SHA256", file.data + HASH_BYTES, file.length - HASH_BYTES).hex,
               HASH_BYTES);
        write_file(AT_FDCWD, path, file.data, file.length, &error);
    }
    buffer_free(&file);
    free(path);
}
