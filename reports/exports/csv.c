/* The indicators, as RFC 4180 has it. */
#include <string.h>

#include "common/text.h"
#include "reports/exports/exports.h"

/* A spreadsheet takes a cell that starts with one of these for a formula, also after spaces. */
static void add_cell(struct buffer *text, const char *value, const char *end)
{
    struct buffer safe = {0};

    text_for_terminal(&safe, value);

    const char *cell = buffer_text(&safe), *first = cell + strspn(cell, " ");
    bool quoted = strpbrk(cell, ",;\"");

    buffer_printf(text, "%s%s", quoted ? "\"" : "", *first && strchr("=+-@", *first) ? "'" : "");
    for (; *cell; cell++)
        buffer_add(text, *cell == '"' ? "\"\"" : cell, 1 + (*cell == '"'));
    buffer_printf(text, "%s%s", quoted ? "\"" : "", end);
    buffer_free(&safe);
}

void export_csv(struct buffer *text, json_object *report)
{
    json_object *indicators = json_member(report, "iocs"), *sample = json_member(report, "sample");

    buffer_add_text(text, "type,value,role,actionable,verdict,sample,sample_sha256\r\n");
    FOR_EACH_ROW (indicator, indicators) {
        add_cell(text, json_text(indicator, "type"), ",");
        add_cell(text, json_text(indicator, "value"), ",");
        add_cell(text, json_text(indicator, "role"), ",");
        add_cell(text, json_flag(indicator, "actionable") ? "true" : "false", ",");
        add_cell(text, json_text(json_member(report, "verdict"), "label"), ",");
        add_cell(text, json_text(sample, "name"), ",");
        add_cell(text, json_text(sample, "sha256"), "\r\n");
    }
}
