/* Reads the rules, closes its jail, compiles them, and streams the reports to the supervisor. */
#include <string.h>

#include "common/clock.h"
#include "common/jail/jail.h"
#include "common/parsing/mime.h"
#include "common/run_folder.h"
#include "reports/analysis/role.h"
#include "reports/document/members.h"
#include "reports/document/revision.h"
#include "reports/output/catalogue.h"
#include "reports/output/explanation.h"
#include "reports/output/page.h"
#include "reports/output/summary.h"
#include "reports/report.h"

/* Returns false if no descriptor came. */
static bool receive_file(struct cursor *bytes)
{
    static struct message answer;
    struct error error;

    if (!message_receive(ROLE_CONTROL_FD, &answer, true, 0) && !error_system(&error, "cannot receive a file"))
        exit(jail_fail(&error));
    if (answer.fd < 0)
        return false;
    if (!map_file(answer.fd, bytes, &error))
        exit(jail_fail(&error));
    close_fd(&answer.fd);
    return true;
}

/* A descriptor of the folder would lead out of the jail, so the supervisor opens each file. */
static bool fetch(const char *folder, const char *name, struct cursor *bytes)
{
    char *path = xasprintf("%s/%s", folder, name);

    jail_tell(ANALYSIS_FETCH, path, strlen(path));
    free(path);
    return receive_file(bytes);
}

static json_object *extract(const char *extractor, const char *file)
{
    char *request = xasprintf("%s\n%s", file, extractor);
    struct cursor text = {0};

    jail_tell(ANALYSIS_EXTRACT, request, strlen(request));

    json_object *answer = receive_file(&text) ? json_parse_object(text.data, text.left) : NULL;

    unmap_file(text);
    free(request);
    return answer;
}

static struct cursor detect(struct cursor capture)
{
    struct cursor lines = {0};

    jail_tell_stream(ANALYSIS_CAPTURE_PART, capture.data, capture.left);
    jail_tell(ANALYSIS_DETECT, NULL, 0);
    receive_file(&lines);
    return lines;
}

static void keep(struct cursor bytes)
{
    jail_tell_content(RUN_DROPPED, bytes.data, bytes.left);
}

static bool map_evidence(struct evidence *evidence, struct cursor files[ANALYSIS_FILES], struct error *error)
{

    for (int i = ANALYSIS_RECORD; i < ANALYSIS_FILES; i++)
        if (!receive_file(&files[i]))
            return error_set(error, "it was not given the evidence");
    *evidence = (struct evidence){
        .record = json_parse_object(files[ANALYSIS_RECORD].data, files[ANALYSIS_RECORD].left),
        .siblings = json_parse_object(files[ANALYSIS_SIBLINGS].data, files[ANALYSIS_SIBLINGS].left),
        .earlier = files[ANALYSIS_EARLIER],
        .sample = files[ANALYSIS_SAMPLE],
        .events = files[ANALYSIS_EVENTS],
        .capture = files[ANALYSIS_CAPTURE],
        .journal = files[ANALYSIS_JOURNAL],
        .documents = files[ANALYSIS_DOCUMENTS],
        .entry = files[ANALYSIS_ENTRY],
        .is_mapped = true,
        .fetch = fetch,
        .release = unmap_file,
        .keep = keep,
        .extract = extract};
    return evidence->record || error_refuse(error, RUN_RECORD " is not a JSON object");
}

static void send_standing(const struct evidence *evidence, json_object *report)
{
    static const char *const labels[] = {ANALYSIS_LABELS};
    json_object *verdict = json_member(report, "verdict"),
                *lacked = json_member(json_member(report, "run"), "lacked");
    struct standing standing = {
        .score = (uint32_t)json_int(verdict, "score"),
        .activity = (uint32_t)(json_count(json_member(report, "processes")) +
                               json_count(json_member(report, "dropped")) +
                               json_count(json_member(json_member(report, "network"), "connections"))),
        .member = (uint32_t)json_int(json_member(evidence->record, "entry"), "number")};

    while (standing.label + 1 < COUNT_OF(labels) && !json_text_is(verdict, "label", labels[standing.label]))
        standing.label++;
    for (enum platform platform = 0; platform < PLATFORMS; platform++)
        if (json_text_is(lacked, "image", image_for(platform)))
            standing.want.platform = platform;
    snprintf(standing.want.what, sizeof standing.want.what, "%s", json_text(lacked, "what"));
    jail_tell(ANALYSIS_STANDING, &standing, sizeof standing);
}

static void send_part(uint32_t type, void (*write)(struct buffer *, json_object *), json_object *report)
{
    struct buffer text = {0};

    write(&text, report);
    jail_tell_stream(type, text.data, text.length);
    buffer_free(&text);
}

static void send_sentence(uint32_t type, const char *sentence)
{
    jail_tell(type, sentence, strlen(sentence));
}

static void warn(const struct rule_set *rule_set)
{
    size_t unused = 0;

    for (size_t i = 0; i < rule_set->skipped.count; i++)
        send_sentence(ANALYSIS_WARNING, rule_set->skipped.items[i]);
    for (size_t i = 0; i < rule_set->mistakes.count; i++)
        send_sentence(ANALYSIS_WARNING, rule_set->mistakes.items[i]);
    for (size_t i = 0; i < rule_set->sigma.count; i++)
        unused += rule_set->sigma.rules[i].problem && !sigma_rule_is_broken(&rule_set->sigma.rules[i]) &&
                  !rule_set->sigma.rules[i].silenced;

    char *sentence = xasprintf("Sigma rules that are not used: %zu; `detonator rules list` says why", unused);

    if (unused && !rule_set->listing && !rule_set->explained)
        send_sentence(ANALYSIS_WARNING, sentence);
    free(sentence);
}

static bool send_catalogue(const struct rule_set *rule_set)
{
    json_object *catalogue = catalogue_make(rule_set);

    send_part(ANALYSIS_JSON, json_add_pretty, catalogue);
    send_part(ANALYSIS_SUMMARY, catalogue_write, catalogue);
    return true;
}

static bool send_reports(const struct rule_set *rule_set, struct error *error)
{
    struct evidence evidence = {0};
    struct cursor files[ANALYSIS_FILES] = {0};
    struct strings lines = {0};
    struct buffer text = {0};

    if (!map_evidence(&evidence, files, error))
        return false;
    evidence.detect = rule_set->suricata.count && !rule_set->explained ? detect : NULL;

    json_object *report = report_make(&evidence, rule_set, &lines, error);

    if (!report)
        return false;
    if (rule_set->explained)
        return explanation_write(&text, rule_set, report, &lines, error) &&
               message_send_stream(ROLE_CONTROL_FD, ANALYSIS_SUMMARY, text.data, text.length);
    revision_note(report, evidence.earlier, clock_read(CLOCK_REALTIME));
    send_standing(&evidence, report);
    if (!evidence.siblings)
        send_part(ANALYSIS_FINDINGS, json_add_pretty, members_extract_findings(report));
    send_part(ANALYSIS_JSON, json_add_pretty, report);
    send_part(ANALYSIS_PAGE, page_write, report);
    send_part(ANALYSIS_SUMMARY, summary_write, report);
    return true;
}

/* A stored run has its transferred files already. */
static void keep_nothing(struct cursor bytes)
{
    (void)bytes;
}

/* No rule looks at a screenshot, and each takes long to decode. */
static bool fetch_for_rules(const char *folder, const char *name, struct cursor *bytes)
{
    return !text_is(folder, RUN_SCREENS) && fetch(folder, name, bytes);
}

/* Returns only with an error. The supervisor ends the process when it has no more runs. */
static bool search_runs(const struct rule_set *rule_set, struct error *error)
{
    struct cursor files[ANALYSIS_FILES] = {0};

    for (struct evidence evidence; map_evidence(&evidence, files, error);) {
        evidence.keep = keep_nothing;
        evidence.fetch = fetch_for_rules;
        if (report_may_match(&evidence, rule_set))
            jail_tell(ANALYSIS_MAY_MATCH, NULL, 0);
        jail_tell(MESSAGE_DONE, NULL, 0);
        for (int i = ANALYSIS_RECORD; i < ANALYSIS_FILES; i++)
            unmap_file(files[i]);
        json_object_put(evidence.record);
        json_object_put(evidence.siblings);
    }
    return false;
}

int main(void)
{
    static struct rule_set rule_set;
    struct error error = {0};
    struct cursor plan;

    mime_prepare();

    bool ok = map_file(ROLE_FIRST_FD + ANALYSIS_PLAN, &plan, &error) &&
              rule_set_read(&rule_set, plan, &error) && jail_close(ROLE_ANALYSIS, &error) &&
              rule_set_compile(&rule_set, &error);

    if (ok)
        warn(&rule_set);
    if (ok && (rule_set.listing     ? send_catalogue(&rule_set)
               : rule_set.searching ? search_runs(&rule_set, &error)
                                    : send_reports(&rule_set, &error))) {
        jail_tell(MESSAGE_DONE, NULL, 0);
        return EXIT_SUCCESS;
    }
    if (error.code == ERROR_REFUSED)
        send_sentence(ANALYSIS_REFUSED, error.message);
    return jail_fail(&error);
}
