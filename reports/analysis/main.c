/* The analysis: compiles the rules, closes its jail, and streams the reports to the supervisor. */
#include <string.h>

#include "common/jail/jail.h"
#include "common/run_folder.h"
#include "reports/analysis/role.h"
#include "reports/output/page.h"
#include "reports/output/summary.h"
#include "reports/report.h"

static bool map_evidence(struct evidence *evidence, struct error *error)
{
    struct cursor record;

    if (!map_file(ROLE_FIRST_FD + ANALYSIS_RECORD, &record, error))
        return false;
    evidence->record = json_parse_object(record.data, record.left);
    return (evidence->record || error_refuse(error, RUN_RECORD " is not a JSON object")) &&
           map_file(ROLE_FIRST_FD + ANALYSIS_SAMPLE, &evidence->sample, error) &&
           map_file(ROLE_FIRST_FD + ANALYSIS_EVENTS, &evidence->events, error) &&
           map_file(ROLE_FIRST_FD + ANALYSIS_CAPTURE, &evidence->capture, error);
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
    json_object *report = NULL;

    if (!yara || !jail_close(ROLE_ANALYSIS, &error) || !map_evidence(&evidence, &error) ||
        !(report = report_make(&evidence, yara, &error))) {
        if (error.refused)
            send_sentence(ANALYSIS_REFUSED, error.message);
        return jail_fail(&error);
    }
    for (size_t i = 0; i < yara_problems(yara)->count; i++)
        send_sentence(ANALYSIS_WARNING, yara_problems(yara)->items[i]);
    send_part(ANALYSIS_JSON, write_json, report);
    send_part(ANALYSIS_PAGE, page_write, report);
    send_part(ANALYSIS_SUMMARY, summary_write, report);
    message_send(ROLE_CONTROL_FD, MESSAGE_DONE, NULL, 0);
    return EXIT_SUCCESS;
}
