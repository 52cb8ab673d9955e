#include "reports/report.h"

#include <time.h>

#include "common/clock.h"
#include "common/run_folder.h"
#include "common/text.h"
#include "reports/comparison/normal_form.h"
#include "reports/ending/ending.h"
#include "reports/judgement/indicators.h"
#include "reports/judgement/verdict.h"
#include "reports/members.h"
#include "reports/model/persistence.h"
#include "reports/model/processes.h"
#include "reports/model/programs.h"
#include "reports/observation/observe.h"
#include "reports/outcome.h"
#include "reports/static/facts.h"

static void copy_texts(json_object *object, const char *key, json_object *source)
{
    json_object *list = json_set(object, key, json_object_new_array());

    for (size_t i = 0; i < json_count(json_member(source, key)); i++)
        json_append_text(list, json_as_text(json_at(json_member(source, key), i)));
}

static json_object *describe_sample(const struct evidence *evidence)
{
    json_object *sample = json_object_new_object(), *recorded = json_member(evidence->record, "sample");
    const struct cursor *bytes = &evidence->sample;

    json_set_text(sample, "name", json_text(recorded, "name"));
    json_set_int(sample, "size", (int64_t)bytes->left);
    json_set_text(sample, "type", json_text(recorded, "type"));
    json_set_text(sample, "md5", digest_with("MD5", bytes->data, bytes->left).hex);
    json_set_text(sample, "sha1", digest_with("SHA1", bytes->data, bytes->left).hex);
    json_set_text(sample, "sha256", digest_with("SHA256", bytes->data, bytes->left).hex);
    json_set(sample, "members", json_object_new_array());
    json_set_text(sample, "entry",
                  json_member(evidence->record, "entry")
                      ? json_text(json_member(evidence->record, "entry"), "path")
                      : NULL);
    if (json_member(evidence->record, "url"))
        json_set_text(sample, "url", json_text(evidence->record, "url"));
    copy_texts(sample, "adapted", recorded);
    json_set(sample, "unexamined", members_list_unexamined(evidence->record));
    return sample;
}

/* A count or a time from run.json, bounded so that sums of them cannot overflow. */
static int64_t amount(json_object *record, const char *key)
{
    int64_t value = json_int(record, key);

    return value < 0 ? 0 : value > INT64_MAX / 4 ? INT64_MAX / 4 : value;
}

static void put_times(json_object *run, json_object *record, const struct behaviour *behaviour)
{
    int64_t started = amount(record, "guest_started"), ended = amount(record, "guest_ended");
    int64_t clock = json_int(json_member(record, "options"), "clock");

    ended = behaviour->last_time > ended ? behaviour->last_time : ended;
    json_set_date(run, "date", json_int(record, "date"));
    json_set_date(run, "clock", clock ? clock : json_int(record, "date"));
    json_set(run, "guest_seconds", json_seconds(ended > started ? ended - started : 0));
    json_set(run, "wall_seconds", json_seconds(amount(record, "wall_time")));
    json_set_int(run, "skips", amount(record, "skips"));
    json_set(run, "skipped_seconds", json_seconds(amount(record, "skipped")));
}

/* Under the names of the options. A guest time that was not chosen is null, since that lets a run go on
 * longer. */
static json_object *describe_options(json_object *given)
{
    json_object *options = json_object_new_object();

    copy_texts(options, "arguments", given);
    copy_texts(options, "env", given);
    copy_texts(options, "with", given);
    json_set_text(options, "stdin", *json_text(given, "stdin") ? json_text(given, "stdin") : NULL);
    json_set_text(options, "export", *json_text(given, "export") ? json_text(given, "export") : NULL);
    json_set_text(options, "user", json_text(given, "user"));
    json_set(options, "timeout", json_seconds(amount(given, "timeout")));
    json_set(options, "guest_time",
             json_flag(given, "awaits_persistence") ? NULL : json_seconds(amount(given, "guest_time")));
    json_set_flag(options, "real_time", json_flag(given, "real_time"));
    json_set_text(options, "trigger", *json_text(given, "trigger") ? json_text(given, "trigger") : "none");
    return options;
}

static json_object *describe_run(const struct evidence *evidence, json_object *facts,
                                 const struct behaviour *behaviour, const struct rule_set *rule_set)
{
    json_object *record = evidence->record, *run = json_object_new_object(),
                *image = json_object_new_object();

    json_set(run, "task",
             json_int(record, "task") > 0 ? json_object_new_int64(json_int(record, "task")) : NULL);
    json_set_text(run, "engine", json_text(record, "engine"));
    json_set_text(run, "platform", json_text_is(record, "platform", "windows") ? "windows" : "linux");
    json_set(run, "image", image);
    json_set_text(image, "name", json_text(json_member(record, "image"), "name"));
    json_set_text(image, "digest", json_text(json_member(record, "image"), "digest"));
    json_set_text(run, "rules", rule_set_digest(rule_set).hex);
    json_set_text(run, "net", json_text(json_member(record, "options"), "net"));
    json_set(run, "options", describe_options(json_member(record, "options")));
    json_set(run, "outcome", NULL);
    json_set(run, "reason", NULL);
    json_set_text(run, "limit", *json_text(record, "limit") ? json_text(record, "limit") : NULL);
    processes_put_status(run, "exit_code", json_int(record, "wait_status"));
    outcome_explain(run, record, json_member(facts, "elf"), behaviour);
    json_set(run, "stdout", json_bytes(behaviour->output[0].data, behaviour->output[0].length));
    json_set(run, "stderr", json_bytes(behaviour->output[1].data, behaviour->output[1].length));
    put_times(run, record, behaviour);
    json_set_int(run, "events_lost",
                 amount(record, "events_lost") + amount(record, "events_dropped") +
                     (int64_t)behaviour->events_damaged);
    json_set(run, "cut_short", ending_list_causes(evidence, behaviour, run));
    json_set(run, "truncated", json_object_get(behaviour->truncated));
    return run;
}

static bool check_record(const struct evidence *evidence, json_object *sample, struct error *error)
{
    json_object *record = evidence->record, *entry = json_member(record, "entry");
    static const char *const outcomes[] = {OUTCOME_COMPLETED, OUTCOME_TIMEOUT, OUTCOME_NOT_EXECUTED,
                                           OUTCOME_GUEST_DOWN, OUTCOME_MONITOR_LOST};

    if (json_int(record, "format") != RUN_FORMAT)
        return error_refuse(error, RUN_RECORD " has format %ld, and this version reads format %d",
                            json_int(record, "format"), RUN_FORMAT);
    if (!json_text_is(json_member(record, "sample"), "sha256", json_text(sample, "sha256")))
        return error_refuse(error, RUN_SAMPLE " is not the file that ran");
    if (entry &&
        !json_text_is(entry, "sha256", digest_with("SHA256", evidence->entry.data, evidence->entry.left).hex))
        return error_refuse(error, RUN_ENTRY " is not the member that ran");
    for (size_t i = 0; i < COUNT_OF(outcomes); i++)
        if (json_text_is(record, "outcome", outcomes[i]))
            return true;
    return error_refuse(error, RUN_RECORD " does not say how the run ended");
}

/* For a URL, our own script downloads the file and becomes it, as process 2. A further match is the file's
 * act. */
static void excuse_own_fetch(json_object *signatures)
{
    for (size_t i = 0; i < json_count(signatures); i++) {
        json_object *signature = json_at(signatures, i), *evidence = json_member(signature, "evidence");

        if (text_fits_any(json_text(signature, "name"), "download_run download_chmod_run") &&
            json_int(signature, "count") == 1 &&
            json_int(json_at(evidence, json_count(evidence) - 1), "process") == 2)
            json_set_flag(signature, "incidental", true);
    }
}

static void judge(json_object *report, const struct evidence *evidence, const struct rule_set *rule_set,
                  struct behaviour *behaviour, struct strings *explanation)
{
    struct shortfalls shortfalls = {.skipped = rule_set->skipped, .mistakes = rule_set->mistakes};

    inspect(evidence, rule_set, behaviour, json_member(report, "yara"), &shortfalls.unchecked);

    char *first = programs_file(json_at(behaviour->processes, 0));
    char *planted = text_unescaped(programs_is_submitted(first) ? first : "");
    struct matching *matching = matching_begin(&rule_set->sigma, planted, rule_set->explained);

    observe(evidence, behaviour, json_member(json_member(report, "static"), "commands"), matching);
    json_set(report, "signatures", matching_finish(matching, &shortfalls.unchecked, behaviour->truncated));
    if (json_member(evidence->record, "url"))
        excuse_own_fetch(json_member(report, "signatures"));
    if (rule_set->explained)
        matching_explain(matching, explanation);
    matching_free(matching);
    free(planted);
    free(first);

    json_object *verdict = json_set(report, "verdict", verdict_decide(report, evidence->entry, &shortfalls));

    json_set(json_member(report, "sample"), "members", members_describe(evidence, verdict));
    json_set(report, "iocs", indicators_list(report, rule_set->well_known));
    if (json_count(json_member(json_member(report, "sample"), "members")))
        members_merge(report);
    strings_free(&shortfalls.unchecked);
}

json_object *report_make(const struct evidence *evidence, const struct rule_set *rule_set,
                         struct strings *explanation, struct error *error)
{
    json_object *sample = describe_sample(evidence);

    if (!check_record(evidence, sample, error)) {
        json_object_put(sample);
        return NULL;
    }

    struct behaviour behaviour = behaviour_read(evidence);
    json_object *report = json_object_new_object(),
                *facts = facts_gather(evidence->entry, evidence_is_for_windows(evidence));

    json_set_int(report, "schema_version", REPORT_SCHEMA_VERSION);
    json_set(report, "sample", sample);
    json_set(report, "run", describe_run(evidence, facts, &behaviour, rule_set));
    json_set(report, "verdict", NULL);
    json_set(report, "processes", json_object_get(behaviour.processes));
    json_set(report, "actions", json_object_get(behaviour.actions));
    json_set(report, "files", json_object_get(behaviour.files));
    json_set(report, "missing_programs", json_object_get(behaviour.missing_programs));
    json_set(report, "dropped", json_object_get(behaviour.dropped));
    json_set(report, "memory", json_object_get(behaviour.memory));
    json_set(report, "persistence", persistence_list(evidence, &behaviour));
    json_set(report, "registry", json_object_get(behaviour.registry));
    json_set(report, "windows", json_object_get(behaviour.windows));
    json_set(report, "network", json_object_get(behaviour.network));
    json_set(report, "signatures", json_object_new_array());
    json_set(report, "yara", json_object_new_array());
    json_set(report, "iocs", json_object_new_array());
    json_set(report, "static", facts);
    json_set(report, "behaviour", normal_form_make(report, evidence));
    json_set_text(report, "behaviour_digest", normal_form_digest(json_member(report, "behaviour")).hex);
    judge(report, evidence, rule_set, &behaviour, explanation);
    behaviour_free(&behaviour);
    return report;
}
