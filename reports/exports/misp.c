/* A MISP event, unpublished and for the importing organisation alone. */
#include <time.h>

#include "reports/document/attack.h"
#include "reports/document/columns.h"
#include "reports/document/reading.h"
#include "reports/exports/exports.h"

/* MISP takes an edit only with a later timestamp than it has. */
static void put_timestamp(json_object *object, json_object *report)
{
    struct tm date = {0};

    if (strptime(json_text(json_member(report, "run"), "revised"), "%Y-%m-%dT%H:%M:%S", &date))
        EXTEND(object, FORMAT("timestamp", "%ld", timegm(&date)));
}

static void add_attribute(json_object *event, json_object *report, const char *const kind[2],
                          const char *value, const char *comment, bool to_ids)
{
    json_object *attribute =
        OBJECT(AS("uuid", export_uuid(report, kind[0], value).text), AS("type", kind[0]),
               AS("category", kind[1]), AS("value", value), AS("comment", comment), AS("to_ids", to_ids));

    put_timestamp(json_append(json_member(event, "Attribute"), attribute), report);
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
                                           {"key", "text", "Artifacts dropped"},
                                           {"wallet", "other", "Financial fraud"},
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
    FOR_EACH_ROW (technique, techniques) {
        char *tag = xasprintf("detonator:attack=\"%s\"", json_as_text(technique));
        struct technique known = attack_find(json_as_text(technique));
        char *galaxy = xasprintf("misp-galaxy:mitre-attack-pattern=\"%s - %s\"", known.name, known.id);

        json_include_text(tags, tag);
        if (*known.name && !json_flag(signature, "incidental"))
            json_include_text(tags, galaxy);
        free(galaxy);
        free(tag);
    }
    free(comment);
    free(value);
}

static void add_configs(json_object *event, json_object *report, json_object *tags)
{
    json_object *configs = tree_rows(report, "/configs", NULL);
    const char *family = json_text(json_member(report, "verdict"), "family");

    if (*family)
        json_append(tags, column_new_text(xasprintf("detonator:family=\"%s\"", family)));
    FOR_EACH_ROW (config, configs) {
        char *comment = xasprintf("the configuration of %s", json_text(config, "family"));

        add_attribute(event, report, (const char *[]){"text", "Payload installation"},
                      json_compact(json_member(config, "config")), comment, false);
        free(comment);
    }
    json_object_put(configs);
}

void export_misp(struct buffer *text, json_object *report)
{
    json_object *document = json_object_new_object(), *event = json_set_object(document, "Event");
    json_object *tags = json_object_new_array(), *signatures = tree_rows(report, "/signatures", "id");
    const char *label = json_text(json_member(report, "verdict"), "label");
    char *summary = export_summary(report);
    char *verdict = xasprintf("detonator:verdict=\"%s\"", label);

    EXTEND(event, AS("uuid", export_uuid(report, "event", "").text),
           FORMAT("info", "Detonator: %s is %s", json_text(json_member(report, "sample"), "name"), label),
           FORMAT("date", "%.10s", json_text(json_member(report, "run"), "date")));
    put_timestamp(event, report);
    json_set_text(event, "threat_level_id",
                  text_fits(label, "malicious")    ? "1"
                  : text_fits(label, "suspicious") ? "2"
                  : text_fits(label, "clean")      ? "3"
                                                   : "4");
    EXTEND(event, AS("analysis", "2"), AS("distribution", "0"), AS("published", (bool)false));
    json_set_array(event, "Attribute");
    json_append_text(tags, verdict);
    FOR_EACH_ROW (indicator, json_member(report, "iocs"))
        add_indicator(event, report, indicator);
    add_attribute(event, report, (const char *[]){"comment", "External analysis"}, summary, "", false);
    FOR_EACH_ROW (signature, signatures)
        add_finding(event, report, signature, tags);
    add_configs(event, report, tags);

    json_object *list = json_set_array(event, "Tag");

    FOR_EACH_ROW (tag, tags)
        json_set_text(json_append_object(list), "name", json_as_text(tag));
    export_json(text, document);
    json_object_put(signatures);
    json_object_put(tags);
    free(verdict);
    free(summary);
}
