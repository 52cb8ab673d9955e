#include "detonator/run/spare.h"

#include "common/clock.h"
#include "common/limits.h"
#include "detonator/run/job.h"
#include "detonator/run/outset.h"

/* A link to the lab would be open all the while, and chosen answers may have changed by the time of the run.
 */
static bool is_plain(const struct network_plan *network)
{
    return !net_mode_is_lab(network->mode) && !network->responses.rules && !network->replayed.length;
}

/* What the network's roles say is evidence, so they are not listened to until there is a folder for it. */
static bool settle(struct guest *guest, struct error *error)
{
    struct network_roles network = guest->network;
    int64_t deadline = role_answer_deadline();
    bool ok = true;

    guest->network = (struct network_roles){0};
    job_add_plan(&guest->outbox, WIRE_SYNC, job_plan_own(guest->plan.image->manifest));
    while (ok && !guest->greetings)
        ok = guest->condition == GUEST_UP && clock_steady() < deadline && guest_wait(guest, deadline, error);
    ok = ok && guest_command(guest, MACHINE_HOLD, -1, error);
    guest->network = network;
    return ok;
}

void spare_prepare(struct spare *spare, const struct run_request *usual)
{
    static const struct progress silence;
    struct examination examination = {.traits.platform = PLATFORM_LINUX};
    const struct prepared_image *prepared = NULL;
    struct error error;

    spare->image_cache = (struct image_cache){
        .request = usual, .engine = engine_choose(usual->engine, &error), .progress = &silence};
    if (spare->image_cache.engine && image_cache_open(&spare->image_cache, &error) &&
        network_plan_make(usual, &silence, &spare->network, &error) && is_plain(&spare->network))
        prepared = image_cache_prepare(&spare->image_cache, &examination, &error);
    if (prepared && !examination.obstacle) {
        struct outset outset = {spare->image_cache.engine, prepared, &spare->network, NULL};

        spare->is_ready = guest_start(&spare->guest, outset_plan_guest(&outset, usual), &error) &&
                          settle(&spare->guest, &error);
        if (!spare->is_ready)
            guest_close(&spare->guest);
    }
    examination_free(&examination);
}

static bool is_same(const struct stored *one, const struct stored *other)
{
    return json_text_is(one->manifest, "digest", json_text(other->manifest, "digest")) ||
           (!one->manifest && !other->manifest);
}

static bool fits(const struct guest_plan *own, const struct guest_plan *wanted)
{
    return own->engine == wanted->engine && own->start == wanted->start && own->cap == wanted->cap &&
           own->real_time == wanted->real_time && is_same(own->image, wanted->image) &&
           is_same(own->snapshot, wanted->snapshot) && own->network->mode == wanted->network->mode &&
           is_plain(wanted->network) && is_same(&own->network->authority, &wanted->network->authority);
}

static bool has_lost_a_role(const struct guest *guest)
{
    return role_is_lost(guest->machine) || role_is_lost(guest->receiver) ||
           role_is_lost(guest->network.recorder) || role_is_lost(guest->network.internet);
}

struct guest *spare_take(struct spare *spare, const struct guest_plan *plan)
{
    if (!spare || !spare->is_ready)
        return NULL;

    struct guest *guest = &spare->guest;

    spare->is_ready = false;
    if (fits(&guest->plan, plan) && !has_lost_a_role(guest) && guest_adopt(guest, *plan, &(struct error){0}))
        return guest;
    guest_close(guest);
    return NULL;
}
