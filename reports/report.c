#include "reports/report.h"

#include "common/run_folder.h"
#include "common/windows.h"
#include "reports/comparison/normal_form.h"
#include "reports/document/document.h"
#include "reports/document/members.h"
#include "reports/documents/documents.h"
#include "reports/ending/ending.h"
#include "reports/judgement/judgement.h"
#include "reports/packages/packages.h"
#include "reports/reading.h"
#include "reports/static/commands.h"
#include "reports/static/facts.h"
#include "reports/tables/tables.h"
#include "reports/wine/wine.h"

static bool has_digest(struct cursor bytes, json_object *recorded)
{
    return json_text_is(recorded, "sha256", digest_with("SHA256", bytes.data, bytes.left).hex);
}

static bool check_record(const struct evidence *evidence, struct error *error)
{
    static const char *const outcomes[] = {OUTCOME_COMPLETED,  OUTCOME_TIMEOUT,      OUTCOME_NOT_EXECUTED,
                                           OUTCOME_GUEST_DOWN, OUTCOME_MONITOR_LOST, NULL};
    json_object *record = evidence->record;

    if (json_int(record, "format") != RUN_FORMAT)
        return error_refuse(error, RUN_RECORD " has format %ld, and this version reads format %d",
                            json_int(record, "format"), RUN_FORMAT);
    if (!has_digest(evidence->sample, json_member(record, "sample")))
        return error_refuse(error, RUN_SAMPLE " is not the file that ran");
    if (json_member(record, "entry") && !has_digest(evidence->entry, json_member(record, "entry")))
        return error_refuse(error, RUN_ENTRY " is not the member that ran");
    return g_strv_contains(outcomes, json_text(record, "outcome")) ||
           error_refuse(error, RUN_RECORD " does not say how the run ended");
}

static void observe(void *observer, const struct act *act)
{
    if (!act->process->id || act->event->is_routine)
        return;
    observe_process_act(observer, act);
    observe_file_act(observer, act);
    observe_attempt(observer, act);
    wine_observe_act(observer, act);
}

static struct planting describe_planting(const struct model *model)
{
    const char *first = model_first_process(model)->program.file;
    struct planting planted = {"", "", false, false};

    if (!table_lists(&sample_folders_txt, first))
        return planted;
    planted.path = arena_take(model->arena, text_unescaped(first));
    planted.folder =
        path_is_windows(first)
            ? arena_take(model->arena, g_strndup(planted.path, strlen(WINDOWS_JOB_FOLDER_AS_SEEN) - 1))
            : WIRE_JOB_FOLDER;
    planted.names_folder = scripts_mention(model, planted.folder);
    FOR_EACH_WORD (words, "cd /tmp", "cd \"/tmp", "cd '/tmp", "dir(\"/tmp", "dir('/tmp")
        planted.enters_folder |= planted.names_folder && scripts_mention(model, words);
    return planted;
}

static void match_sigma(struct model *model, const struct rule_set *rule_set, struct strings *explanation)
{
    struct observer observer = {.model = model,
                                .matching = matching_begin(model->arena, &rule_set->sigma,
                                                           describe_planting(model), rule_set->explained)};

    reading_replay(model, observe, &observer);
    wine_observe_rest(&observer);
    observe_scripts(&observer);
    observe_network(&observer);
    documents_observe(&observer);
    package_observe(&observer);
    matching_finish(observer.matching, model);
    if (rule_set->explained)
        matching_explain(observer.matching, explanation);
}

json_object *report_make(const struct evidence *evidence, const struct rule_set *rule_set,
                         struct strings *explanation, struct error *error)
{
    if (!check_record(evidence, error))
        return NULL;

    struct arena *arena = arena_make();
    struct model *model = reading_make_model(arena, evidence);
    json_object *facts = facts_gather(arena, evidence->entry, model->record.is_for_windows, &model->facts);

    model->unexamined = members_list_unexamined(arena, evidence->record);
    ending_explain(model);
    package_list_early_ends(model);
    normal_form_make(model);
    inspect_contents(model, rule_set);
    configs_extract(model, rule_set);
    inspect_changes(model);
    match_sigma(model, rule_set, explanation);
    alerts_judge(model, rule_set);
    documents_list_doubts(model);
    package_list_doubts(model);
    verdict_decide(model, rule_set);
    indicators_list(model, rule_set->well_known, documents_list_indicators);

    json_object *report = document_write(model, facts, rule_set_digest(rule_set).hex);

    FOR_EACH (const struct config, config, model->configs)
        json_object_put(config->values);
    arena_free(arena);
    return report;
}

bool report_may_match(const struct evidence *evidence, const struct rule_set *rule_set)
{
    if (!check_record(evidence, &(struct error){0}))
        return true;

    struct arena *arena = arena_make();
    struct model *model = reading_make_model(arena, evidence);

    if (yara_has_rules(rule_set->yara) || model->contents.dropped.rows)
        inspect_contents(model, rule_set);
    if (model->record.is_for_windows && rule_set->sigma.is_read[SOURCE_SCRIPT])
        commands_extract(arena, evidence->entry, &model->facts);
    match_sigma(model, rule_set, NULL);

    bool may_match = model->signatures || model->yara || model->unchecked;

    arena_free(arena);
    return may_match;
}
