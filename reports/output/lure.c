#include "reports/output/lure.h"

#include "common/text.h"
#include "reports/support/lines.h"

#define MOST_DEPTH 12

static void describe_header(struct buffer *line, json_object *row)
{
    buffer_add_text(line, json_as_text(row));
}

static void write_mail(struct buffer *text, json_object *mail)
{
    static const char *const headers[][2] = {{"From", "from"},       {"Reply-To", "reply_to"},
                                             {"Subject", "subject"}, {"SPF", "spf"},
                                             {"DKIM", "dkim"},       {"DMARC", "dmarc"}};
    json_object *rows = json_object_new_array();

    for (size_t i = 0; i < COUNT_OF(headers); i++) {
        char *row = xasprintf("%-10s%s", headers[i][0], json_text(mail, headers[i][1]));

        if (json_member(mail, headers[i][1]))
            json_append_text(rows, row);
        free(row);
    }
    lines_add_section(text, "Mail", rows, describe_header);
    json_object_put(rows);
}

static void describe_step(struct buffer *line, json_object *row)
{
    json_object *step = json_member(row, "step");

    buffer_printf(line, "%*s%s: %s", 2 * (int)json_int(row, "depth"), "",
                  json_text(step, json_member(step, "parent") ? "how" : "kind"), json_text(step, "name"));
    if (json_member(step, "verdict"))
        buffer_printf(line, "  [%s]", json_text(step, "verdict"));
}

/* A step follows its parent, and all that came of it follows it at once. */
static void write_chain(struct buffer *text, json_object *chain)
{
    json_object *rows = json_object_new_array();

    for (size_t i = 0; json_count(chain) > 1 && i < json_count(chain); i++) {
        json_object *step = json_at(chain, i), *row = json_append_object(rows);
        int64_t depth = i ? json_int(json_at(rows, (size_t)json_int(step, "parent")), "depth") + 1 : 0;

        json_set(row, "step", json_object_get(step));
        json_set_int(row, "depth", depth < MOST_DEPTH ? depth : MOST_DEPTH);
    }
    lines_add_section(text, "Chain", rows, describe_step);
    json_object_put(rows);
}

void lure_write(struct buffer *text, json_object *report)
{
    write_mail(text, json_member(report, "mail"));
    write_chain(text, json_member(report, "chain"));
}
