/* The report of Cuckoo 2, in the parts that its consumers read. What we made up is left out of its hosts and
 * files. */
#include <string.h>
#include <time.h>

#include "common/guest.h"
#include "common/text.h"
#include "reports/exports/exports.h"
#include "reports/judgement/levels.h"
#include "reports/model/programs.h"
#include "reports/model/tree.h"

#define TREE_DEPTH 100       /* JSON readers recurse */
#define INCONCLUSIVE_SCORE 3 /* Cuckoo's consumers take anything above 2 as suspicious */

/* Adds a row with members of `from` under other names: each pair is Cuckoo's and ours. */
static json_object *add_row(json_object *list, json_object *from, const char *const *pairs)
{
    json_object *row = json_append(list, json_object_new_object());

    for (; *pairs; pairs += 2)
        json_set(row, pairs[0], json_object_get(json_member(from, pairs[1])));
    return row;
}

#define ADD_ROW(list, from, ...) add_row(list, from, (const char *[]){__VA_ARGS__, NULL})

static json_object *new_list(json_object *object, const char *key)
{
    return json_set(object, key, json_object_new_array());
}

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
    json_object *info = json_set(document, "info", json_object_new_object()),
                *run = json_member(report, "run");
    int64_t duration = (int64_t)json_number(run, "wall_seconds");
    int64_t score = json_int(json_member(report, "verdict"), "score");
    struct tm date = {0};

    if (is_inconclusive(report) && score < INCONCLUSIVE_SCORE)
        score = INCONCLUSIVE_SCORE;
    strptime(json_text(run, "date"), "%Y-%m-%dT%H:%M:%S", &date);
    json_set_int(info, "id", json_int(run, "task"));
    json_set_text(info, "category", category_of(report));
    json_set_text(info, "platform", json_text_is(run, "platform", "windows") ? "windows" : "linux");
    json_set(info, "score", json_object_new_double((double)score));
    json_set(document, "malscore", json_object_new_double((double)score));
    json_set_int(info, "started", timegm(&date));
    json_set(info, "ended", json_object_new_double((double)timegm(&date) + (double)duration));
    json_set_int(info, "duration", duration);
    json_set_text(info, "route", json_text(run, "net"));
    json_set_text(json_set(info, "machine", json_object_new_object()), "name",
                  json_text(json_member(run, "image"), "name"));
}

static json_object *list_matches(json_object *report, const char *sha256)
{
    json_object *list = json_object_new_array(), *matches = json_member(report, "yara");

    for (size_t i = 0; i < json_count(matches); i++) {
        json_object *match = json_at(matches, i);

        if (sha256 ? json_text_is(match, "target", sha256) : json_text_is(match, "where", "sample"))
            json_share(json_set(ADD_ROW(list, match, "name", "rule"), "meta", json_object_new_object()),
                       "description", match);
    }
    return list;
}

static void add_files(json_object *document, json_object *report)
{
    json_object *target = json_set(document, "target", json_object_new_object()),
                *file = json_object_new_object();
    json_object *dropped = new_list(document, "dropped");

    json_set_text(target, "category", category_of(report));
    if (json_member(json_member(report, "sample"), "url"))
        json_share(target, "url", json_member(report, "sample"));
    for (const char *const *key = (const char *[]){"name", "size", "type", "md5", "sha1", "sha256", NULL};
         *key; key++)
        json_share(file, *key, json_member(report, "sample"));
    json_share(file, "ssdeep", json_member(report, "static"));
    json_set(json_set(target, "file", file), "yara", list_matches(report, NULL));
    for (size_t i = 0; i < json_count(json_member(report, "dropped")); i++) {
        json_object *given = json_at(json_member(report, "dropped"), i);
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
    json_object *marks = new_list(signature, "marks"),
                *techniques = json_set(signature, "ttp", json_object_new_object());
    int score = level_score(level_of_match(given));

    json_set_text(signature, "name", json_text(given, *json_text(given, "name") ? "name" : "id"));
    json_set_int(signature, "severity",
                 1 + (score >= LEVEL_SUSPICIOUS_SCORE) + (score >= LEVEL_MALICIOUS_SCORE));
    new_list(signature, "families");
    new_list(signature, "references");
    for (size_t i = 0; i < json_count(json_member(given, "attack")); i++)
        json_share(json_set(techniques, json_as_text(json_at(json_member(given, "attack"), i)),
                            json_object_new_object()),
                   "title", given);
    for (size_t i = 0; i < json_count(json_member(given, "evidence")); i++) {
        json_object *mark = ADD_ROW(marks, json_at(json_member(given, "evidence"), i), "ioc", "text");

        json_set_text(mark, "type", "ioc");
        json_set_text(mark, "category", "event");
    }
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
    json_object *roots = new_list(behaviour, "processtree"), *processes = json_member(behaviour, "processes");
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
        branches[i] = (struct branch){new_list(node, "children"), above.depth + 1};
        if (above.depth == TREE_DEPTH)
            branches[i] = above;
    }
    free(branches);
}

static void add_windows_acts(json_object *summary, json_object *report)
{
    json_object *written = new_list(summary, "regkey_written"),
                *deleted = new_list(summary, "regkey_deleted");
    json_object *names = new_list(summary, "mutex"),
                *mutexes = json_member(json_member(report, "windows"), "mutexes");

    for (size_t i = 0; i < json_count(json_member(report, "registry")); i++) {
        json_object *change = json_at(json_member(report, "registry"), i);
        char *place = xasprintf("%s\\%s", json_text(change, "key"), json_text(change, "name"));

        if (!json_member(change, "error") && text_fits_any(json_text(change, "op"), "set delete*"))
            json_append_text(json_text_is(change, "op", "set") ? written : deleted, place);
        free(place);
    }
    for (size_t i = 0; i < json_count(mutexes); i++)
        json_append_text(names, json_text(json_at(mutexes, i), "name"));
}

static void add_behaviour(json_object *document, json_object *report)
{
    static const char *const operations[][2] = {{"file_created", "create"},
                                                {"file_written", "write"},
                                                {"file_deleted", "delete"},
                                                {"file_read", "read"}};
    json_object *behaviour = json_set(document, "behavior", json_object_new_object()),
                *files = json_member(report, "files");
    json_object *summary = json_set(behaviour, "summary", json_object_new_object());
    json_object *processes = new_list(behaviour, "processes"), *commands = new_list(summary, "command_line");

    for (size_t i = 0; i < json_count(json_member(report, "processes")); i++) {
        json_object *given = json_at(json_member(report, "processes"), i);
        json_object *process = ADD_ROW(processes, given, "pid", "pid", "ppid", "ppid", "process_path", "exe");
        char *command = programs_command_line(given);

        json_set_text(process, "process_name", path_name(json_text(given, "exe")));
        json_set_text(process, "command_line", command);
        json_set(process, "first_seen",
                 json_object_new_double((double)json_int(json_member(document, "info"), "started") +
                                        json_number(given, "t")));
        new_list(process, "calls");
        json_include_text(commands, command);
        free(command);
    }
    add_windows_acts(summary, report);
    for (size_t kind = 0; kind < COUNT_OF(operations); kind++) {
        json_object *paths = new_list(summary, operations[kind][0]);

        for (size_t i = 0; i < json_count(files); i++)
            if (json_has_text(json_member(json_at(files, i), "ops"), operations[kind][1]))
                json_append_text(paths, json_text(json_at(files, i), "path"));
    }
}

static void add_exchanges(json_object *network, json_object *ours)
{
    json_object *queries = new_list(network, "dns"), *requests = new_list(network, "http");

    for (size_t i = 0; i < json_count(json_member(ours, "dns")); i++) {
        json_object *given = json_at(json_member(ours, "dns"), i);
        json_object *answers =
            new_list(ADD_ROW(queries, given, "request", "query", "type", "type"), "answers");

        for (size_t j = 0; !json_flag(given, "simulated") && j < json_count(json_member(given, "answers"));
             j++)
            json_set_text(ADD_ROW(answers, given, "type", "type"), "data",
                          json_as_text(json_at(json_member(given, "answers"), j)));
    }
    for (size_t i = 0; i < json_count(json_member(ours, "http")); i++)
        ADD_ROW(requests, json_at(json_member(ours, "http"), i), "method", "method", "uri", "url", "host",
                "host", "port", "dport", "body", "body", "count", "count");
}

static void add_network(json_object *document, json_object *report)
{
    json_object *network = json_set(document, "network", json_object_new_object()),
                *ours = json_member(report, "network");
    json_object *hosts = new_list(network, "hosts"), *domains = new_list(network, "domains");

    for (size_t i = 0; i < json_count(json_member(report, "iocs")); i++) {
        json_object *indicator = json_at(json_member(report, "iocs"), i);

        if (text_fits(json_text(indicator, "type"), "ipv*"))
            json_append_text(hosts, json_text(indicator, "value"));
        else if (json_text_is(indicator, "type", "domain"))
            json_set_text(ADD_ROW(domains, indicator, "domain", "value"), "ip", "");
    }
    for (const char *const *key = (const char *[]){"tcp", "udp", "icmp", NULL}; *key; key++) {
        json_object *flows = new_list(network, *key);

        for (size_t i = 0; i < json_count(json_member(ours, "connections")); i++) {
            json_object *given = json_at(json_member(ours, "connections"), i);
            bool made_up = json_flag(given, "simulated") && json_member(given, "name");

            if (json_text_is(given, "proto", *key))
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

void export_cuckoo(struct buffer *text, json_object *tree)
{
    json_object *document = json_object_new_object(), *report = flatten(tree);

    add_info(document, report);
    add_files(document, report);

    json_object *signatures = new_list(document, "signatures");

    if (is_inconclusive(report))
        add_doubt(signatures, report);
    for (size_t i = 0; i < json_count(json_member(report, "signatures")); i++)
        add_signature(signatures, json_at(json_member(report, "signatures"), i));
    add_behaviour(document, report);
    add_tree(json_member(document, "behavior"), report);
    add_network(document, report);
    export_json(text, document);
    json_object_put(report);
}
