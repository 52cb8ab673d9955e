/* What a submission needs run, and in which image. The plan grows as pages and macros give more files. */
#pragma once

#include "detonator/run/choice.h"
#include "detonator/run/image_cache.h"

/* Starts zeroed but for the first three of the image cache. */
struct plan {
    struct submission submission;
    struct examination examination; /* of the submitted file */
    struct archive archive;
    struct choice choice;
    struct image_cache image_cache;
    struct planned {
        struct examination of_member, *examination;
        const struct prepared_image *prepared_image;
    } planned[LIMIT_GUESTS];
    size_t planned_count;
    bool is_only_read; /* it holds documents, and nothing that needs a guest */
};

/* After submission_read. There is at least one execution, for the report. */
bool plan_make(struct plan *plan, struct error *error);
/* Adds the files that an execution gave, which lie in its folder. `obtained` is as in struct guest. */
bool plan_extend(struct plan *plan, size_t index, int folder, struct cursor obtained, struct error *error);
/* NULL if that execution is the submitted file's. It lasts until the plan is extended. */
const struct archive_member *plan_member(const struct plan *plan, size_t index);
/*
 * After the last execution. If the submitted file ran beside members, it becomes one too, so that all can be
 * ranked; and this returns it. Otherwise NULL.
 */
const struct archive_member *plan_finish(struct plan *plan);
void plan_free(struct plan *plan);
