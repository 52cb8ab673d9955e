#include "detonator/run/replayed.h"

#include <arpa/inet.h>
#include <fcntl.h>

#include "common/io.h"
#include "common/limits.h"
#include "common/run_folder.h"
#include "common/text.h"

static void add_counted(struct buffer *files, struct cursor bytes)
{
    buffer_add(files, &(uint32_t){htonl((uint32_t)bytes.left)}, sizeof(uint32_t));
    buffer_add(files, bytes.data, bytes.left);
}

static bool add_file(const char *path, struct buffer *files, struct error *error)
{
    struct buffer contents = {0};
    bool ok = read_file(AT_FDCWD, path, LIMIT_REPLAY_BYTES, &contents, error);

    add_counted(files, cursor_of_text(basename(path)));
    add_counted(files, buffer_cursor(&contents));
    buffer_free(&contents);
    return ok &&
           (files->length <= LIMIT_REPLAY_BYTES ||
            error_set(error, "its captures and streams have more than %lu MiB", LIMIT_REPLAY_BYTES / MIB));
}

bool replayed_pack(const char *folder, struct buffer *files, struct error *error)
{
    char *capture = xasprintf("%s/" RUN_CAPTURE, folder);
    struct strings paths = {0};
    bool ok = (access(capture, R_OK) == 0 ||
               error_system(error, "it is not a run's folder: cannot read " RUN_CAPTURE)) &&
              list_files(folder, &paths, error);

    for (size_t i = 0; ok && i < paths.count; i++)
        ok = !text_fits(paths.items[i] + strlen(folder) - 1, "*/" RUN_STREAMS "/*") ||
             add_file(paths.items[i], files, error);
    for (size_t i = 0; ok && i < paths.count; i++) {
        char *journal = path_beside(paths.items[i], RUN_JOURNAL);

        ok = !text_is(basename(paths.items[i]), RUN_CAPTURE) ||
             ((access(journal, F_OK) < 0 || add_file(journal, files, error)) &&
              add_file(paths.items[i], files, error));
        free(journal);
    }
    if (!ok) {
        error_prefix(error, "cannot replay %s", folder);
        error->code = ERROR_REFUSED;
    }
    strings_free(&paths);
    free(capture);
    return ok;
}
