/* Cuckoo 2's report. */
#include <time.h>

#include "reports/document/attack.h"
#include "reports/exports/sandbox/inside.h"

#define INCONCLUSIVE_SCORE 3 /* Cuckoo's consumers take anything above 2 as suspicious */

static bool is_inconclusive(json_object *report)
{
    return json_text_is(json_member(report, "verdict"), "label", "inconclusive");
}

static const char *category_of(json_object *report)
{
    return json_member(json_member(report, "sample"), "url") ? "url" : "file";
}

static json_object *describe_machine(json_object *run, double started, double ended)
{
    const char *image = json_text(json_member(run, "image"), "name");

    return OBJECT(AS("id", (int64_t)1), AS("name", image), AS("label", image), AS("manager", "Detonator"),
                  AS("status", "stopped"), {"started_on", sandbox_date(started)},
                  {"shutdown_on", sandbox_date(ended)});
}

static json_object *describe_info(json_object *report)
{
    json_object *run = json_member(report, "run");
    int64_t duration = (int64_t)CLAMP(json_number(run, "wall_seconds"), 0, 1e9);
    int64_t score = json_int(json_member(report, "verdict"), "score");
    struct tm date = {0};

    if (is_inconclusive(report) && score < INCONCLUSIVE_SCORE)
        score = INCONCLUSIVE_SCORE;
    strptime(json_text(run, "date"), "%Y-%m-%dT%H:%M:%S", &date);

    int64_t started = timegm(&date);

    return OBJECT(AS("id", json_int(run, "task")), AS("category", category_of(report)),
                  AS("platform", json_text_is(run, "platform", "windows") ? "windows" : "linux"),
                  {"score", json_object_new_double((double)score)}, AS("added", started),
                  AS("started", started), {"ended", json_object_new_double((double)(started + duration))},
                  AS("duration", duration), AS("route", json_text(run, "net")), AS("package", ""),
                  AS("version", DETONATOR_VERSION),
                  {"machine", describe_machine(run, (double)started, (double)(started + duration))});
}

static void add_files(json_object *document, json_object *report)
{
    json_object *sample = json_member(report, "sample"), *file = sandbox_describe_file(report, sample, NULL);
    json_object *target =
        json_set(document, "target", OBJECT(AS("category", category_of(report)), {"file", file}));
    json_object *dropped = json_set_array(document, "dropped"),
                *shots = json_set_array(document, "screenshots"), *pictures = sandbox_pictures(report);

    if (json_member(sample, "url"))
        json_share(target, "url", sample);
    json_share(file, "tlsh", json_member(report, "static"));
    if (!json_member(file, "ssdeep"))
        json_share(file, "ssdeep", json_member(report, "static"));
    FOR_EACH_ROW (given, json_member(report, "dropped"))
        if (!json_flag(given, "simulated"))
            json_append(dropped, sandbox_describe_file(report, given, "files/"));
    for (size_t i = 0; i < json_count(pictures); i++)
        json_append(shots, OBJECT(FORMAT("path", "shots/%04zu.png", i + 1), AS("ocr", "")));
    json_object_put(pictures);
}

static void add_technique(json_object *techniques, const char *given, json_object *finding)
{
    struct technique technique = attack_find(given);

    json_set(techniques, technique.id,
             OBJECT(AS("title", json_text(finding, "title")),
                    AS("short", *technique.name ? technique.name : json_text(finding, "title")),
                    AS("long", json_text(finding, "description"))));
}

static void add_signature(json_object *list, json_object *given)
{
    json_object *signature =
        ADD_ROW(list, given, "description", "title", "markcount", "count", "author", "author");
    json_object *marks = json_set_array(signature, "marks"), *techniques = json_set_object(signature, "ttp");
    int score = stored_score(given);

    json_set_text(signature, "name", json_text(given, *json_text(given, "name") ? "name" : "id"));
    json_set_int(signature, "severity", 1 + (score >= SCORE_SUSPICIOUS) + (score >= SCORE_MALICIOUS));
    json_set_array(signature, "families");
    json_set_array(signature, "references");
    FOR_EACH_ROW (row, json_member(given, "attack"))
        add_technique(techniques, json_as_text(row), given);
    FOR_EACH_ROW (item, json_member(given, "evidence"))
        EXTEND(ADD_ROW(marks, item, "ioc", "text"), AS("type", "ioc"), AS("category", "event"));
}

/* The first caveat of an inconclusive run is why it is so, and that of an overruled one who said what. */
static void add_remark(json_object *list, const char *name, const char *opening, json_object *report)
{
    json_object *verdict = json_member(report, "verdict");
    json_object *remark =
        OBJECT(AS("name", name),
               FORMAT("title", "%s%s", opening, json_as_text(json_at(json_member(verdict, "caveats"), 0))),
               AS("points", is_inconclusive(report) ? SCORE_SUSPICIOUS : json_int(verdict, "score")),
               AS("author", "Detonator"), AS("count", (int64_t)0));

    add_signature(list, remark);
    json_object_put(remark);
}

/* Cuckoo 2 has these under `metadata`, where each configuration names its own family. */
static void add_configs(json_object *document, json_object *report)
{
    json_object *list = json_set_array(json_set_object(document, "metadata"), "cfgextr");

    FOR_EACH_ROW (config, json_member(report, "configs")) {
        json_object *row = json_append_object(list), *values = json_member(config, "config");

        if (json_object_is_type(values, json_type_object)) {
            json_object_object_foreach (values, key, value)
                json_set(row, key, json_object_get(value));
        }
        json_share(row, "family", config);
    }
    json_set_text(document, "malfamily", json_text(json_member(report, "verdict"), "family"));
}

json_object *cuckoo_describe(json_object *report)
{
    json_object *info = describe_info(report);
    json_object *document = OBJECT({"info", info}, {"malscore", json_object_get(json_member(info, "score"))});
    double started = json_number(info, "started");

    add_files(document, report);

    json_object *signatures = json_set_array(document, "signatures");

    if (json_member(report, "ruling"))
        add_remark(signatures, "overruled", "", report);
    else if (is_inconclusive(report))
        add_remark(signatures, "inconclusive", "The run is inconclusive. ", report);
    FOR_EACH_ROW (signature, json_member(report, "signatures"))
        add_signature(signatures, signature);
    add_configs(document, report);
    return EXTEND(document, {"behavior", cuckoo_describe_behaviour(report, started)},
                  {"network", cuckoo_describe_network(report, started)},
                  {"suricata", cuckoo_describe_alerts(report, started)});
}

void export_cuckoo(struct buffer *text, json_object *tree)
{
    json_object *report = sandbox_flatten(tree);

    export_json(text, cuckoo_describe(report));
    json_object_put(report);
}
