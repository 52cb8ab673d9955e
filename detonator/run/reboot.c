#include "detonator/run/reboot.h"

#include <sys/param.h>

#include "common/clock.h"
#include "common/limits.h"
#include "detonator/run/job.h"
#include "detonator/run/snapshot.h"

#define LEAST_WATCH (150 * SECOND) /* for the boot, and cron's first minutes */

struct wire_sync reboot_trim_plan(struct wire_sync plan, json_object *record)
{
    size_t count = json_count(json_member(record, "reboots"));

    plan.triggers = count ? 0 : plan.triggers;
    plan.may_reboot &= count < LIMIT_REBOOTS;
    plan.pauses = WIRE_PAUSE_NEVER;
    return plan;
}

/* After --trigger reboot, the watch is as long again. */
static int64_t time_left(const struct guest *guest, const struct run_request *request)
{
    int64_t left = (int64_t)guest->status.end - (int64_t)guest->status.time;

    return MAX(LEAST_WATCH, request->trigger_reboot ? request->guest_time : left);
}

bool reboot_guest(struct guest *guest, const struct run_request *request, const struct progress *progress,
                  json_object *record, struct error *error)
{
    struct guest_plan *plan = &guest->plan;
    struct snapshot_choice choice = {plan->home, plan->engine, plan->image, plan->profile.choice, true};
    json_object *reboots = json_member(record, "reboots");

    if (json_count(reboots) >= LIMIT_REBOOTS) {
        guest_set_down(guest, "the guest rebooted");
        return true;
    }
    json_append(json_count(reboots) ? reboots : json_set_array(record, "reboots"),
                json_object_new_int64((int64_t)guest->status.time));
    if (guest->status.interrupted)
        json_set_flag(record, "interrupted", true);

    struct wire_sync sync = reboot_trim_plan(job_plan(request, plan->image->manifest, 0), record);

    sync.guest_time = time_left(guest, request);
    plan->before = guest->status;
    plan->start = request->is_live ? MACHINE_RESTORE_LIVE : MACHINE_RESTORE;
    if (!guest_command(guest, MACHINE_HOLD, -1, error) ||
        (!guest->boot_snapshot.manifest && !snapshot_obtain(&choice, progress, &guest->boot_snapshot, error)))
        return false;
    plan->snapshot = &guest->boot_snapshot;
    if (!guest_replace_machine(guest, error))
        return false;
    guest->outbox = guest->carried;
    guest->carried = (struct buffer){0};
    job_add_plan(&guest->outbox, WIRE_BOOT, sync);
    return true;
}
