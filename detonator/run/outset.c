#include "detonator/run/outset.h"

#include "detonator/run/job.h"
#include "images/image_store.h"

bool outset_start_guest(struct guest *guest, const struct outset *outset, const struct execution *execution,
                        json_object *record, struct error *error)
{
    const struct run_request *request = execution->request;
    json_object *image = outset->prepared_image->image.manifest,
                *snapshot = outset->prepared_image->snapshot.manifest;
    struct guest_plan plan = {.home = request->home,
                              .engine = outset->engine,
                              .image = &outset->prepared_image->image,
                              .profile = profile_read(json_member(snapshot, "machine")),
                              .cap = profile_cap(request, image),
                              .start = request->is_live ? MACHINE_RESTORE_LIVE : MACHINE_RESTORE,
                              .real_time = request->real_time,
                              .snapshot = &outset->prepared_image->snapshot,
                              .network = outset->network,
                              .folder = outset->folder};
    bool ok = guest_start(guest, plan, error);

    image_store_count_use(request->home, image);
    json_set_text(record, "snapshot", json_text(snapshot, "digest"));
    json_share_each(record, snapshot, "bait", "machine");
    json_set(record, "responses", json_object_get(outset->network->responses.rules));
    if (ok) {
        guest->date = request->clock ?: json_int(record, "date");
        job_add_plan(&guest->outbox, WIRE_SYNC, job_plan(request, image, guest->date));
        job_add_authority(&guest->outbox, &outset->network->certificate);
        job_add_execution(&guest->delivery, execution, snapshot);
    }
    return ok;
}
