#include "reports/rule_set/sigma_files.h"

#include <sys/stat.h>
#include <time.h>

#include "common/io.h"
#include "common/limits.h"
#include "reports/sigma/summary.h"
#include "reports/support/cache.h"

#define SETTLING_SECONDS 2 /* a file that changed since may change again within its clock's tick */

struct sigma_file {
    const char *path, *problem;
    struct buffer text;
};

struct sigma_files {
    struct cache cache;
    GPtrArray *read;
    struct buffer summaries;
};

/* Reading thousands of files takes longer than a run, so their dates stand for their contents. */
static bool describe(const GPtrArray *paths, struct buffer *names, struct buffer *version)
{
    struct digest program;
    struct stat status;

    if (!digest_of_program("/proc/self/exe", &program, &(struct error){0}))
        return false;
    buffer_add_text(version, program.hex);
    FOR_EACH (const char, path, paths) {
        if (stat(path, &status) < 0 || labs(time(NULL) - status.st_ctime) <= SETTLING_SECONDS)
            return false;
        buffer_add_text(names, path);
        buffer_printf(version, " %lx %lx %lx.%lx", status.st_ino, status.st_size, status.st_ctim.tv_sec,
                      status.st_ctim.tv_nsec);
    }
    return true;
}

struct sigma_files *sigma_files_read(struct arena *arena, const GPtrArray *paths, const char *cache)
{
    struct sigma_files *files = NEW(arena, struct sigma_files, .read = NULL);
    struct buffer names = {0}, version = {0};
    struct error error;
    bool is_settled = cache && paths && describe(paths, &names, &version);

    cache_open(&files->cache, is_settled ? cache : NULL, "sigma", buffer_text(&names), buffer_text(&version));
    FOR_EACH (const char, path, files->cache.contents.left ? NULL : paths) {
        struct sigma_file *file = list_add(arena, &files->read, NEW(arena, struct sigma_file, .path = path));

        if (!read_text_file(path, LIMIT_RULE_FILE_BYTES, &file->text, &error))
            file->problem = arena_text(arena, error.message);
    }
    buffer_free(&version);
    buffer_free(&names);
    return files;
}

/* A file that could not be read may be readable next time, with the same date. */
struct cursor sigma_files_summarise(struct sigma_files *files)
{
    struct buffer *summaries = &files->summaries;
    bool all_read = true;

    FOR_EACH (struct sigma_file, file, files->read) {
        file->problem ? summary_add_unreadable(summaries, file->path, file->problem)
                      : summary_add_file(summaries, file->path, &file->text);
        all_read &= !file->problem;
        buffer_free(&file->text);
    }
    if (all_read)
        cache_save(&files->cache, buffer_cursor(summaries));
    cache_stop_writing(&files->cache);
    return files->cache.contents.left ? files->cache.contents : buffer_cursor(summaries);
}

void sigma_files_close(struct sigma_files *files)
{
    if (files) {
        cache_close(&files->cache);
        buffer_free(&files->summaries);
    }
}
