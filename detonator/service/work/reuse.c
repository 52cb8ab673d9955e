#include "detonator/service/work/reuse.h"

#include <fcntl.h>

#include "common/run_folder.h"
#include "detonator/service/order.h"
#include "detonator/service/storage/trees.h"
#include "images/image_store.h"

static void add_values(json_object *all, const struct options *options, enum option_id id)
{
    struct digest contents = {""};

    json_append(all, json_bytes_list(&options->values[id]));
    if ((id == OPTION_RESPONSES || id == OPTION_DEPENDENCIES) && options_get(options, id))
        digest_of_path(options_get(options, id), &contents, &(struct error){0});
    json_append_text(all, contents.hex);
}

/*
 * The rules are left out, since the evidence is judged again by today's. Every image counts, since the file's
 * type is not known yet. What a real network answers may change at any time.
 */
struct digest reuse_key(const struct service *service, json_object *task)
{
    if (!service->reuse_time || net_mode_is_lab(net_mode_find(json_text(task, "net"))))
        return (struct digest){""};

    json_object *all = json_object_new_array(), *images = image_store_list(service->home);
    struct options options = {0};

    order_read_options(service, task, &options);
    for (enum option_id id = 0; id < OPTION_COUNT; id++)
        if (option_is_among(id, ORDER_OPTIONS " responses dependencies memory-cap"))
            add_values(all, &options, id);
    json_append(all, json_bytes_list(&options.rest));
    json_append(all, json_object_get(json_member(task, "files")));
    json_append_text(all, DETONATOR_VERSION);
    FOR_EACH_ROW (image, images)
        json_append_text(all, json_text(image, "digest"));

    struct digest key = digest_of_text(json_compact(all));

    options_free(&options);
    json_object_put(images);
    json_object_put(all);
    return key;
}

/* Whoever asks for a re-run or a batch wants to see the sample run. */
json_object *reuse_find(const struct service *service, struct queue *queue, json_object *task,
                        struct digest key)
{
    return *key.hex && !json_member(task, "parent") && !json_member(task, "batch")
               ? queue_find_reusable(queue, key.hex, service->reuse_time, &(struct error){0})
               : NULL;
}

static bool renumber(const char *path, json_object *task, struct error *error)
{
    json_object *record = json_read(AT_FDCWD, path, error);

    if (!record)
        return false;
    json_set_int(record, "task", json_int(task, "id"));
    json_set_int(record, "reused_from", json_int(json_member(task, "reuse"), "id"));

    bool ok = json_write(AT_FDCWD, path, record, error);

    json_object_put(record);
    return ok;
}

/* A file is written by putting another in its place, so hard links leave the earlier run as it is. */
bool reuse_copy(struct storage *storage, json_object *task, const char *folder)
{
    json_object *earlier = json_member(task, "reuse");
    struct error error;
    char *source = earlier ? storage->fetch_run(storage, json_int(earlier, "id"),
                                                json_text(earlier, "edition"), NULL, &error)
                           : NULL;
    bool ok = source && tree_link(source, folder, &error);

    for (int member = 0; ok && member <= LIMIT_MEMBERS; member++) {
        char *path = member ? xasprintf("%s/" RUN_MEMBERS "/%d/" RUN_RECORD, folder, member)
                            : xasprintf("%s/" RUN_RECORD, folder);

        ok = (member && access(path, F_OK) < 0) || renumber(path, task, &error);
        free(path);
    }
    if (source && !ok)
        remove_tree(folder, &error);
    free(source);
    return ok;
}
