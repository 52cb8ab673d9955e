/* A file is a checksum of its contents and their version, and then the contents. */
#include "reports/support/cache.h"

#include <fcntl.h>
#include <string.h>
#include <xxhash.h>

#include "common/io.h"

static uint64_t checksum(const struct cache *cache, struct cursor contents)
{
    return XXH3_64bits_withSeed(contents.data, contents.left,
                                XXH3_64bits(cache->version.hex, strlen(cache->version.hex)));
}

/* The jail can rename nothing, so the file is written in place, and a checksum shows it is whole. */
void cache_open(struct cache *cache, const char *folder, const char *kind, const char *subject,
                const char *version)
{
    char *path = folder ? xasprintf("%s/%s-%.32s", folder, kind, digest_of_text(subject).hex) : NULL;
    int fd = path ? open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK) : -1;
    struct error error;
    uint64_t sum;

    *cache = (struct cache){.version = digest_of_text(version), .replacement = -1};
    if (fd >= 0 && map_file(fd, &cache->file, &error))
        cache->contents = cache->file;
    close_fd(&fd);
    if (path &&
        !(cursor_copy(&cache->contents, &sum, sizeof sum) && sum == checksum(cache, cache->contents))) {
        cache->contents.left = 0;
        unlink(path);
        if (make_folders(folder, &error))
            cache->replacement = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0644);
    }
    free(path);
}

void cache_save(const struct cache *cache, struct cursor contents)
{
    if (cache->replacement >= 0 &&
        write_all(cache->replacement, &(uint64_t){checksum(cache, contents)}, sizeof(uint64_t)))
        write_all(cache->replacement, contents.data, contents.left);
}

void cache_stop_writing(struct cache *cache)
{
    close_fd(&cache->replacement);
}

void cache_close(struct cache *cache)
{
    cache_stop_writing(cache);
    unmap_file(cache->file);
    cache->file.left = cache->contents.left = 0;
}
