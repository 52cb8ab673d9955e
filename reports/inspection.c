#include "reports/inspection.h"

#include <string.h>

#include "common/binary/type.h"
#include "common/clock.h"
#include "common/limits.h"
#include "common/run_folder.h"
#include "common/text.h"
#include "common/windows.h"
#include "reports/judgement/levels.h"
#include "reports/static/diff.h"

struct inspection {
    const struct evidence *evidence;
    const struct rule_set *rule_set;
    const struct behaviour *behaviour;
    json_object *matches;
    struct strings *problems;
    int64_t deadline;
    size_t unscanned, missing;
};

static void scan(struct inspection *inspection, struct cursor bytes, struct scan_target target)
{
    struct error error;

    if (!*target.owner)
        target.owner = json_text(json_member(inspection->evidence->record, "options"), "user");
    if (clock_steady() > inspection->deadline)
        inspection->unscanned++;
    else if (!yara_scan(inspection->rule_set->yara, bytes, &target, inspection->matches, &error))
        strings_add(inspection->problems, "%s", error.message);
}

/* `recorded` is the sample or a member, as run.json has it. */
static void scan_submitted(struct inspection *inspection, struct cursor bytes, json_object *recorded)
{
    const char *name = json_text(recorded, json_member(recorded, "path") ? "path" : "name");
    char *path = xasprintf(
        "%s%s", evidence_is_for_windows(inspection->evidence) ? WINDOWS_JOB_FOLDER_AS_SEEN : "/tmp/", name);

    scan(inspection, bytes, (struct scan_target){name, "sample", path, json_text(recorded, "type"), ""});
    free(path);
}

/* A member that ran is scanned in its own run, and the folder lacks it. */
static void scan_members(struct inspection *inspection)
{
    const struct evidence *evidence = inspection->evidence;
    json_object *members = json_member(json_member(evidence->record, "sample"), "members");
    struct cursor bytes;

    for (size_t i = 0; evidence->siblings && i < json_count(members); i++) {
        if (evidence->fetch(RUN_UNPACKED, json_text(json_at(members, i), "sha256"), &bytes)) {
            scan_submitted(inspection, bytes, json_at(members, i));
            evidence->release(bytes);
        }
    }
}

static void scan_kept(struct inspection *inspection, struct cursor bytes, json_object *row,
                      const char *folder)
{
    json_object *paths = json_member(row, "paths");
    json_object *process = json_at(inspection->behaviour->processes, (size_t)json_int(row, "process") - 1);
    bool only_transferred = json_count(json_member(row, "transfers")) && !json_count(paths);
    const char *path = only_transferred ? json_text(json_at(json_member(row, "transfers"), 0), "url")
                                        : json_as_text(json_at(paths, json_count(paths) - 1));

    scan(inspection, bytes,
         (struct scan_target){json_text(row, "sha256"), only_transferred ? "network" : folder, path,
                              json_text(row, "type"), json_text(process, "user")});
}

static void inspect_list(struct inspection *inspection, json_object *list, const char *folder)
{
    const struct evidence *evidence = inspection->evidence;

    for (size_t i = 0; i < json_count(list); i++) {
        json_object *row = json_at(list, i);
        struct cursor bytes;

        if (!evidence->fetch(folder, json_text(row, "sha256"), &bytes)) {
            inspection->missing++;
            continue;
        }
        if (json_member(row, "type")) {
            char *type = type_describe(inspection->rule_set->magic, MAGIC_NONE, bytes);

            json_set_bytes(row, "type", type);
            free(type);
        }
        if (!json_flag(row, "simulated"))
            scan_kept(inspection, bytes, row, folder);
        evidence->release(bytes);
    }
}

static void scan_bodies(struct inspection *inspection)
{
    json_object_object_foreach (inspection->behaviour->bodies, sha256, body) {
        json_object *bytes = json_member(body, "bytes");

        (void)sha256;
        scan(inspection,
             (struct cursor){(const uint8_t *)json_object_get_string(bytes),
                             (size_t)json_object_get_string_len(bytes)},
             (struct scan_target){json_text(body, "name"), "network", "", "", ""});
    }
}

static bool is_small_text(struct cursor bytes)
{
    return bytes.left <= LIMIT_DIFF_BYTES && !memchr(bytes.data, '\0', bytes.left);
}

/* A file that the image lacks is compared with an empty one. Returns whether there is a difference to show.
 */
static bool add_diff(const struct evidence *evidence, json_object *file, const char *original)
{
    struct cursor before = {(const uint8_t *)"", 0}, after = before;
    struct buffer diff = {0};

    if (evidence->fetch(RUN_DROPPED, json_text(file, "sha256"), &after) && is_small_text(after) &&
        (!original || evidence->fetch(RUN_ORIGINALS, original, &before)) && is_small_text(before))
        diff_write(&diff, before, after);
    if (diff.length > LIMIT_REPORT_DIFF_BYTES) {
        diff.length = LIMIT_REPORT_DIFF_BYTES;
        buffer_add_text(&diff, "\n\\ The rest is left out\n");
    }

    bool shown = diff.length > 0;

    if (shown)
        json_set(file, "diff", json_bytes(diff.data, diff.length));
    buffer_free(&diff);
    evidence->release(before);
    evidence->release(after);
    return shown;
}

/* New files have one allowance in the folders for temporary files and another outside, where they matter
 * more. */
static void add_diffs(const struct evidence *evidence, struct behaviour *behaviour)
{
    size_t shown[2] = {0};

    for (size_t i = 0; i < json_count(behaviour->files); i++) {
        json_object *file = json_at(behaviour->files, i), *original;
        const char *path = json_text(file, "path");
        size_t *count = &shown[text_fits_any(path, "*/tmp/* /dev/shm/* *\\Temp\\*")];

        if (!json_member(file, "sha256") || json_member(file, "to"))
            continue;
        if (json_object_object_get_ex(behaviour->originals, path, &original)) {
            if (original)
                add_diff(evidence, file, json_as_text(original));
        } else if (*count < LIMIT_REPORT_NEW_DIFFS)
            *count += add_diff(evidence, file, NULL);
    }
}

void inspect(const struct evidence *evidence, const struct rule_set *rule_set, struct behaviour *behaviour,
             json_object *matches, struct strings *problems)
{
    struct inspection inspection = {evidence, rule_set, behaviour,
                                    matches,  problems, clock_steady() + LIMIT_SCANS_SECONDS * SECOND,
                                    0,        0};
    json_object *entry = json_member(evidence->record, "entry");

    scan_submitted(&inspection, evidence->sample, json_member(evidence->record, "sample"));
    if (entry)
        scan_submitted(&inspection, evidence->entry, entry);
    scan_members(&inspection);
    inspect_list(&inspection, behaviour->memory, RUN_MEMORY);
    inspect_list(&inspection, behaviour->dropped, RUN_DROPPED);
    scan_bodies(&inspection);
    add_diffs(evidence, behaviour);
    for (size_t i = json_count(matches); i-- > 0;)
        if (rule_set_silence(rule_set, json_text(json_at(matches, i), "rule")))
            json_object_array_del_idx(matches, i, 1);
    levels_sort(matches);
    if (inspection.unscanned)
        strings_add(problems, "there was no time to scan %zu files", inspection.unscanned);
    if (inspection.missing)
        strings_add(problems, "the run's folder lacks %zu of its files", inspection.missing);
}
