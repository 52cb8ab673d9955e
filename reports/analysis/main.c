/* The analysis: compiles the rules, closes its jail, and streams the reports to the supervisor. */
#include <string.h>

#include "common/binary/type.h"
#include "common/jail/jail.h"
#include "common/mime.h"
#include "common/run_folder.h"
#include "reports/analysis/role.h"
#include "reports/output/page.h"
#include "reports/output/summary.h"
#include "reports/report.h"

/* A descriptor of the folder would lead out of the jail, so the supervisor opens each file. */
static bool fetch(const char *folder, const char *name, struct cursor *bytes)
{
    static struct message answer;
    char *path = xasprintf("%s/%s", folder, name);
    struct error error;
    struct cursor mapped;
    bool ok = message_send(ROLE_CONTROL_FD, ANALYSIS_FETCH, path, strlen(path)) &&
              message_receive(ROLE_CONTROL_FD, &answer, true, 0) && answer.fd >= 0;

    if (ok) {
        ok = map_file(answer.fd, &mapped, &error);
        close_fd(&answer.fd);
    }
    if (ok)
        *bytes = mapped;
    free(path);
    return ok;
}

static void keep(struct cursor bytes)
{
    message_send_content(ROLE_CONTROL_FD, RUN_DROPPED, bytes.data, bytes.left);
}

static bool map_evidence(struct evidence *evidence, struct error *error)
{
    struct cursor files[ANALYSIS_FILES];

    for (int i = 0; i < ANALYSIS_FILES; i++)
        if (!map_file(ROLE_FIRST_FD + i, &files[i], error))
            return false;
    *evidence = (struct evidence){
        .record = json_parse_object(files[ANALYSIS_RECORD].data, files[ANALYSIS_RECORD].left),
        .siblings = json_parse_object(files[ANALYSIS_SIBLINGS].data, files[ANALYSIS_SIBLINGS].left),
        .sample = files[ANALYSIS_SAMPLE],
        .events = files[ANALYSIS_EVENTS],
        .capture = files[ANALYSIS_CAPTURE],
        .journal = files[ANALYSIS_JOURNAL],
        .entry = files[ANALYSIS_ENTRY],
        .fetch = fetch,
        .release = unmap_file,
        .keep = keep};
    return evidence->record || error_refuse(error, RUN_RECORD " is not a JSON object");
}

static void send_standing(const struct evidence *evidence, json_object *report)
{
    static const char *const labels[] = {ANALYSIS_LABELS};
    json_object *verdict = json_get(report, "verdict");
    struct standing standing = {
        .score = (uint32_t)json_int(verdict, "score"),
        .activity =
            (uint32_t)(json_count(json_get(report, "processes")) + json_count(json_get(report, "dropped")) +
                       json_count(json_get(json_get(report, "network"), "connections"))),
        .member = (uint32_t)json_int(json_get(evidence->record, "entry"), "number")};

    while (standing.label + 1 < COUNT_OF(labels) && !json_text_is(verdict, "label", labels[standing.label]))
        standing.label++;
    message_send(ROLE_CONTROL_FD, ANALYSIS_STANDING, &standing, sizeof standing);
}

static void send_part(uint32_t type, void (*write)(struct buffer *, json_object *), json_object *report)
{
    struct buffer text = {0};

    write(&text, report);
    message_send_stream(ROLE_CONTROL_FD, type, text.data, text.length);
    buffer_free(&text);
}

static void write_json(struct buffer *text, json_object *report)
{
    buffer_add_text(text, json_pretty(report));
    buffer_add_text(text, "\n");
}

static void send_sentence(uint32_t type, const char *sentence)
{
    message_send(ROLE_CONTROL_FD, type, sentence, strlen(sentence));
}

int main(int argc, char **argv)
{
    struct evidence evidence = {0};
    struct error error;
    struct yara *yara = yara_compile(argv + (argc > 0), &error);
    struct instruments instruments = {yara, yara ? type_load(&error) : NULL};
    json_object *report = NULL;

    mime_prepare();
    if (!instruments.magic || !jail_close(ROLE_ANALYSIS, &error) || !map_evidence(&evidence, &error) ||
        !(report = report_make(&evidence, &instruments, &error))) {
        if (error.refused)
            send_sentence(ANALYSIS_REFUSED, error.message);
        return jail_fail(&error);
    }
    for (size_t i = 0; i < yara_problems(yara)->count; i++)
        send_sentence(ANALYSIS_WARNING, yara_problems(yara)->items[i]);
    send_standing(&evidence, report);
    send_part(ANALYSIS_JSON, write_json, report);
    send_part(ANALYSIS_PAGE, page_write, report);
    send_part(ANALYSIS_SUMMARY, summary_write, report);
    message_send(ROLE_CONTROL_FD, MESSAGE_DONE, NULL, 0);
    return EXIT_SUCCESS;
}
