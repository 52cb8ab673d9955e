/* A MISP event, unpublished and for the importing organisation alone. */
#include <string.h>
#include <time.h>

#include "common/text.h"
#include "reports/exports/exports.h"
#include "reports/model/tree.h"

/* MISP takes an edit only with a later timestamp than it has. */
static void put_timestamp(json_object *object, json_object *report)
{
    struct tm date = {0};

    if (!strptime(json_text(json_member(report, "run"), "revised"), "%Y-%m-%dT%H:%M:%S", &date))
        return;

    char *seconds = xasprintf("%ld", timegm(&date));

    json_set_text(object, "timestamp", seconds);
    free(seconds);
}

static void add_attribute(json_object *event, json_object *report, const char *const kind[2],
                          const char *value, const char *comment, bool to_ids)
{
    json_object *attribute = json_append(json_member(event, "Attribute"), json_object_new_object());

    json_set_text(attribute, "uuid", export_uuid(report, kind[0], value).text);
    json_set_text(attribute, "type", kind[0]);
    json_set_text(attribute, "category", kind[1]);
    json_set_text(attribute, "value", value);
    json_set_text(attribute, "comment", comment);
    json_set_flag(attribute, "to_ids", to_ids);
    put_timestamp(attribute, report);
}

static void add_indicator(json_object *event, json_object *report, json_object *indicator)
{
    static const char *const kinds[][3] = {{"domain", "domain", "Network activity"},
                                           {"ipv*", "ip-dst", "Network activity"},
                                           {"url", "url", "Network activity"},
                                           {"email", "email-dst", "Network activity"},
                                           {"sha256", "sha256", "Artifacts dropped"},
                                           {"mutex", "mutex", "Artifacts dropped"},
                                           {"registry", "regkey", "Persistence mechanism"},
                                           {"*", "filename", "Artifacts dropped"}};
    size_t i = 0;

    while (!text_fits(json_text(indicator, "type"), kinds[i][0]))
        i++;
    add_attribute(event, report,
                  (const char *[]){kinds[i][1], text_fits_any(json_text(indicator, "role"), "sample member")
                                                    ? "Payload delivery"
                                                    : kinds[i][2]},
                  json_text(indicator, "value"), json_text(indicator, "role"),
                  json_flag(indicator, "actionable"));
}

static void add_finding(json_object *event, json_object *report, json_object *signature, json_object *tags)
{
    json_object *techniques = json_member(signature, "attack");
    char *value = xasprintf("%s (%s)", json_text(signature, "title"), json_text(signature, "id"));
    char *comment =
        xasprintf("%s; rule by %s", json_text(signature, "level"), json_text(signature, "author"));

    add_attribute(event, report, (const char *[]){"text", "External analysis"}, value, comment, false);
    for (size_t i = 0; i < json_count(techniques); i++) {
        char *tag = xasprintf("detonator:attack=\"%s\"", json_as_text(json_at(techniques, i)));

        json_include_text(tags, tag);
        free(tag);
    }
    free(comment);
    free(value);
}

void export_misp(struct buffer *text, json_object *report)
{
    json_object *document = json_object_new_object(),
                *event = json_set(document, "Event", json_object_new_object());
    json_object *tags = json_object_new_array(), *signatures = tree_rows(report, "/signatures", "id");
    const char *label = json_text(json_member(report, "verdict"), "label");
    char *info = xasprintf("Detonator: %s is %s", json_text(json_member(report, "sample"), "name"), label);
    char *date = xasprintf("%.10s", json_text(json_member(report, "run"), "date")),
         *summary = export_summary(report);
    char *verdict = xasprintf("detonator:verdict=\"%s\"", label);

    json_set_text(event, "uuid", export_uuid(report, "event", "").text);
    json_set_text(event, "info", info);
    json_set_text(event, "date", date);
    put_timestamp(event, report);
    json_set_text(event, "threat_level_id",
                  text_fits(label, "malicious")    ? "1"
                  : text_fits(label, "suspicious") ? "2"
                  : text_fits(label, "clean")      ? "3"
                                                   : "4");
    json_set_text(event, "analysis", "2");
    json_set_text(event, "distribution", "0");
    json_set_flag(event, "published", false);
    json_set(event, "Attribute", json_object_new_array());
    json_append_text(tags, verdict);
    for (size_t i = 0; i < json_count(json_member(report, "iocs")); i++)
        add_indicator(event, report, json_at(json_member(report, "iocs"), i));
    add_attribute(event, report, (const char *[]){"comment", "External analysis"}, summary, "", false);
    for (size_t i = 0; i < json_count(signatures); i++)
        add_finding(event, report, json_at(signatures, i), tags);

    json_object *list = json_set(event, "Tag", json_object_new_array());

    for (size_t i = 0; i < json_count(tags); i++)
        json_set_text(json_append(list, json_object_new_object()), "name", json_as_text(json_at(tags, i)));
    export_json(text, document);
    json_object_put(signatures);
    json_object_put(tags);
    free(verdict);
    free(summary);
    free(date);
    free(info);
}
