#include "detonator/service/service.h"

#include <linux/futex.h>
#include <sys/statvfs.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "common/clock.h"

#define COUNTED_AHEAD 100 /* the queue counts no further */

void service_ring(const struct service *service)
{
    service->shared->rings++;
    syscall(SYS_futex, &service->shared->rings, FUTEX_WAKE, INT32_MAX);
}

void service_recall(const struct service *service)
{
    service->shared->recalls++;
    service_ring(service);
}

void service_wait(const struct service *service, uint32_t *heard, int64_t duration)
{
    syscall(SYS_futex, &service->shared->rings, FUTEX_WAIT, *heard,
            &(struct timespec){duration / SECOND, duration % SECOND});
    *heard = service->shared->rings;
}

int64_t service_free_bytes(const struct service *service)
{
    struct statvfs disk;

    return statvfs(service->home, &disk) == 0 ? (int64_t)(disk.f_bavail * disk.f_frsize) : 0;
}

bool service_check_accepting(const struct service *service, int64_t bytes, struct error *error)
{
    int64_t room = service_free_bytes(service);

    if (service->shared->phase != PHASE_SERVING)
        return error_set(error, "the service is stopping, and accepts nothing until it is started again");
    return room - bytes >= service->min_free ||
           error_set(error,
                     "the disk is nearly full: %ld MiB are free, and min-free is %ld MiB; the service "
                     "accepts again once there is room",
                     room / (int64_t)MIB, service->min_free / (int64_t)MIB);
}

bool service_has_room_to_run(const struct service *service)
{
    return service_free_bytes(service) > service->min_free / 2;
}

static char *describe_needs(json_object *needs)
{
    struct buffer text = {0};

    buffer_add_text(&text, "a worker that offers");
    for (size_t i = 0; i < json_count(needs); i++)
        buffer_printf(&text, "%s %s", i ? "," : "", json_as_text(json_at(needs, i)));
    return buffer_release(&text);
}

static char *describe_wait(const struct service *service, json_object *task)
{
    int64_t ahead = json_int(task, "ahead");

    if (!service->site.queue_url && service->shared->phase != PHASE_SERVING)
        return xstrdup("the service, which is stopping, to be started again");
    if (json_member(task, "unmet"))
        return describe_needs(json_member(task, "unmet"));
    if (!service->site.queue_url && !service_has_room_to_run(service))
        return xstrdup("free disk space");
    if (json_member(task, "retry_at"))
        return xasprintf("its next attempt at %s, since %s", json_text(task, "retry_at"),
                         json_text(task, "reason"));
    if (!ahead)
        return xstrdup("a free worker; it is next");
    return xasprintf("a free worker; %ld%s %s ahead", ahead, ahead == COUNTED_AHEAD ? " or more" : "",
                     ahead == 1 ? "task is" : "tasks are");
}

json_object *service_explain(const struct service *service, json_object *task)
{
    char *sentence = json_text_is(task, "status", "pending") ? describe_wait(service, task) : NULL;

    if (task) {
        json_set_text(task, "waiting_for", sentence);
        json_object_object_del(task, "ahead");
        json_object_object_del(task, "retry_at");
        json_object_object_del(task, "unmet");
    }
    free(sentence);
    return task;
}
