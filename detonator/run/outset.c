#include "detonator/run/outset.h"

#include "detonator/run/job.h"
#include "images/image_store.h"

struct guest_plan outset_plan_guest(const struct outset *outset, const struct run_request *request)
{
    const struct prepared_image *prepared = outset->prepared_image;

    return (struct guest_plan){.home = request->home,
                               .engine = outset->engine,
                               .image = &prepared->image,
                               .profile = profile_read(json_member(prepared->snapshot.manifest, "machine")),
                               .cap = profile_cap(request, prepared->image.manifest),
                               .start = request->is_live ? MACHINE_RESTORE_LIVE : MACHINE_RESTORE,
                               .real_time = request->real_time,
                               .snapshot = &prepared->snapshot,
                               .network = outset->network,
                               .folder = outset->folder};
}

static void record_guest(const struct guest_plan *plan, json_object *record)
{
    image_store_count_use(plan->home, plan->image->manifest);
    json_set_text(record, "snapshot", json_text(plan->snapshot->manifest, "digest"));
    json_share_each(record, plan->snapshot->manifest, "bait", "machine");
    json_set(record, "responses", json_object_get(plan->network->responses.rules));
}

void outset_give_job(struct guest *guest, const struct execution *execution, json_object *record)
{
    const struct run_request *request = execution->request;

    record_guest(&guest->plan, record);
    guest->date = request->clock ?: json_int(record, "date");
    job_add_plan(&guest->outbox, WIRE_SYNC, job_plan(request, guest->plan.image->manifest, guest->date));
    job_add_authority(&guest->outbox, &guest->plan.network->certificate);
    job_add_execution(&guest->delivery, execution, guest->plan.snapshot->manifest);
}

bool outset_start_guest(struct guest *guest, const struct outset *outset, const struct execution *execution,
                        json_object *record, struct error *error)
{
    bool ok = guest_start(guest, outset_plan_guest(outset, execution->request), error);

    if (ok)
        outset_give_job(guest, execution, record);
    else
        record_guest(&guest->plan, record);
    return ok;
}
