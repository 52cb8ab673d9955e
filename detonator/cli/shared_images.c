/*
 * The commands that pass guest images through the bucket. There, images/DIGEST.tar is an exported image, and
 * images/NAME.json says which was last published under that name, and which earlier ones are still kept.
 */
#include <fcntl.h>
#include <string.h>

#include "common/run_folder.h"
#include "common/text.h"
#include "detonator/cli/commands.h"
#include "detonator/cli/terminal.h"
#include "detonator/service/storage/bucket.h"
#include "detonator/service/storage/storage.h"
#include "detonator/service/storage/trees.h"
#include "detonator/settings/values.h"
#include "images/image.h"
#include "images/image_store.h"
#include "images/transfer.h"

#define POINTER_FORMAT 1
#define MOST_KEPT 1000

struct passage {
    const char *home;
    struct bucket *bucket;
    char *file;    /* for what is on its way */
    unsigned kept; /* versions of a name */
};

static char *key_of(const char *name, const char *ending)
{
    return xasprintf("images/%s.%s", name, ending);
}

static bool put_file(const struct passage *passage, const char *name, const char *ending, struct error *error)
{
    char *key = key_of(name, ending);
    struct digest hash;
    bool ok = digest_of_file(passage->file, &hash, error) &&
              bucket_put(passage->bucket, key, passage->file, hash.hex, error);

    free(key);
    return ok;
}

static bool get_file(const struct passage *passage, const char *name, const char *ending, struct error *error)
{
    char *key = key_of(name, ending);
    bool ok = bucket_get(passage->bucket, key, passage->file, NULL, error);

    free(key);
    return ok;
}

/* Returns NULL with the reason. */
static json_object *get_pointer(const struct passage *passage, const char *name, struct error *error)
{
    json_object *pointer =
        get_file(passage, name, "json", error) ? json_read(AT_FDCWD, passage->file, error) : NULL;

    if (!pointer || json_int(pointer, "format") == POINTER_FORMAT)
        return pointer;
    error_refuse(error, "it was published in format %ld, and this version reads %d",
                 json_int(pointer, "format"), POINTER_FORMAT);
    json_object_put(pointer);
    return NULL;
}

/* Adds to `digests` each that has the name, the latest first. */
static bool add_versions(const struct passage *passage, const char *name, json_object *digests,
                         struct error *error)
{
    json_object *pointer = get_pointer(passage, name, error);

    if (!pointer)
        return false;
    json_include_text(digests, json_text(pointer, "digest"));
    FOR_EACH_ROW (earlier, json_member(pointer, "earlier"))
        json_include_text(digests, json_as_text(earlier));
    json_object_put(pointer);
    return true;
}

/* The first of `versions` becomes the latest. */
static bool put_pointer(const struct passage *passage, const char *name, json_object *versions,
                        struct error *error)
{
    json_object *pointer = json_object_new_object();

    json_set_int(pointer, "format", POINTER_FORMAT);
    json_set_text(pointer, "digest", json_as_text(json_at(versions, 0)));

    json_object *earlier = json_set_array(pointer, "earlier");

    for (size_t i = 1; i < json_count(versions) && i < passage->kept; i++)
        json_append_text(earlier, json_as_text(json_at(versions, i)));

    bool ok = json_write(AT_FDCWD, passage->file, pointer, error) && put_file(passage, name, "json", error);

    json_object_put(pointer);
    return ok;
}

static bool add_all_versions(const struct passage *passage, json_object *digests, struct error *error)
{
    json_object *objects = bucket_list(passage->bucket, "images/", false, error);
    bool ok = true;

    if (!objects)
        return false;
    json_object_object_foreach (objects, key, tag) {
        char *name = xasprintf("%.*s", (int)(strlen(key) - strlen(".json")), key);

        (void)tag;
        ok = ok && (!text_ends_with(key, ".json") || add_versions(passage, name, digests, error));
        free(name);
    }
    json_object_put(objects);
    return ok;
}

/* Of `versions`, it removes each that no name has any longer. */
static bool remove_unnamed(const struct passage *passage, json_object *versions, struct error *error)
{
    json_object *named = json_object_new_array();
    bool ok = add_all_versions(passage, named, error);

    FOR_EACH_ROW (version, versions) {
        const char *digest = json_as_text(version);
        char *key = key_of(digest, "tar");

        if (ok && run_is_content_name(digest) && !json_has_text(named, digest) &&
            (ok = bucket_remove(passage->bucket, key, error)))
            progress_say(&(struct progress){terminal_say},
                         "removed %s from the bucket, since keep-images is %u", digest, passage->kept);
        free(key);
    }
    json_object_put(named);
    return ok;
}

static bool name_version(const struct passage *passage, const char *name, const char *digest,
                         struct error *error)
{
    char *key = key_of(name, "json");
    json_object *versions = json_object_new_array();
    bool is_known;

    json_append_text(versions, digest);

    bool ok = bucket_has(passage->bucket, key, &is_known, error) &&
              (!is_known || add_versions(passage, name, versions, error)) &&
              put_pointer(passage, name, versions, error) &&
              (json_count(versions) <= passage->kept || remove_unnamed(passage, versions, error));

    json_object_put(versions);
    free(key);
    return ok;
}

/* The name comes last, so it never leads to an image that is not there yet. */
static bool publish(const struct passage *passage, const char *given, struct error *error)
{
    char *name = image_store_find(passage->home, given);

    if (!name)
        return error_refuse(error, "there is no built image \"%s\"; see detonator image list", given);

    struct stored image = {0};
    bool ok = image_verify(passage->home, name, &image, error) &&
              transfer_write(passage->home, &image, passage->file, error);
    const char *digest = json_text(image.manifest, "digest");

    name[strcspn(name, "@")] = '\0';
    ok = ok && put_file(passage, digest, "tar", error) && name_version(passage, name, digest, error);
    if (ok)
        terminal_line(stdout, "%s@%s", name, digest);
    stored_close(&image);
    free(name);
    return ok;
}

/* Returns a new string, or NULL with the reason. */
static char *find_latest(const struct passage *passage, const char *name, struct error *error)
{
    json_object *pointer = get_pointer(passage, name, error);
    char *digest = pointer ? xstrdup(json_text(pointer, "digest")) : NULL;

    json_object_put(pointer);
    return digest;
}

/* The image that it replaces can be fetched again, so it is not kept. */
static bool install(const struct passage *passage, const char *name, const char *digest, struct error *error)
{
    char *former = NULL;
    struct stored image = {0};
    json_object *before = image_store_list(passage->home);
    const char *old = json_text(json_find(before, "name", name), "digest");
    bool ok = get_file(passage, digest, "tar", error) &&
              transfer_read_exactly(passage->home, name, passage->file, digest,
                                    &(struct progress){terminal_say}, &image, error);

    if (ok && *old) {
        former = xasprintf("%s@%.*s", name, IMAGE_SHORT_DIGEST, old);
        image_store_remove(passage->home, former, &(struct error){0});
    }
    stored_close(&image);
    json_object_put(before);
    free(former);
    return ok;
}

static bool fetch(const struct passage *passage, const char *given, struct error *error)
{
    char *name = xasprintf("%.*s", (int)strcspn(given, "@"), given);
    char *digest = !image_check_name(name, error) ? NULL
                   : strchr(given, '@')           ? xstrdup(strchr(given, '@') + 1)
                                                  : find_latest(passage, name, error);
    char *present = digest ? image_store_find(passage->home, digest) : NULL;
    bool ok = digest &&
              (run_is_content_name(digest) || error_refuse(error, "a digest has all its 64 digits here")) &&
              (text_is(present, name) || install(passage, name, digest, error));

    if (ok)
        terminal_line(stdout, "%s@%s", name, digest);
    else
        error_prefix(error, "cannot fetch the image %s", given);
    free(present);
    free(digest);
    free(name);
    return ok;
}

static bool pass_each(const struct invocation *invocation, unsigned kept,
                      bool (*pass)(const struct passage *, const char *, struct error *), struct error *error)
{
    const struct options *options = &invocation->options;
    const char *store = options_get(options, OPTION_STORE);

    if (!store || !bucket_takes(store))
        return error_refuse(error, "this needs --store s3://BUCKET or s3://BUCKET/PREFIX");

    struct passage passage = {.home = invocation->home,
                              .bucket = bucket_open(store, options_get(options, OPTION_S3_ENDPOINT), error),
                              .file = storage_scratch_name(invocation->home, "image"),
                              .kept = kept};
    bool ok = passage.bucket && tree_make_place(passage.file, error);

    for (size_t i = 0; ok && i < options->operands.count; i++)
        ok = pass(&passage, options->operands.items[i], error);
    unlink(passage.file);
    free(passage.file);
    bucket_close(passage.bucket);
    return ok;
}

bool command_image_publish(struct invocation *invocation, struct error *error)
{
    unsigned kept;

    return values_take_count(&invocation->options, OPTION_KEEP_IMAGES, MOST_KEPT, &kept, error) &&
           pass_each(invocation, kept, publish, error);
}

bool command_image_fetch(struct invocation *invocation, struct error *error)
{
    return pass_each(invocation, 0, fetch, error);
}
