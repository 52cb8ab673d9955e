/*
 * The reader of a run's folder, with the shipped Sigma rules. An input is run.json, events.jsonl and
 * simulated.jsonl, each ended by a NUL; the counted bytes of every kept file and of documents.jsonl; and
 * capture.pcap.
 */
#include "common/parsing/mime.h"
#include "reports/analysis/role.h"
#include "reports/output/live.h"
#include "reports/output/page.h"
#include "reports/output/summary.h"
#include "reports/report.h"
#include "tests/fuzz/fuzzing.h"

static struct rule_set rule_set;
static struct cursor content;

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
    struct strings files = {0};
    struct buffer plan = {0};
    struct error error = {0};

    mime_prepare();
    require(list_files(RULES_FOLDER "/sigma", &files, &error), error.message);
    for (size_t i = 0; i < files.count; i++)
        buffer_printf(&plan, "%c%s%c", PLAN_SIGMA, files.items[i], '\0');
    require(rule_set_read(&rule_set, buffer_cursor(&plan), &error) && rule_set_compile(&rule_set, &error),
            error.message);
    buffer_free(&plan);
    strings_free(&files);
    return 0;
}

static bool fetch(const char *folder, const char *name, struct cursor *bytes)
{
    if (content.left < 2)
        return false;
    *bytes = copy_exactly(cursor_first(content, *folder == 'o' ? content.left / 2 : content.left));
    return true;
}

static void release(struct cursor bytes)
{
    if (bytes.left)
        free((void *)bytes.data);
}

static void ignore(struct cursor bytes)
{
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct cursor input = {data, size}, record = take_text(&input), sample = {(const uint8_t *)"x", 1};
    struct evidence evidence = {.record = json_parse_object(record.data, record.left),
                                .sample = sample,
                                .entry = sample,
                                .fetch = fetch,
                                .release = release,
                                .keep = ignore};
    struct error error;

    evidence.events = copy_exactly(take_text(&input));
    evidence.journal = copy_exactly(take_text(&input));
    content = (struct cursor){0};
    cursor_take_counted(&input, 2, &content);
    evidence.capture = input;
    evidence.documents = content;
    evidence.siblings = json_member(evidence.record, "siblings");

    json_object *report = evidence.record ? report_make(&evidence, &rule_set, NULL, &error) : NULL;

    if (report) {
        require_valid_json(report);
        require(!json_count(json_member(report, "signatures")) || report_may_match(&evidence, &rule_set),
                "a hunt finds what a report does");
        try_writer(summary_write, report);
        try_writer(page_write, report);
        json_object_put(live_processes(evidence.events));
    }
    json_object_put(report);
    json_object_put(evidence.record);
    free((void *)evidence.journal.data);
    free((void *)evidence.events.data);
    return 0;
}
