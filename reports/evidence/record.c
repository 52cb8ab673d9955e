#include "common/limits.h"
#include "common/run_folder.h"
#include "reports/evidence/evidence.h"

_Static_assert(LIMIT_CAPTURE_BYTES / MIB == 64, "a sentence names the limit");
static const char *const omissions[][2] = {
    {"files_omitted", "written files or versions not kept"},
    {"dumps_omitted", "memory dumps not kept"},
    {"packets_dropped", "packets not captured"},
    {"packets_over_limit", "packets left out once capture.pcap reached its limit of 64 MiB"},
    {"simulated_records_omitted", "clear texts or TLS keys not kept"},
    {"console_bytes_dropped", "console bytes not kept"}};

int64_t record_amount(json_object *json, const char *key)
{
    return CLAMP(json_int(json, key), 0, INT64_MAX / 4);
}

static struct submitted read_submitted(json_object *json)
{
    const char *name = json_text(json, json_member(json, "path") ? "path" : "name");

    return (struct submitted){name,
                              json_text(json, "type"),
                              json_text(json, "sha256"),
                              *json_text(json, "name") ? json_text(json, "name") : name,
                              json_text(json, "how"),
                              record_amount(json, "parent")};
}

static void read_lists(struct arena *arena, json_object *json, struct record *record)
{
    json_object *members = json_member(json_member(json, "sample"), "members"), *row;
    json_object *decoys = json_member(json_member(json, "image"), "decoys");

    FOR_EACH_ROW (member, members)
        *(struct submitted *)list_add(arena, &record->members, NEW(arena, struct submitted, 0)) =
            read_submitted(member);
    for (size_t i = 0; (row = json_at(json_member(json, "clock_pairs"), i)); i++)
        list_add(arena, &record->clock_pairs,
                 NEW(arena, struct clock_pair, json_int(row, "host"), json_int(row, "guest"),
                     record_amount(row, "since")));
    FOR_EACH_ROW (bait, json_member(json, "bait"))
        if (list_count(record->bait) < LIMIT_REPORT_ITEMS)
            list_add(arena, &record->bait,
                     NEW(arena, struct bait, json_text(bait, "kind"), json_text(bait, "path"),
                         json_text(bait, "marker"), json_text(bait, "host")));
    FOR_EACH_ROW (decoy, decoys)
        list_add(arena, &record->decoys, json_as_text(decoy));
    for (size_t i = 0; i < COUNT_OF(omissions); i++)
        if (json_int(json, omissions[i][0]))
            list_add(arena, &record->omissions,
                     arena_printf(arena, "%s: %lu", omissions[i][1], json_int(json, omissions[i][0])));
}

struct record record_read(struct arena *arena, json_object *json)
{
    json_object *options = json_member(json, "options"), *sample = json_member(json, "sample"),
                *runs = json_member(json_member(json, "image"), "runs");
    struct record record = {.outcome = json_text(json, "outcome"),
                            .reason = json_text(json, "reason"),
                            .limit = json_text(json, "limit"),
                            .net = json_text(options, "net"),
                            .reused_from = json_int(json, "reused_from"),
                            .engine = json_text(json, "engine"),
                            .user = json_text(options, "user"),
                            .command = json_text(options, "command"),
                            .sample = read_submitted(sample),
                            .entry = read_submitted(json_member(json, "entry") ?: sample),
                            .is_member = json_member(json, "entry"),
                            .is_url = json_member(json, "url"),
                            .is_for_windows = json_text_is(json, "platform", "windows"),
                            .had_guest = json_member(json, "snapshot"),
                            .ended_idle = json_flag(json, "ended_idle"),
                            .started = record_amount(json, "guest_started"),
                            .ended = record_amount(json, "guest_ended"),
                            .timeout = record_amount(options, "timeout"),
                            .start_error = json_int(json, "start_error"),
                            .wait_status = json_int(json, "wait_status"),
                            .events_lost =
                                record_amount(json, "events_lost") + record_amount(json, "events_dropped")};

    record.rebooted =
        CLAMP(json_object_get_int64(json_at(json_member(json, "reboots"), 0)), 0, INT64_MAX / 4);
    record.was_interrupted = json_flag(json, "interrupted");
    record.is_for_desktop = json_text_is(json, "platform", "desktop");
    record.is_only_read =
        !record.had_guest && text_is(record.outcome, OUTCOME_COMPLETED) && json_member(json, "documents");
    record.has_documents = json_member(json, "documents");
    record.lacks_desktop = json_flag(json_member(json, "documents"), "lacks_desktop");
    record.unfollowed = json_text(json_member(json, "documents"), "unfollowed");
    record.has_wine = record.is_for_windows || json_has_text(runs, "windows");
    record.has_emulators = json_has_text(runs, "foreign");
    record.has_runtimes = json_has_text(runs, "developer");
    read_lists(arena, json, &record);
    return record;
}
