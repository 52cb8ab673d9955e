/* For a shared queue: sends this computer's heartbeat, and wakes its processes when the queue changes. */
#include <ctype.h>
#include <fcntl.h>
#include <net/if.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/limits.h"
#include "common/memory.h"
#include "common/text.h"
#include "detonator/service/log.h"
#include "detonator/service/queue/workers.h"
#include "detonator/service/service.h"
#include "detonator/settings/values.h"
#include "images/image_store.h"
#include "images/names.h"
#include "vmm/engine.h"

#define HEARTBEATS 4 /* within a lease */

/* It stays the same over a restart, so that the leases from before can be ended at once. */
static void put_name(json_object *worker, const char *home)
{
    char host[65] = "";
    struct buffer identity = {0};
    struct error absent;

    gethostname(host, sizeof host - 1);
    for (char *letter = host; *letter; letter++)
        *letter = (char)(isalnum((unsigned char)*letter) || *letter == '.' ? *letter : '-');
    read_file(AT_FDCWD, "/etc/machine-id", KIB, &identity, &absent);
    buffer_add_text(&identity, home);

    char *name = xasprintf("%s-%.6s", host, digest_of_text(buffer_text(&identity)).hex);

    json_set_text(worker, "name", name);
    free(name);
    buffer_free(&identity);
}

static void offer_images(const struct service *service, json_object *offers)
{
    char *usual = image_store_find(service->home, values_main_image(service->options));
    struct strings names = {0};
    bool builds = false;

    values_parse_switch(options_get(service->options, OPTION_BUILD_IMAGE), &builds);
    image_store_add_names(service->home, &names);
    for (enum platform platform = 0; builds && platform < PLATFORMS; platform++)
        queue_add_ability(offers, "image", image_for(platform));
    for (size_t i = 0; i < names.count; i++)
        queue_add_ability(offers, "image", names.items[i]);
    if (usual || builds)
        queue_add_ability(offers, "image", IMAGE_AUTO);
    strings_free(&names);
    free(usual);
}

static void offer_networks(const struct service *service, json_object *offers)
{
    bool allows_full = false;

    values_parse_switch(options_get(service->options, OPTION_ALLOW_FULL), &allows_full);
    for (enum net_mode mode = 0; mode < NET_MODES; mode++)
        if (!net_mode_is_lab(mode) ||
            (if_nametoindex(lab_bridge_name(mode)) && (mode != NET_FULL || allows_full)))
            queue_add_ability(offers, "net", net_mode_name(mode));
}

json_object *service_describe_worker(const struct service *service)
{
    json_object *worker = json_object_new_object(), *offers = json_set_array(worker, "offers");
    const char *allowed = options_get(service->options, OPTION_ENGINE);
    struct error unusable;

    put_name(worker, service->home);
    json_set_int(worker, "slots", service->workers);
    json_set_text(worker, "version", DETONATOR_VERSION);
    for (size_t i = 0; engine_at(i); i++)
        if ((text_fits(allowed, "auto") || text_fits(allowed, engine_at(i)->name)) &&
            engine_at(i)->usable(&unusable))
            queue_add_ability(offers, "engine", engine_at(i)->name);
    /* With no engine, it would fail every task that it took. */
    if (json_count(offers)) {
        offer_networks(service, offers);
        offer_images(service, offers);
        queue_add_ability(offers, "feature", "responses");
    }
    return worker;
}

/* A worker has no port, so an orchestrator's probes look at the dates of these files. */
static void mark(const struct service *service, const char *name, bool holds)
{
    char *path = xasprintf("%s/%s", service->home, name);
    int fd = holds ? open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600) : -1;

    holds ? futimens(fd, NULL) : unlink(path);
    close_fd(&fd);
    free(path);
}

void heartbeat_main(const struct service *service, struct queue *queue, unsigned number)
{
    struct error error, last = {0};
    uint32_t heard = 0;

    (void)number;
    for (bool ending = false; !ending;) {
        json_object *self = service_describe_worker(service);
        int64_t due = clock_steady() + service->site.lease / HEARTBEATS;

        ending = service->shared->phase == PHASE_ENDING;

        bool heard_of = ending ? queue_remove_worker(queue, json_text(self, "name"), &error)
                               : queue_heartbeat(queue, self, &error);

        if (!heard_of)
            log_trouble("error", &error, &last);
        mark(service, "worker.alive", true);
        mark(service, "worker.ready",
             heard_of && service->shared->phase == PHASE_SERVING &&
                 json_has_text(json_member(self, "offers"), "image:" IMAGE_AUTO) &&
                 service_has_room_to_run(service));
        json_object_put(self);
        while (service->shared->phase != PHASE_ENDING && clock_steady() < due)
            service_wait(service, &heard, SECOND / 2);
    }
}

void listener_main(const struct service *service, struct queue *queue, unsigned number)
{
    (void)number;
    while (service->shared->phase != PHASE_ENDING) {
        unsigned news = queue_await(queue, SECOND / 2);

        if (news & NEWS_OF_RECALL)
            service_recall(service);
        else if (news)
            service_ring(service);
    }
}
