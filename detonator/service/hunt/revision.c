#include "detonator/service/hunt/revision.h"

#include "detonator/results/present.h"
#include "detonator/results/ranking.h"
#include "detonator/service/storage/storage.h"
#include "detonator/service/storage/trees.h"

/* Returns the new report's index. The analysis never writes into a file, so hard links are enough. */
static json_object *judge_copy(const struct revision *revision, int64_t id, const char *folder,
                               struct reports *reports, struct error *error)
{
    struct storage *storage = queue_storage(revision->queue);
    char *copy = storage_scratch_name(revision->home, "revision");
    struct error ignored;
    json_object *index = tree_link(folder, copy, error) &&
                                 analyse_and_rank(copy, revision->plan, revision->progress, reports, error)
                             ? present_index_of(copy, error)
                             : NULL;

    if (index && revision->keep &&
        !(id ? storage->keep_run(storage, id, copy, true, index, error)
             : tree_publish(copy, folder, true, error))) {
        json_object_put(index);
        index = NULL;
    }
    remove_tree(copy, &ignored);
    free(copy);
    return index;
}

json_object *revise_task(const struct revision *revision, int64_t id, struct reports *reports,
                         struct error *error)
{
    char *folder = queue_fetch_run(revision->queue, id, NULL, error);
    json_object *index = folder ? judge_copy(revision, id, folder, reports, error) : NULL;

    if (index && revision->hunt)
        json_set_int(index, "hunt", revision->hunt);

    json_object *change =
        index ? queue_revise(revision->queue, id, index, revision->keep, revision->by, error) : NULL;

    json_object_put(index);
    free(folder);
    return change;
}

json_object *revise_folder(const struct revision *revision, const char *folder, struct reports *reports,
                           struct error *error)
{
    json_object *before = present_index_of(folder, error),
                *after = before ? judge_copy(revision, 0, folder, reports, error) : NULL;
    json_object *change = after ? verdict_change(before, after) : NULL;

    json_object_put(after);
    json_object_put(before);
    return change;
}
