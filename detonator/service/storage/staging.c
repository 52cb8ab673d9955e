#include "detonator/service/storage/staging.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "common/memory.h"
#include "common/stored/digest.h"

bool staging_begin(struct staging *staging, const char *home, struct error *error)
{
    *staging = (struct staging){.path = xasprintf("%s/scratch/upload-XXXXXX", home)};
    staging->fd = mkostemp(staging->path, O_CLOEXEC);
    return staging->fd >= 0 || error_system(error, "cannot store the file");
}

bool staging_add(struct staging *staging, const void *bytes, size_t length, struct error *error)
{
    staging->size += (int64_t)length;
    return write_all(staging->fd, bytes, length) || error_system(error, "cannot store the file");
}

json_object *staging_finish(struct staging *staging, struct error *error)
{
    struct digest digest;

    if ((fsync(staging->fd) < 0 && !error_system(error, "cannot store the file")) ||
        !digest_of_fd(staging->fd, &digest, error))
        return NULL;

    json_object *file = json_object_new_object();

    json_set_text(file, "staged", staging->path);
    json_set_text(file, "sha256", digest.hex);
    json_set_int(file, "size", staging->size);
    close_fd(&staging->fd);
    free(staging->path);
    staging->path = NULL;
    return file;
}

void staging_abandon(struct staging *staging)
{
    if (!staging->path)
        return;
    if (staging->fd >= 0)
        unlink(staging->path);
    close_fd(&staging->fd);
    free(staging->path);
    staging->path = NULL;
}
