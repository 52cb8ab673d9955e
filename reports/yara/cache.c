/* A file is the SHA-256 of its rest, the version of its sources, a line of JSON, and libyara's own image. */
#include "reports/yara/cache.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "common/limits.h"

#define HASH_BYTES 64UL

static char *path_for(const char *folder, const struct yara_sources *sources)
{
    return xasprintf("%s/yara-%.32s", folder, digest_of_text(json_compact(sources->given)).hex);
}

static bool is_current(const struct cache *cache)
{
    const struct buffer *file = &cache->current;

    return file->length > 2 * HASH_BYTES &&
           memcmp(file->data + HASH_BYTES, cache->version.hex, HASH_BYTES) == 0 &&
           memcmp(file->data, digest_with("SHA256", file->data + HASH_BYTES, file->length - HASH_BYTES).hex,
                  HASH_BYTES) == 0;
}

/* The jail can rename nothing, so the file is written in place, and its hash tells whether it is whole. */
void cache_open(struct cache *cache, const char *folder, const struct yara_sources *sources)
{
    char *all = xasprintf("%d %s %s", YARA_CACHE_FORMAT, YR_VERSION, buffer_text(&sources->digests));
    char *path = folder ? path_for(folder, sources) : NULL;
    struct error error;

    *cache = (struct cache){.version = digest_of_text(all), .replacement = -1};
    if (path &&
        !(read_file(AT_FDCWD, path, LIMIT_YARA_CACHE_BYTES, &cache->current, &error) && is_current(cache))) {
        buffer_free(&cache->current);
        unlink(path);
        if (make_folders(folder, &error))
            cache->replacement = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0644);
    }
    free(path);
    free(all);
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

bool cache_load(const struct cache *cache, struct compiled *compiled)
{
    struct cursor rest = buffer_cursor(&cache->current);

    if (!cursor_take(&rest, 2 * HASH_BYTES))
        return false;

    size_t length = strcspn((const char *)rest.data, "\n");
    const uint8_t *notes = cursor_take(&rest, length + 1);

    if (!notes || yr_rules_load_stream(&(YR_STREAM){.user_data = &rest, .read = read_image},
                                       &compiled->rules) != ERROR_SUCCESS)
        return false;
    compiled->notes = json_parse_object(notes, length);
    return true;
}

void cache_save(const struct cache *cache, const struct compiled *compiled)
{
    struct buffer file = {0};

    buffer_printf(&file, "%*s%s%s\n", (int)HASH_BYTES, "", cache->version.hex, json_compact(compiled->notes));
    if (cache->replacement >= 0 &&
        yr_rules_save_stream(compiled->rules, &(YR_STREAM){.user_data = &file, .write = write_image}) ==
            ERROR_SUCCESS) {
        memcpy(file.data, digest_with("SHA256", file.data + HASH_BYTES, file.length - HASH_BYTES).hex,
               HASH_BYTES);
        write_all(cache->replacement, file.data, file.length);
    }
    buffer_free(&file);
}

void cache_close(struct cache *cache)
{
    buffer_free(&cache->current);
    close_fd(&cache->replacement);
}
