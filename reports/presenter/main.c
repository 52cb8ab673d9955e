/* The presenter: a run's folder may come from anywhere, so its report is read in a jail too. */
#include <string.h>

#include "common/jail/jail.h"
#include "reports/comparison/compare.h"
#include "reports/document/document.h"
#include "reports/exports/sandbox/sandbox.h"
#include "reports/output/excerpts.h"
#include "reports/output/index.h"
#include "reports/output/live.h"
#include "reports/output/page.h"
#include "reports/presenter/role.h"
#include "reports/support/lines.h"

static json_object *compare(json_object *documents)
{
    json_object *comparison = compare_pair(json_at(documents, 0), json_at(documents, 1));

    if (!json_flag(comparison, "same"))
        jail_tell(PRESENTER_DIFFERENT, NULL, 0);
    return comparison;
}

static json_object *take_first(json_object *documents)
{
    json_object *first = json_object_get(json_at(documents, 0));

    json_object_array_del_idx(documents, 0, 1);
    return first;
}

/* MISP takes a change only with a later date. */
static json_object *take_judged(json_object *documents)
{
    json_object *report = take_first(documents), *later = json_at(documents, 0),
                *run = json_member(report, "run");

    export_overrule(report, json_member(later, "ruling"));
    if (json_object_is_type(run, json_type_object) &&
        strcmp(json_text(later, "changed"), json_text(run, "revised")) > 0)
        json_set_text(run, "revised", json_text(later, "changed"));
    return report;
}

static bool fetch(const char *sha256, struct cursor *bytes)
{
    static struct message answer;

    jail_tell(PRESENTER_FETCH, sha256, strnlen(sha256, sizeof(struct digest)));

    bool ok = message_receive(ROLE_CONTROL_FD, &answer, true, 0) && answer.fd >= 0 &&
              map_file(answer.fd, bytes, &(struct error){0});

    close_fd(&answer.fd);
    return ok;
}

static json_object *take_hashed(json_object *documents)
{
    json_object *report = take_judged(documents);

    sandbox_add_hashes(report, fetch);
    return report;
}

static json_object *complete_sample(json_object *documents)
{
    json_object *sample = take_first(documents);

    compare_modes(sample, documents);
    return sample;
}

static json_object *assemble_batch(json_object *documents)
{
    json_object *batch = take_first(documents);

    compare_sort_samples(json_set(batch, "samples", json_object_get(documents)));
    return batch;
}

static void describe_sample(struct buffer *line, json_object *sample)
{
    buffer_printf(line, "%-28s", json_text(sample, "name"));
    json_object_object_foreach (json_member(sample, "modes"), net, mode) {
        buffer_printf(line, "  %s: %s", net,
                      json_flag(mode, "comparable") ? json_text(mode, "verdict") : "not comparable");
        if (json_count(json_member(mode, "unsteady")))
            buffer_printf(line, " (%zu came and went)", json_count(json_member(mode, "unsteady")));
    }
    if (json_count(json_member(sample, "differences")))
        buffer_printf(line, "  (differences: %zu)", json_count(json_member(sample, "differences")));
}

static void summarise_batch(struct buffer *text, json_object *batch)
{
    lines_add_section(text, "Samples", json_member(batch, "samples"), describe_sample);
}

static void write_compactly(struct buffer *text, json_object *made)
{
    buffer_add_text(text, json_compact(made));
}

enum input {
    REPORT, /* and any other documents */
    REPORTS,
    DOCUMENTS,
    EVENTS
};

static const struct task {
    const char *name;
    enum input input;
    json_object *(*make)(json_object *documents);
    void (*write)(struct buffer *text, json_object *made);
} tasks[] = {{"stix", REPORT, take_judged, export_stix},
             {"misp", REPORT, take_judged, export_misp},
             {"csv", REPORT, take_judged, export_csv},
             {"cuckoo", REPORT, take_hashed, export_cuckoo},
             {"cape", REPORT, take_hashed, export_cape},
             {"navigator", REPORT, take_judged, export_navigator},
             {"sarif", REPORT, take_judged, export_sarif},
             {PRESENTER_CUCKOO_ARCHIVE, REPORT, take_hashed, export_cuckoo_archive},
             {PRESENTER_CAPE_ARCHIVE, REPORT, take_hashed, export_cape_archive},
             {PRESENTER_CAPE_INDICATORS, REPORT, take_hashed, export_cape_indicators},
             {PRESENTER_INDEX, REPORTS, take_first, index_write},
             {PRESENTER_LIVE, EVENTS, take_first, json_add_pretty},
             {PRESENTER_PAGE, DOCUMENTS, excerpts_page, write_compactly},
             {PRESENTER_FIND, DOCUMENTS, excerpts_find, write_compactly},
             {PRESENTER_DIFF, REPORTS, compare, compare_write_pair},
             {PRESENTER_DIFF_JSON, REPORTS, compare, json_add_pretty},
             {PRESENTER_SAMPLE, DOCUMENTS, complete_sample, json_add_pretty},
             {PRESENTER_BATCH_JSON, DOCUMENTS, assemble_batch, json_add_pretty},
             {PRESENTER_BATCH_PAGE, DOCUMENTS, assemble_batch, page_write_batch},
             {PRESENTER_BATCH_SUMMARY, DOCUMENTS, assemble_batch, summarise_batch}};

static bool read_documents(const struct task *task, json_object *documents, struct error *error)
{
    struct cursor rest;

    if (!map_file(ROLE_FIRST_FD, &rest, error))
        return false;
    if (task->input == EVENTS)
        return json_append(documents, live_processes(rest));
    for (size_t length; rest.left; cursor_take(&rest, length + (length < rest.left))) {
        length = strnlen((const char *)rest.data, rest.left);

        json_object *document = json_append(documents, json_parse_object(rest.data, length));
        bool is_report = task->input == REPORTS || (task->input == REPORT && json_count(documents) == 1);

        if (is_report && json_int(document, "schema_version") > REPORT_SCHEMA_VERSION)
            return error_refuse(error, "it has schema version %ld, and this version reads %d",
                                json_int(document, "schema_version"), REPORT_SCHEMA_VERSION);
        if (is_report && !json_member(document, "behaviour"))
            return error_refuse(error, "report.json is damaged; detonator analyse makes it again");
    }
    return true;
}

int main(int argc, char **argv)
{
    const struct task *task = tasks, *end = tasks + COUNT_OF(tasks);
    struct error error = {.message = "this program is started by detonator, not by hand"};
    json_object *documents = json_object_new_array();
    struct buffer text = {0};

    while (task < end && (argc != 2 || strcmp(argv[1], task->name) != 0))
        task++;
    /* OpenSSL reads its configuration on first use. */
    digest_of_text("");
    if (task == end || !jail_close(ROLE_PRESENTER, &error) || !read_documents(task, documents, &error)) {
        if (error.code == ERROR_REFUSED)
            jail_tell(PRESENTER_REFUSED, error.message, strlen(error.message));
        return jail_fail(&error);
    }
    task->write(&text, task->make(documents));
    jail_tell_stream(PRESENTER_TEXT, text.data, text.length);
    jail_tell(MESSAGE_DONE, NULL, 0);
    return EXIT_SUCCESS;
}
