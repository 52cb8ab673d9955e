#include "reports/exports/exports.h"

#include <string.h>

#include "common/stored/digest.h"

#define NAMESPACE_BYTES 16
#define OWN_NAMESPACE "detonator report"

struct uuid export_uuid_in(const char *namespace, const char *name)
{
    struct buffer bytes = {0};
    struct uuid uuid;

    buffer_add(&bytes, namespace, NAMESPACE_BYTES);
    buffer_add_text(&bytes, name);

    struct digest hash = digest_with("SHA1", bytes.data, bytes.length);
    unsigned long variant = strtoul((char[]){hash.hex[16], '\0'}, NULL, 16) & 3;

    snprintf(uuid.text, sizeof uuid.text, "%.8s-%.4s-5%.3s-%c%.3s-%.12s", hash.hex, hash.hex + 8,
             hash.hex + 13, "89ab"[variant], hash.hex + 17, hash.hex + 20);
    buffer_free(&bytes);
    return uuid;
}

struct uuid export_uuid(json_object *report, const char *kind, const char *value)
{
    json_object *run = json_member(report, "run");
    char *name =
        xasprintf("%s %s %s %s %s %s", json_text(json_member(report, "sample"), "sha256"),
                  json_text(run, "date"), json_compact(json_member(run, "wall_seconds")),
                  json_text(run, json_member(run, "first_rules") ? "first_rules" : "rules"), kind, value);
    struct uuid uuid = export_uuid_in(OWN_NAMESPACE, name);

    free(name);
    return uuid;
}

void export_json(struct buffer *text, json_object *document)
{
    json_add_pretty(text, document);
    json_object_put(document);
}

char *export_summary(json_object *report)
{
    struct buffer text = {0};

    FOR_EACH_WORD (key, "summary", "caveats") {
        json_object *sentences = json_member(json_member(report, "verdict"), key);

        FOR_EACH_ROW (sentence, sentences)
            buffer_printf(&text, "%s%s", text.length ? " " : "", json_as_text(sentence));
    }
    return buffer_release(&text);
}
