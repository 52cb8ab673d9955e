/* Looks into the contents that a run kept. */

#include <string.h>

#include "common/binary/type.h"
#include "common/clock.h"
#include "common/limits.h"
#include "common/parsing/pattern.h"
#include "common/run_folder.h"

#include "common/windows.h"
#include "reports/judgement/judgement.h"
#include "reports/static/bundle.h"
#include "reports/static/diff.h"

struct inspection {
    struct model *model;
    const struct rule_set *rule_set;
    GPtrArray *findings;
    int64_t deadline;
    size_t unscanned, missing;
    GHashTable *bundled; /* the SHA-256 of each file that was found in the sample */
};

static void scan(struct inspection *inspection, struct cursor bytes, struct scan_target target)
{
    struct model *model = inspection->model;
    struct error error;

    target.owner = *target.owner ? target.owner : model->record.user;
    if (clock_steady() > inspection->deadline)
        inspection->unscanned++;
    else if (!yara_scan(inspection->rule_set->yara, bytes, &target, model->arena, &inspection->findings,
                        &error))
        list_add(model->arena, &model->unchecked, arena_text(model->arena, error.message));
}

static void scan_submitted(struct inspection *inspection, struct cursor bytes, const struct submitted *file,
                           const char *source)
{
    const struct model *model = inspection->model;
    const char *path =
        arena_printf(model->arena, "%s%s",
                     model->record.is_for_windows ? WINDOWS_JOB_FOLDER_AS_SEEN : "/tmp/", file->name);

    scan(inspection, bytes, (struct scan_target){file->name, "sample", path, file->type, "", source});
}

/* A member that ran is scanned in its own run, and the folder lacks it. */
static void scan_members(struct inspection *inspection, const struct evidence *evidence)
{
    struct cursor bytes;

    FOR_EACH (const struct submitted, member, evidence->siblings ? inspection->model->record.members : NULL) {
        if (evidence->fetch(RUN_UNPACKED, member->sha256, &bytes)) {
            scan_submitted(inspection, bytes, member,
                           arena_printf(inspection->model->arena, RUN_UNPACKED "/%s", member->sha256));
            evidence->release(bytes);
        }
    }
}

/* A document keeps its code compressed, where a scan of the file cannot see it. A page has it in the open. */
static void scan_documents(struct inspection *inspection)
{
    FOR_EACH (const struct document, document, inspection->model->documents)
        FOR_EACH (const struct active_part, part,
                  text_fits_any(document->format, "html svg") ? NULL : document->active)
            scan(inspection, cursor_of_text(part->text),
                 (struct scan_target){document->name, "script", "", "script", "", NULL});
}

/* A library is run by the code around it, if at all. */
static bool is_program(const char *path, struct cursor content)
{
    return text_fits_any(path, "*.bat *.ps1 *.vbs") ||
           (!text_fits_any(path, "*.so *.so.* *.node *.dll *.dylib *.pyd *.jnilib *.o") &&
            pattern_is_in("(?s)\\A(?:\\x7fELF|MZ.*?PE\\0\\0|\\xcf\\xfa\\xed\\xfe)",
                          cursor_first(content, KIB), NULL));
}

static void scan_bundled(void *context, const char *bytes, struct cursor content, bool is_script)
{
    struct inspection *inspection = context;
    struct model *model = inspection->model;
    const char *path = arena_bytes(model->arena, bytes);

    if (is_script)
        list_include(model->arena, &model->facts.bundled, path, LIMIT_REPORT_ITEMS);
    if (is_program(path, content))
        list_include(model->arena, &model->package.programs, path, LIMIT_REPORT_ITEMS);
    if (!map_tally(model->arena, &inspection->bundled, digest_with("SHA256", content.data, content.left).hex))
        scan(inspection, content, (struct scan_target){path, "sample", path, "", "", NULL});
}

/* An ordinary archive's members are scanned one by one, and a document's parts are read. */
static void scan_package(struct inspection *inspection, const struct model *model)
{
    struct bundle_visitor visitor = {scan_bundled, inspection, LIMIT_UNPACKED_BYTES, LIMIT_PACKAGE_FILES,
                                     false};
    struct cursor bytes;

    if ((!model->record.members || model->record.is_member) && !model->record.is_for_desktop &&
        !model->record.is_only_read)
        bundle_visit(model->evidence->entry, &visitor);
    if (visitor.is_incomplete)
        list_add(model->arena, &inspection->model->unchecked, "it holds too much to scan all of it");
    FOR_EACH (const struct content, file, model->contents.installed) {
        const char *path = list_text(file->paths, list_count(file->paths) - 1);

        if (!file->simulated && !map_has(inspection->bundled, file->sha256) &&
            model->evidence->fetch(RUN_DROPPED, file->sha256, &bytes)) {
            scan(inspection, bytes, (struct scan_target){path, "sample", path, "", "", NULL});
            model->evidence->release(bytes);
        }
    }
}

static void inspect_file(struct inspection *inspection, struct content *file, const char *folder)
{
    const struct model *model = inspection->model;
    const struct transfer *transfer = file->paths ? NULL : list_at(file->transfers, 0);
    struct cursor bytes;

    if (!model->evidence->fetch(folder, file->sha256, &bytes)) {
        inspection->missing++;
        return;
    }
    if (text_is(folder, RUN_DROPPED))
        file->type = arena_bytes(
            model->arena,
            arena_take(model->arena, type_describe(inspection->rule_set->magic, MAGIC_NONE, bytes)));
    if (!file->simulated)
        scan(inspection, bytes,
             (struct scan_target){
                 file->sha256, transfer ? "network" : folder,
                 transfer ? transfer->url : list_text(file->paths, list_count(file->paths) - 1), file->type,
                 file->process->user, arena_printf(model->arena, "%s/%s", folder, file->sha256)});
    model->evidence->release(bytes);
}

void inspect_contents(struct model *model, const struct rule_set *rule_set)
{
    struct inspection inspection = {model, rule_set,
                                    .deadline = clock_steady() + LIMIT_SCANS_SECONDS * SECOND};
    struct arena *arena = model->arena;

    scan_submitted(&inspection, model->evidence->sample, &model->record.sample, RUN_SAMPLE);
    if (model->record.is_member)
        scan_submitted(&inspection, model->evidence->entry, &model->record.entry, RUN_ENTRY);
    scan_members(&inspection, model->evidence);
    scan_documents(&inspection);
    scan_package(&inspection, model);
    FOR_EACH (struct content, dump, model->contents.memory)
        inspect_file(&inspection, dump, RUN_MEMORY);
    FOR_EACH (struct content, file, model->contents.dropped.rows)
        inspect_file(&inspection, file, RUN_DROPPED);
    FOR_EACH (const struct body, body, model->contents.bodies.rows)
        scan(&inspection, body->bytes, (struct scan_target){body->name, "network", "", "", "", NULL});
    FOR_EACH (const struct script, script, model->scripts.listed.rows)
        if (!script->path)
            scan(&inspection, buffer_cursor(&script->bytes),
                 (struct scan_target){script->sha256, "script", "", "script", script->process->user, NULL});
    FOR_EACH (struct finding, finding, inspection.findings) {
        finding->weight = rule_set_weigh(rule_set, finding);
        if (!rule_set_silences(rule_set, finding->title))
            list_add(arena, &model->yara, finding);
    }
    findings_sort(model->yara);
    if (inspection.unscanned)
        list_add(arena, &model->unchecked,
                 arena_printf(arena, "there was no time to scan %zu files", inspection.unscanned));
    if (inspection.missing)
        list_add(arena, &model->unchecked,
                 arena_printf(arena, "the run's folder lacks %zu of its files", inspection.missing));
}

static bool is_small_text(struct cursor bytes)
{
    return bytes.left <= LIMIT_DIFF_BYTES && !memchr(bytes.data, '\0', bytes.left);
}

/* A file that the image lacks is compared with an empty one. Returns whether they differ. */
static bool add_diff(const struct model *model, struct file *file, const char *original)
{
    const struct evidence *evidence = model->evidence;
    struct cursor before = {(const uint8_t *)"", 0}, after = before;
    struct buffer diff = {0};

    if (evidence->fetch(RUN_DROPPED, file->sha256, &after) && is_small_text(after) &&
        (!original || evidence->fetch(RUN_ORIGINALS, original, &before)) && is_small_text(before))
        diff_write(&diff, before, after);
    if (diff.length > LIMIT_REPORT_DIFF_BYTES) {
        diff.length = LIMIT_REPORT_DIFF_BYTES;
        buffer_add_text(&diff, "\n\\ The rest is left out\n");
    }
    file->diff = diff.length ? arena_escape(model->arena, diff.data, diff.length) : NULL;
    buffer_free(&diff);
    evidence->release(before);
    evidence->release(after);
    return file->diff != NULL;
}

/* New files have one allowance in temporary folders and another outside, where they matter more. */
void inspect_changes(struct model *model)
{
    size_t shown[2] = {0};

    FOR_EACH (struct file, file, model->files) {
        const char *original = map_get(model->contents.originals, file->path);

        if (!file->sha256 || file->to)
            continue;

        size_t *count = &shown[text_fits_any(file->path, "*/tmp/* /dev/shm/* *\\Temp\\*")];

        if (original)
            add_diff(model, file, original);
        else if (!map_has(model->contents.originals, file->path) && *count < LIMIT_REPORT_NEW_DIFFS)
            *count += add_diff(model, file, NULL);
    }
}
