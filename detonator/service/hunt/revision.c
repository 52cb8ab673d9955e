#include "detonator/service/hunt/revision.h"

#include "common/stored/digest.h"
#include "detonator/results/present.h"
#include "detonator/results/ranking.h"
#include "detonator/service/queue/storage.h"
#include "detonator/service/trees.h"

/* Returns the new report's index. The analysis replaces files and never writes into one, so links are copy
 * enough. */
static json_object *judge_copy(const struct revision *revision, const char *folder, struct reports *reports,
                               struct error *error)
{
    char *scratch = storage_scratch(revision->home),
         *copy = xasprintf("%s/revision-%.16s", scratch, digest_random().hex);
    struct error ignored;
    json_object *index = tree_link(folder, copy, error) &&
                                 analyse_and_rank(copy, revision->plan, revision->progress, reports, error)
                             ? present_index_of(copy, error)
                             : NULL;

    if (index && revision->keep && !tree_publish(copy, folder, true, error)) {
        json_object_put(index);
        index = NULL;
    }
    remove_tree(copy, &ignored);
    free(copy);
    free(scratch);
    return index;
}

json_object *revise_task(const struct revision *revision, int64_t id, struct reports *reports,
                         struct error *error)
{
    char *folder = storage_task(revision->home, id);
    json_object *index = judge_copy(revision, folder, reports, error);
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
                *after = before ? judge_copy(revision, folder, reports, error) : NULL;
    json_object *change = after ? verdict_change(before, after) : NULL;

    json_object_put(after);
    json_object_put(before);
    return change;
}
