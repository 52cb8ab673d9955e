/* The hunter: carries out the hunts that came through the API, one at a time, and goes on after a restart. */
#include "common/clock.h"
#include "detonator/service/hunt/hunt.h"
#include "detonator/service/hunt/rule_files.h"
#include "detonator/service/log.h"
#include "detonator/service/queue/hunts.h"
#include "detonator/service/queue/workers.h"
#include "detonator/service/service.h"
#include "detonator/service/storage/storage.h"

struct stored_hunt {
    const struct service *service;
    int64_t id;
    bool paused;
};

static bool record_step(const struct hunt *hunt, json_object *match, struct error *error)
{
    struct stored_hunt *stored = hunt->context;

    if (json_flag(match, "changed") && json_flag(hunt->request, "apply")) {
        LOG("revised", {"task", NUMBER(json_int(match, "task"))}, {"by", TEXT(hunt->by)},
            {"verdict", TEXT(json_text(json_member(match, "after"), "verdict"))});
        service_ring(stored->service);
    }
    if (!hunts_advance(hunt->queue, stored->id, &(struct hunt_step){"running", NULL, hunt->progress, match},
                       error))
        return false;
    stored->paused = stored->service->shared->phase != PHASE_SERVING ||
                     !service_has_room_to_run(stored->service) || !queue_lead(hunt->queue, "hunter", "");
    return !stored->paused;
}

static void carry_out(const struct service *service, struct queue *queue, json_object *row)
{
    struct stored_hunt stored = {service, json_int(row, "id"), false};
    char *scratch = storage_scratch(service->home), *folder = xasprintf("%s/hunt-%ld", scratch, stored.id);
    struct buffer tried = {0};
    struct hunt hunt = {queue,
                        &service->rules,
                        &tried,
                        json_member(row, "request"),
                        json_text(row, "submitter"),
                        false,
                        json_member(row, "progress"),
                        record_step,
                        &stored,
                        stored.id};
    struct error error, ignored;
    bool ok = rule_files_unpack(json_member(row, "rules"), folder, &tried, &error) && hunt_run(&hunt, &error);
    struct hunt_step end = {ok ? "done" : "failed", ok ? NULL : error.message, hunt.progress, NULL};

    if (!stored.paused && !queue_is_out_of_reach(queue) && hunts_advance(queue, stored.id, &end, &ignored))
        LOG("hunt_ended", {"hunt", NUMBER(stored.id)},
            {"matched", NUMBER(json_int(hunt.progress, "matched"))}, {"reason", TEXT(end.reason)});
    remove_tree(folder, &ignored);
    buffer_free(&tried);
    free(folder);
    free(scratch);
}

void hunter_main(const struct service *service, struct queue *queue, unsigned number)
{
    struct error error;
    uint32_t heard = 0;

    (void)number;
    for (; service->shared->phase == PHASE_SERVING; service_wait(service, &heard, SECOND)) {
        json_object *row = service_has_room_to_run(service) && queue_lead(queue, "hunter", "")
                               ? hunts_next(queue, &error)
                               : NULL;

        if (row)
            carry_out(service, queue, row);
        json_object_put(row);
    }
}
