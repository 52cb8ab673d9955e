/* Applies retention, sweeps up after deletions, and logs when the disk fills and recovers. */
#include <sys/param.h>

#include "detonator/service/log.h"
#include "detonator/service/queue/database/date.h"
#include "detonator/service/queue/workers.h"
#include "detonator/service/service.h"

#define COPIES_LAST (1800 * SECOND)
#define PRUNING_PAUSE (60 * SECOND)
#define COPIES_LAST_IF_FULL (60 * SECOND)

static bool apply_retention(const struct service *service, struct queue *queue, struct error *error)
{
    for (int64_t id = -1; id && service->shared->phase == PHASE_SERVING;) {
        if (!queue_sweep(queue, error) ||
            !queue_expire(queue, date_now() - service->keep_time, service->keep_bytes, &id, error))
            return false;
        if (id)
            LOG("expired", {"task", NUMBER(id)});
    }
    return true;
}

/* It takes a while at a time, so that retention goes on meanwhile. Sets `due` to its next turn. */
static bool prune(const struct service *service, struct queue *queue, int64_t *due, struct error *error)
{
    int64_t deadline = clock_steady() + SECOND;
    bool found = clock_steady() >= *due;

    while (found && clock_steady() < deadline) {
        if (!queue_prune(queue, date_now() - service->history_time, &found, error))
            return false;
        *due = found ? 0 : clock_steady() + MIN(service->history_time, PRUNING_PAUSE);
    }
    return true;
}

void retention_main(const struct service *service, struct queue *queue, unsigned number)
{
    struct error error, last = {0};
    uint32_t heard = 0;
    int64_t pruning_due = 0;
    bool was_full = false;

    (void)number;
    for (; service->shared->phase != PHASE_ENDING; service_wait(service, &heard, SECOND)) {
        int64_t room = service_free_bytes(service);

        if ((room < service->min_free) != was_full)
            LOG(was_full ? "disk_recovered" : "disk_full", {"free_bytes", NUMBER(room)},
                {"min_free", NUMBER(service->min_free)});
        was_full = room < service->min_free;
        storage_drop_copies(service->home, date_now() - (was_full ? COPIES_LAST_IF_FULL : COPIES_LAST));
        if (!service->only_works && queue_lead(queue, "janitor", "") &&
            !(apply_retention(service, queue, &error) && prune(service, queue, &pruning_due, &error) &&
              (!service->site.queue_url || queue_tidy(queue, &error))))
            log_trouble("error", &error, &last);
    }
}
