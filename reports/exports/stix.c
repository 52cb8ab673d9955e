/* A STIX 2.1 bundle: the sample, its analysis, and an indicator for each value that can be acted on. */
#include <string.h>

#include "reports/document/columns.h"
#include "reports/document/reading.h"
#include "reports/exports/exports.h"

/* Section 2.9 derives an observable's id from its properties, in this namespace. */
#define OBSERVABLE_NAMESPACE "\x00\xab\xed\xb4\xaa\x42\x46\x6c\x9c\x01\xfe\xd2\x33\x15\xa9\xb7"

struct bundle {
    json_object *report, *objects;
};

static json_object *add_object(const struct bundle *bundle, const char *type, struct uuid uuid)
{
    return json_append(bundle->objects, OBJECT(AS("type", type), AS("spec_version", "2.1"),
                                               FORMAT("id", "%s--%s", type, uuid.text)));
}

static json_object *add_dated(const struct bundle *bundle, const char *type, const char *key)
{
    json_object *object = add_object(bundle, type, export_uuid(bundle->report, type, key));
    json_object *run = json_member(bundle->report, "run");

    return EXTEND(
        object, FORMAT("created", "%.19s.000Z", json_text(run, "date")),
        FORMAT("modified", "%.19s.000Z", json_text(run, json_member(run, "revised") ? "revised" : "date")));
}

static json_object *add_sample(const struct bundle *bundle)
{
    json_object *sample = json_member(bundle->report, "sample"), *identity = json_object_new_object();

    json_set_text(json_set_object(identity, "hashes"), "MD5", json_text(sample, "md5"));
    json_set_text(identity, "name", json_text(sample, "name"));

    json_object *file =
        add_object(bundle, "file", export_uuid_in(OBSERVABLE_NAMESPACE, json_compact(identity)));
    json_object *hashes = json_set(file, "hashes", json_object_get(json_member(identity, "hashes")));

    json_set_text(hashes, "SHA-1", json_text(sample, "sha1"));
    json_set_text(hashes, "SHA-256", json_text(sample, "sha256"));
    json_share(file, "name", identity);
    json_set_int(file, "size", json_int(sample, "size"));
    json_object_put(identity);
    return file;
}

static void add_comparison(struct buffer *pattern, const char *property, const char *value, size_t length)
{
    buffer_printf(pattern, "%s = '", property);
    for (size_t i = 0; i < length; i++)
        buffer_printf(pattern, "%s%c", value[i] == '\'' || value[i] == '\\' ? "\\" : "", value[i]);
    buffer_add_text(pattern, "'");
}

static char *pattern_of(const char *type, const char *value)
{
    static const char *const properties[][2] = {{"domain", "domain-name:value"},
                                                {"ipv4", "ipv4-addr:value"},
                                                {"ipv6", "ipv6-addr:value"},
                                                {"url", "url:value"},
                                                {"email", "email-addr:value"},
                                                {"mutex", "mutex:name"},
                                                {"wallet", "cryptocurrency-wallet:value"},
                                                {"registry", "windows-registry-key:key"},
                                                {"sha256", "file:hashes.'SHA-256'"}};
    const char *name = path_name(value);
    struct buffer pattern = {0};

    buffer_add_text(&pattern, "[");
    for (size_t i = 0; i < COUNT_OF(properties); i++)
        if (strcmp(type, properties[i][0]) == 0)
            add_comparison(&pattern, properties[i][1], value, strlen(value));
    if (pattern.length == 1) {
        add_comparison(&pattern, "file:name", name, strlen(name));
        add_comparison(&pattern, " AND file:parent_directory_ref.path", value,
                       (size_t)(name - value) - (name - value > 1));
    }
    buffer_add_text(&pattern, "]");
    return buffer_release(&pattern);
}

static void add_indicator(const struct bundle *bundle, json_object *given)
{
    json_object *member = json_member(given, "member")
                              ? json_find(json_member(json_member(bundle->report, "sample"), "members"),
                                          "path", json_text(given, "member"))
                              : NULL;
    const char *label =
        member ? json_text(member, "verdict") : json_text(json_member(bundle->report, "verdict"), "label");
    char *pattern = pattern_of(json_text(given, "type"), json_text(given, "value"));
    json_object *indicator = add_dated(bundle, "indicator", pattern);

    json_set_text(indicator, "name", json_text(given, "value"));
    json_set_text(indicator, "description", json_text(given, "role"));
    json_append_text(json_set_array(indicator, "indicator_types"),
                     text_fits(label, "malicious")    ? "malicious-activity"
                     : text_fits(label, "suspicious") ? "anomalous-activity"
                                                      : "unknown");
    json_set_text(indicator, "pattern", pattern);
    json_set_text(indicator, "pattern_type", "stix");
    json_set_text(indicator, "valid_from", json_text(indicator, "created"));
    free(pattern);
}

static void add_finding(const struct bundle *bundle, json_object *signature)
{
    json_object *techniques = json_member(signature, "attack");

    if (!json_count(techniques))
        return;

    json_object *pattern = add_dated(bundle, "attack-pattern", json_text(signature, "id"));
    json_object *references = json_set_array(pattern, "external_references");

    EXTEND(pattern, AS("name", json_text(signature, "title")),
           FORMAT("description", "%s (%s; rule by %s)", json_text(signature, "description"),
                  json_text(signature, "level"), json_text(signature, "author")));
    FOR_EACH_ROW (technique, techniques)
        json_append(references,
                    OBJECT(AS("source_name", "mitre-attack"), AS("external_id", json_as_text(technique))));
}

static void add_family(const struct bundle *bundle, const char *family, json_object *file)
{
    json_object *malware =
        EXTEND(add_dated(bundle, "malware", family), AS("name", family), AS("is_family", (bool)true));

    json_append_text(json_set_array(malware, "sample_refs"), json_text(file, "id"));
}

static void add_config(const struct bundle *bundle, json_object *config, json_object *file)
{
    const char *text = json_compact(json_member(config, "config"));
    json_object *note = EXTEND(add_dated(bundle, "note", text),
                               FORMAT("abstract", "The configuration of %s", json_text(config, "family")),
                               AS("content", text));

    json_append_text(json_set_array(note, "object_refs"), json_text(file, "id"));
}

/* The report object ties the others together. */
static void add_cover(const struct bundle *bundle)
{
    json_object *members = json_object_new_array();

    FOR_EACH_ROW (object, bundle->objects)
        json_append_text(members, json_text(object, "id"));

    json_object *cover = add_dated(bundle, "report", "");

    json_set_text(cover, "name", json_text(json_member(bundle->report, "sample"), "name"));
    json_set(cover, "description", column_new_text(export_summary(bundle->report)));
    json_append_text(json_set_array(cover, "report_types"), "malware");
    json_set_text(cover, "published", json_text(cover, "created"));
    json_set(cover, "object_refs", members);
}

void export_stix(struct buffer *text, json_object *report)
{
    json_object *document =
        OBJECT(AS("type", "bundle"), FORMAT("id", "bundle--%s", export_uuid(report, "bundle", "").text));
    json_object *signatures = tree_rows(report, "/signatures", "id"),
                *configs = tree_rows(report, "/configs", NULL);
    const char *family = json_text(json_member(report, "verdict"), "family");
    const char *label = json_text(json_member(report, "verdict"), "label");
    struct bundle bundle = {report, json_set_array(document, "objects")};
    json_object *file = add_sample(&bundle), *analysis = add_dated(&bundle, "malware-analysis", "");

    json_set_text(analysis, "product", "detonator");
    json_set_text(analysis, "result",
                  text_fits(label, "clean")          ? "benign"
                  : text_fits(label, "inconclusive") ? "unknown"
                                                     : label);
    json_set_text(analysis, "sample_ref", json_text(file, "id"));
    FOR_EACH_ROW (indicator, json_member(report, "iocs"))
        if (json_flag(indicator, "actionable"))
            add_indicator(&bundle, indicator);
    FOR_EACH_ROW (signature, signatures)
        add_finding(&bundle, signature);
    if (*family)
        add_family(&bundle, family, file);
    FOR_EACH_ROW (config, configs)
        add_config(&bundle, config, file);
    add_cover(&bundle);
    export_json(text, document);
    json_object_put(configs);
    json_object_put(signatures);
}
