/* The parts of Cuckoo 2's report that its consumers read. Simulated hosts and files are left out. */
#include <time.h>

#include "common/guest.h"
#include "reports/document/columns.h"
#include "reports/document/reading.h"
#include "reports/exports/exports.h"

#define TREE_DEPTH 100       /* JSON readers recurse */
#define INCONCLUSIVE_SCORE 3 /* Cuckoo's consumers take anything above 2 as suspicious */
#define ZERO_FOR_SUCCESS                                                                                     \
    "RegO* RegC* RegQ* RegG* RegE* RegS* Nt* Rtl* BCrypt* URL* GetAddrInfo* connect bind CoCreate* Dns* "    \
    "GetAdapters* "                                                                                          \
    "*Table Net* WNet* Lsa* waveIn*"

/* Adds a row with members of `from` under other names: each pair is Cuckoo's and ours. */
static json_object *add_row(json_object *list, json_object *from, const char *const *pairs)
{
    json_object *row = json_append_object(list);

    for (; *pairs; pairs += 2)
        json_set(row, pairs[0], json_object_get(json_member(from, pairs[1])));
    return row;
}

#define ADD_ROW(list, from, ...) add_row(list, from, (const char *[]){__VA_ARGS__, NULL})

static bool is_inconclusive(json_object *report)
{
    return json_text_is(json_member(report, "verdict"), "label", "inconclusive");
}

static const char *category_of(json_object *report)
{
    return json_member(json_member(report, "sample"), "url") ? "url" : "file";
}

static void add_info(json_object *document, json_object *report)
{
    json_object *info = json_set_object(document, "info"), *run = json_member(report, "run");
    int64_t duration = (int64_t)json_number(run, "wall_seconds");
    int64_t score = json_int(json_member(report, "verdict"), "score");
    struct tm date = {0};

    if (is_inconclusive(report) && score < INCONCLUSIVE_SCORE)
        score = INCONCLUSIVE_SCORE;
    strptime(json_text(run, "date"), "%Y-%m-%dT%H:%M:%S", &date);
    EXTEND(info, AS("id", json_int(run, "task")), AS("category", category_of(report)),
           AS("platform", json_text_is(run, "platform", "windows") ? "windows" : "linux"),
           {"score", json_object_new_double((double)score)}, AS("started", timegm(&date)),
           {"ended", json_object_new_double((double)timegm(&date) + (double)duration)},
           AS("duration", duration), AS("route", json_text(run, "net")),
           {"machine", OBJECT(AS("name", json_text(json_member(run, "image"), "name")))});
    json_set(document, "malscore", json_object_new_double((double)score));
}

static json_object *list_matches(json_object *report, const char *sha256)
{
    json_object *list = json_object_new_array(), *matches = json_member(report, "yara");

    FOR_EACH_ROW (match, matches)
        if (sha256 ? json_text_is(match, "target", sha256) : json_text_is(match, "where", "sample"))
            json_share(json_set_object(ADD_ROW(list, match, "name", "rule"), "meta"), "description", match);
    return list;
}

static void add_files(json_object *document, json_object *report)
{
    json_object *target = json_set_object(document, "target"), *file = json_object_new_object();
    json_object *dropped = json_set_array(document, "dropped");

    json_set_text(target, "category", category_of(report));
    if (json_member(json_member(report, "sample"), "url"))
        json_share(target, "url", json_member(report, "sample"));
    json_share_each(file, json_member(report, "sample"), "name", "size", "type", "md5", "sha1", "sha256");
    json_share(file, "ssdeep", json_member(report, "static"));
    json_set(json_set(target, "file", file), "yara", list_matches(report, NULL));
    FOR_EACH_ROW (given, json_member(report, "dropped")) {
        const char *path = json_as_text(json_at(json_member(given, "paths"), 0));

        if (json_flag(given, "simulated"))
            continue;
        file = ADD_ROW(dropped, given, "sha256", "sha256", "size", "size", "type", "type");
        json_set_text(file, "name", *path ? path_name(path) : json_text(given, "sha256"));
        json_set_text(file, "filepath", *path ? path : NULL);
        json_set(file, "yara", list_matches(report, json_text(given, "sha256")));
    }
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
        json_share(json_set_object(techniques, json_as_text(row)), "title", given);
    FOR_EACH_ROW (item, json_member(given, "evidence"))
        EXTEND(ADD_ROW(marks, item, "ioc", "text"), AS("type", "ioc"), AS("category", "event"));
}

/* The first caveat of an inconclusive run is why it is so. */
static void add_doubt(json_object *list, json_object *report)
{
    json_object *doubt = json_object_new_object();
    char *title = xasprintf("The run is inconclusive. %s",
                            json_as_text(json_at(json_member(json_member(report, "verdict"), "caveats"), 0)));

    json_set_text(doubt, "name", "inconclusive");
    json_set_text(doubt, "title", title);
    json_set_text(doubt, "level", "medium");
    json_set_text(doubt, "author", "Detonator");
    json_set_int(doubt, "count", 0);
    add_signature(list, doubt);
    json_object_put(doubt);
    free(title);
}

/* Each process is written after its parent, so one pass nests them. Deep chains are hung higher up. */
static void add_tree(json_object *behaviour, json_object *report)
{
    json_object *roots = json_set_array(behaviour, "processtree"),
                *processes = json_member(behaviour, "processes");
    struct branch {
        json_object *children;
        int depth;
    } *branches = xcalloc(json_count(processes), sizeof *branches);

    for (size_t i = 0; i < json_count(processes); i++) {
        size_t parent = (size_t)json_int(json_at(json_member(report, "processes"), i), "parent");
        struct branch above = parent && parent <= i ? branches[parent - 1] : (struct branch){roots, 0};
        json_object *node =
            ADD_ROW(above.children, json_at(processes, i), "pid", "pid", "ppid", "ppid", "process_name",
                    "process_name", "command_line", "command_line", "first_seen", "first_seen");

        json_set_flag(node, "track", true);
        branches[i] = (struct branch){json_set_array(node, "children"), above.depth + 1};
        if (above.depth == TREE_DEPTH)
            branches[i] = above;
    }
    free(branches);
}

static void add_windows_acts(json_object *summary, json_object *report)
{
    json_object *written = json_set_array(summary, "regkey_written"),
                *deleted = json_set_array(summary, "regkey_deleted");
    json_object *names = json_set_array(summary, "mutex"),
                *mutexes = json_member(json_member(report, "windows"), "mutexes");

    FOR_EACH_ROW (change, json_member(report, "registry")) {
        char *place = xasprintf("%s\\%s", json_text(change, "key"), json_text(change, "name"));

        if (!json_member(change, "error") && text_fits_any(json_text(change, "op"), "set delete*"))
            json_append_text(json_text_is(change, "op", "set") ? written : deleted, place);
        free(place);
    }
    FOR_EACH_ROW (mutex, mutexes)
        json_append_text(names, json_text(mutex, "name"));
}

static bool has_succeeded(json_object *call)
{
    const char *result = json_text(call, "result");

    return text_fits_any(json_text(call, "name"), ZERO_FOR_SUCCESS)
               ? text_is(result, "0x0")
               : !text_fits_any(result, "0x0 0xffffffff*");
}

static void add_calls(json_object *processes, json_object *report, double started)
{
    FOR_EACH_ROW (given, json_member(json_member(report, "windows"), "calls")) {
        json_object *process = json_at(processes, (size_t)json_int(given, "process") - 1);

        if (process)
            EXTEND(ADD_ROW(json_member(process, "calls"), given, "api", "name", "category", "category",
                           "arguments", "arguments", "return_value", "result", "return", "result", "tid",
                           "thread", "thread_id", "thread"),
                   AS("status", (int64_t)has_succeeded(given)), AS("repeated", json_int(given, "count") - 1),
                   {"time", json_object_new_double(started + json_number(given, "t"))},
                   {"flags", json_object_new_object()}, {"stacktrace", json_object_new_array()});
    }
}

static void add_behaviour(json_object *document, json_object *report)
{
    static const char *const operations[][2] = {{"file_created", "create"},
                                                {"file_written", "write"},
                                                {"file_deleted", "delete"},
                                                {"file_read", "read"}};
    json_object *behaviour = json_set_object(document, "behavior"), *files = json_member(report, "files");
    json_object *summary = json_set_object(behaviour, "summary");
    json_object *processes = json_set_array(behaviour, "processes"),
                *commands = json_set_array(summary, "command_line");

    FOR_EACH_ROW (given, json_member(report, "processes")) {
        json_object *process = ADD_ROW(processes, given, "pid", "pid", "ppid", "ppid", "process_path", "exe");
        char *command = stored_command_line(given);

        json_set_text(process, "process_name", path_name(json_text(given, "exe")));
        json_set_text(process, "command_line", command);
        json_set(process, "first_seen",
                 json_object_new_double((double)json_int(json_member(document, "info"), "started") +
                                        json_number(given, "t")));
        json_set_array(process, "calls");
        json_include_text(commands, command);
        free(command);
    }
    add_calls(processes, report, (double)json_int(json_member(document, "info"), "started"));
    add_windows_acts(summary, report);
    for (size_t kind = 0; kind < COUNT_OF(operations); kind++) {
        json_object *paths = json_set_array(summary, operations[kind][0]);

        FOR_EACH_ROW (file, files)
            if (json_has_text(json_member(file, "ops"), operations[kind][1]))
                json_append_text(paths, json_text(file, "path"));
    }
}

static void add_exchanges(json_object *network, json_object *ours)
{
    json_object *queries = json_set_array(network, "dns"), *requests = json_set_array(network, "http");

    FOR_EACH_ROW (given, json_member(ours, "dns")) {
        json_object *answers =
            json_set_array(ADD_ROW(queries, given, "request", "query", "type", "type"), "answers");

        for (size_t j = 0; !json_flag(given, "simulated") && j < json_count(json_member(given, "answers"));
             j++)
            json_set_text(ADD_ROW(answers, given, "type", "type"), "data",
                          json_as_text(json_at(json_member(given, "answers"), j)));
    }
    FOR_EACH_ROW (row, json_member(ours, "http"))
        ADD_ROW(requests, row, "method", "method", "uri", "url", "host", "host", "port", "dport", "body",
                "body", "count", "count");
}

static void add_network(json_object *document, json_object *report)
{
    json_object *network = json_set_object(document, "network"), *ours = json_member(report, "network");
    json_object *hosts = json_set_array(network, "hosts"), *domains = json_set_array(network, "domains");

    FOR_EACH_ROW (indicator, json_member(report, "iocs")) {
        if (text_fits(json_text(indicator, "type"), "ipv*"))
            json_append_text(hosts, json_text(indicator, "value"));
        else if (json_text_is(indicator, "type", "domain"))
            json_set_text(ADD_ROW(domains, indicator, "domain", "value"), "ip", "");
    }
    FOR_EACH_WORD (key, "tcp", "udp", "icmp") {
        json_object *flows = json_set_array(network, key);

        FOR_EACH_ROW (given, json_member(ours, "connections")) {
            bool made_up = json_flag(given, "simulated") && json_member(given, "name");

            if (json_text_is(given, "proto", key))
                json_set_text(
                    ADD_ROW(flows, given, "dst", made_up ? "name" : "dst", "dport", "dport", "time", "t"),
                    "src", GUEST_ADDRESS);
        }
    }
    add_exchanges(network, ours);
}

/* Cuckoo's report is of one run, so the lists of an archive's other members join those of the worst. */
static json_object *flatten(json_object *tree)
{
    json_object *report = json_object_new_object(), *network = json_object_new_object();

    json_object_object_foreach (tree, key, value)
        json_set(report, key, json_object_get(value));
    json_set(report, "signatures", tree_rows(tree, "/signatures", "id"));
    json_set(report, "yara", tree_rows(tree, "/yara", NULL));
    json_set(report, "dropped", tree_rows(tree, "/dropped", "sha256"));
    json_set(report, "network", network);
    json_set(network, "connections", tree_rows(tree, "/network/connections", NULL));
    json_set(network, "dns", tree_rows(tree, "/network/dns", NULL));
    json_set(network, "http", tree_rows(tree, "/network/http", NULL));
    return report;
}

/* Cuckoo 2 has these under `metadata`, where each configuration names its own family. */
static void add_configs(json_object *document, json_object *tree)
{
    json_object *configs = tree_rows(tree, "/configs", NULL),
                *list = json_set_array(json_set_object(document, "metadata"), "cfgextr");

    FOR_EACH_ROW (config, configs) {
        json_object *row = json_append_object(list), *values = json_member(config, "config");

        if (json_object_is_type(values, json_type_object)) {
            json_object_object_foreach (values, key, value)
                json_set(row, key, json_object_get(value));
        }
        json_share(row, "family", config);
    }
    json_set_text(document, "malfamily", json_text(json_member(tree, "verdict"), "family"));
    json_object_put(configs);
}

void export_cuckoo(struct buffer *text, json_object *tree)
{
    json_object *document = json_object_new_object(), *report = flatten(tree);

    add_info(document, report);
    add_files(document, report);

    json_object *signatures = json_set_array(document, "signatures");

    if (is_inconclusive(report))
        add_doubt(signatures, report);
    FOR_EACH_ROW (signature, json_member(report, "signatures"))
        add_signature(signatures, signature);
    add_behaviour(document, report);
    add_tree(json_member(document, "behavior"), report);
    add_network(document, report);
    add_configs(document, tree);
    export_json(text, document);
    json_object_put(report);
}
