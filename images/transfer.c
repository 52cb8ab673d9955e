#include "images/transfer.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "common/stored/digest.h"
#include "images/image.h"
#include "images/script.h"

#define MANIFEST "detonator-image.json"

struct arrival {
    const char *name, *source, *digest;
    char *path, *log;
    struct store_builder builder;
};

/* The files are named by our descriptors, so that they belong together even if the image is rebuilt. */
bool transfer_write(const char *home, const struct stored *image, const char *path, struct error *error)
{
    const char *text = json_pretty(image->manifest);
    char *log = xasprintf("%s/images/%s.export.log", home, json_text(image->manifest, "label"));
    struct strings arguments = {0};
    int manifest = memory_file(text, strlen(text), error);

    strings_add(&arguments, "%s", path);
    strings_add(&arguments, MANIFEST "=/proc/%d/fd/%d", getpid(), manifest);
    for (size_t i = 0; image_files[i]; i++)
        strings_add(&arguments, "%s=/proc/%d/fd/%d", image_files[i], getpid(), image->fds[i]);

    bool ok = manifest >= 0 && script_run("export.sh", (const char *const *)arguments.items, log,
                                          &(struct progress){0}, error);

    if (ok)
        unlink(log);
    close_fd(&manifest);
    strings_free(&arguments);
    free(log);
    return ok;
}

/* A tar archive starts with its first member's name. */
bool transfer_recognise(const char *path)
{
    char start[sizeof MANIFEST];
    int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    bool found =
        pread(fd, start, sizeof start, 0) == sizeof start && memcmp(start, MANIFEST, sizeof start) == 0;

    close_fd(&fd);
    return found;
}

static bool check_files(int folder, json_object *carried, struct error *error)
{
    json_object *files = json_member(carried, "files");
    bool ok = true;

    if (!store_check_format(carried, error)) {
        error->code = ERROR_REFUSED;
        return false;
    }
    if (!json_text_is(carried, "digest", digest_of_text(json_compact(files)).hex))
        return error_refuse(error, "it is damaged: its manifest does not fit its digest");
    for (const char *const *name = image_files; ok && *name; name++) {
        int fd = openat(folder, *name, O_RDONLY | O_CLOEXEC);
        struct digest digest;

        ok = digest_of_fd(fd, &digest, error) &&
             (json_text_is(json_member(files, *name), "sha256", digest.hex) ||
              error_refuse(error, "it is damaged: its file \"%s\" does not fit its digest", *name));
        close_fd(&fd);
    }
    return ok;
}

static bool extract(const struct arrival *arrival, const char *folder, struct error *error)
{
    struct strings arguments = {0};

    strings_add(&arguments, "%s", arrival->source);
    strings_add(&arguments, "%s", folder);
    strings_add(&arguments, MANIFEST);
    for (const char *const *name = image_files; *name; name++)
        strings_add(&arguments, "%s", *name);
    unlink(arrival->log);

    bool ok = script_run("extract.sh", (const char *const *)arguments.items, arrival->log,
                         arrival->builder.progress, error);

    strings_free(&arguments);
    return ok;
}

static void keep_replaced(struct arrival *arrival, const char *digest)
{
    struct stored old = {0};
    struct error absent;

    if (store_open(&(struct store_item){arrival->path, NULL, image_files}, STORE_QUICK, &old, &absent) &&
        !json_text_is(old.manifest, "digest", digest))
        arrival->builder.keep_old_as =
            xasprintf("%s@%.*s", arrival->path, IMAGE_SHORT_DIGEST, json_text(old.manifest, "digest"));
    stored_close(&old);
}

/* The carried `key` names the agent in the initramfs, so a run replaces another version's. */
static bool unpack(void *context, const char *path, json_object *manifest, const char *why,
                   struct error *error)
{
    struct arrival *arrival = context;
    int folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    json_object *carried = extract(arrival, path, error) ? json_read(folder, MANIFEST, error) : NULL;
    bool ok = carried && check_files(folder, carried, error) &&
              (!arrival->digest || json_text_is(carried, "digest", arrival->digest) ||
               error_refuse(error, "it has another digest than its name says"));

    (void)why;
    if (ok) {
        /* The recipe's folder is on the other computer. */
        FOR_EACH_WORD (key, "files", "source", "label")
            json_object_object_del(carried, key);
        json_object_object_foreach (carried, key, value)
            json_set(manifest, key, json_object_get(value));
        json_set_text(manifest, "name", arrival->name);
        keep_replaced(arrival, json_text(carried, "digest"));
        unlinkat(folder, MANIFEST, 0);
    }
    json_object_put(carried);
    close_fd(&folder);
    return ok;
}

bool transfer_read_exactly(const char *home, const char *name, const char *path, const char *digest,
                           const struct progress *progress, struct stored *image, struct error *error)
{
    struct arrival arrival = {name,
                              path,
                              digest,
                              xasprintf("%s/images/%s", home, name),
                              xasprintf("%s/images/%s.log", home, name),
                              {unpack, &arrival, true, progress, NULL}};
    bool ok =
        image_check_name(name, error) &&
        (store_obtain(&(struct store_item){arrival.path, "", image_files}, &arrival.builder, image, error) ||
         error_prefix(error, "cannot import %s", path));

    if (ok)
        json_set_text(image->manifest, "label", name);
    free(arrival.builder.keep_old_as);
    free(arrival.log);
    free(arrival.path);
    return ok;
}

bool transfer_read(const char *home, const char *name, const char *path, const struct progress *progress,
                   struct stored *image, struct error *error)
{
    return transfer_read_exactly(home, name, path, NULL, progress, image, error);
}
