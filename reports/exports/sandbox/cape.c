/* CAPE's report. Cuckoo's members stay wherever CAPE has none of that name. */
#include <string.h>

#include "reports/exports/sandbox/inside.h"
#include "reports/exports/sandbox/machines.h"

#define MEMORY_DUMP "Changed memory of a process"
#define PAYLOAD "Program that was held in memory"

static json_object *with_milliseconds(json_object *seconds)
{
    double exact = CLAMP(json_object_get_double(seconds), 0, 1e11);
    json_object *date = sandbox_date(exact),
                *whole = column_new_text(
                    xasprintf("%s,%03ld", json_as_text(date), (int64_t)(exact * 1000) % 1000));

    json_object_put(date);
    return whole;
}

static void rewrite_info(json_object *info)
{
    const char *route = json_text(info, "route");

    EXTEND(info, {"started", sandbox_date(json_number(info, "started"))},
           {"ended", sandbox_date(json_number(info, "ended"))},
           AS("route", text_is(route, "air-gapped") ? "none"
                       : text_is(route, "full")     ? "internet"
                                                    : "inetsim"),
           AS("custom", ""), {"tlp", NULL}, {"options", json_object_new_object()});
    json_set_text(json_member(info, "machine"), "name",
                  json_text_is(info, "platform", "windows") ? CAPE_MACHINE_WINDOWS : CAPE_MACHINE_LINUX);
}

static json_object *complete_file(json_object *file)
{
    json_object *paths = json_set_array(file, "guest_paths");

    if (json_member(file, "filepath"))
        json_append_text(paths, json_text(file, "filepath"));
    json_set(file, "pid", json_object_get(json_at(json_member(file, "pids"), 0)));
    FOR_EACH_WORD (key, "cape_yara", "clamav", "trid")
        json_set_array(file, key);
    return file;
}

static void add_from_memory(json_object *list, json_object *report, json_object *given, const char *folder,
                            const char *kind)
{
    json_object *process = json_at(json_member(report, "processes"), (size_t)json_int(given, "process") - 1);
    const char *program = json_text(process, "exe");

    json_append(list, EXTEND(complete_file(sandbox_describe_file(report, given, folder)),
                             AS("cape_type", kind), AS("module_path", program), AS("process_path", program),
                             AS("process_name", path_name(program))));
}

static void rewrite_files(json_object *document, json_object *report)
{
    json_object *own = json_set_object(document, "CAPE"), *payloads = json_set_array(own, "payloads"),
                *configs = json_set_array(own, "configs"), *dumps = json_set_array(document, "procdump");

    complete_file(json_member(json_member(document, "target"), "file"));
    FOR_EACH_ROW (file, json_member(document, "dropped"))
        complete_file(file);
    FOR_EACH_ROW (given, json_member(report, "dropped"))
        if (json_member(given, "in_memory") && !json_flag(given, "simulated"))
            add_from_memory(payloads, report, given, "CAPE/", PAYLOAD);
    FOR_EACH_ROW (given, json_member(report, "memory"))
        if (!json_find(dumps, "sha256", json_text(given, "sha256")))
            add_from_memory(dumps, report, given, "procdump/", MEMORY_DUMP);
    FOR_EACH_ROW (config, json_member(report, "configs"))
        json_set(json_append_object(configs), json_text(config, "family"),
                 json_object_get(json_member(config, "config")));
}

static void rewrite_signature(json_object *signature, json_object *given, json_object *ttps)
{
    json_object *data = json_set_array(signature, "data"), *tactics = json_member(given, "tactics");

    FOR_EACH_ROW (mark, json_member(signature, "marks"))
        ADD_ROW(data, mark, "event", "ioc");
    EXTEND(signature, {"categories", tactics ? json_object_get(tactics) : json_object_new_array()},
           AS("weight", (int64_t)1), AS("confidence", (int64_t)100), {"new_data", json_object_new_array()},
           AS("alert", (bool)false));
    json_object_object_foreach (json_member(signature, "ttp"), technique, names) {
        json_object *row = EXTEND(ADD_ROW(ttps, signature, "signature", "name"), AS("ttp", technique));

        (void)names;
        json_append_text(json_set_array(row, "ttps"), technique);
    }
}

/* Assemblyline reads no score, and adds up severities: 4 makes a file suspicious there, and 6 malicious. */
static void add_verdict(json_object *signatures, json_object *verdict)
{
    int64_t score = json_int(verdict, "score");

    if (score < SCORE_SUSPICIOUS)
        return;

    json_object *signature =
        OBJECT(AS("name", "verdict"), AS("severity", (int64_t)(score < SCORE_MALICIOUS ? 4 : 6)),
               FORMAT("description", "The verdict is %s", json_text(verdict, "label")),
               {"ttp", json_object_new_object()});

    FOR_EACH_WORD (key, "marks", "families", "references")
        json_set_array(signature, key);
    rewrite_signature(json_append(signatures, signature), NULL, NULL);
}

/* Ours are the last of Cuckoo's, which may have a remark before them. */
static void rewrite_signatures(json_object *document, json_object *report)
{
    json_object *theirs = json_member(document, "signatures"), *ours = json_member(report, "signatures"),
                *ttps = json_set_array(document, "ttps");

    for (size_t i = 0; i < json_count(theirs); i++)
        rewrite_signature(json_at(theirs, i), json_at(ours, i - (json_count(theirs) - json_count(ours))),
                          ttps);
    add_verdict(theirs, json_member(report, "verdict"));
}

static void rewrite_call(json_object *call, size_t index)
{
    json_object *arguments = json_object_new_array(), *given = json_member(call, "arguments");

    if (json_object_is_type(given, json_type_object)) {
        json_object_object_foreach (given, name, value)
            json_append(arguments, OBJECT(AS("name", name), {"value", json_object_get(value)}));
    }
    EXTEND(call, AS("id", (int64_t)index), {"arguments", arguments},
           {"timestamp", with_milliseconds(json_member(call, "time"))},
           AS("status", (bool)json_int(call, "status")), FORMAT("thread_id", "%ld", json_int(call, "tid")));
}

static void rewrite_process(json_object *process, const char *program)
{
    EXTEND(process, AS("process_id", json_int(process, "pid")), AS("parent_id", json_int(process, "ppid")),
           AS("name", json_text(process, "process_name")), AS("module_path", program),
           {"first_seen", with_milliseconds(json_member(process, "first_seen"))},
           {"threads", json_object_new_array()},
           {"environ", OBJECT(AS("CommandLine", json_text(process, "command_line")))});
    for (size_t i = 0; i < json_count(json_member(process, "calls")); i++)
        rewrite_call(json_at(json_member(process, "calls"), i), i);
    FOR_EACH_ROW (child, json_member(process, "children"))
        rewrite_process(child, json_text(child, "process_path"));
}

static void rewrite_behaviour(json_object *behaviour)
{
    static const char *const names[][2] = {{"read_files", "file_read"},
                                           {"write_files", "file_written"},
                                           {"delete_files", "file_deleted"},
                                           {"write_keys", "regkey_written"},
                                           {"delete_keys", "regkey_deleted"},
                                           {"executed_commands", "command_line"},
                                           {"mutexes", "mutex"}};
    json_object *summary = json_member(behaviour, "summary");

    FOR_EACH_WORD (key, "processes", "processtree")
        FOR_EACH_ROW (process, json_member(behaviour, key))
            rewrite_process(process, json_text(process, "process_path"));
    for (size_t i = 0; i < COUNT_OF(names); i++)
        json_set(summary, names[i][0], json_object_get(json_member(summary, names[i][1])));
}

/* Its consumers take each host for an IPv4 address. */
static void rewrite_network(json_object *network)
{
    json_object *hosts = json_object_new_array();

    FOR_EACH_ROW (host, json_member(network, "hosts"))
        if (!strchr(json_as_text(host), ':'))
            json_append(hosts, OBJECT(AS("ip", json_as_text(host)), AS("country_name", "unknown"),
                                      AS("hostname", ""), AS("inaddrarpa", "")));
    json_set(network, "hosts", hosts);
}

json_object *cape_describe(json_object *report)
{
    json_object *document = cuckoo_describe(report), *verdict = json_member(report, "verdict");

    rewrite_info(json_member(document, "info"));
    rewrite_files(document, report);
    rewrite_signatures(document, report);
    rewrite_behaviour(json_member(document, "behavior"));
    rewrite_network(json_member(document, "network"));
    if (*json_text(verdict, "family"))
        json_append(json_set_array(document, "detections"),
                    OBJECT(AS("family", json_text(verdict, "family")), {"details", json_object_new_array()}));
    return EXTEND(document, FORMAT("malstatus", "%c%s", g_ascii_toupper(*json_text(verdict, "label")),
                                   json_text(verdict, "label") + (*json_text(verdict, "label") != '\0')));
}

void export_cape(struct buffer *text, json_object *tree)
{
    json_object *report = sandbox_flatten(tree);

    export_json(text, cape_describe(report));
    json_object_put(report);
}

static json_object *describe_branch(json_object *process)
{
    json_object *children = json_object_new_array();

    FOR_EACH_ROW (child, json_member(process, "children"))
        json_append(children, describe_branch(child));
    return OBJECT(AS("pid", json_int(process, "pid")), AS("name", json_text(process, "name")),
                  {"spawned_processes", children});
}

#define SHARED(key, from, member)                                                                            \
    {                                                                                                        \
        key, json_object_get(json_member(from, member))                                                      \
    }

void export_cape_indicators(struct buffer *text, json_object *tree)
{
    json_object *report = sandbox_flatten(tree), *whole = cape_describe(report),
                *network = json_member(whole, "network");
    json_object *behaviour = json_member(whole, "behavior"), *summary = json_member(behaviour, "summary"),
                *alerts = json_member(json_member(whole, "suricata"), "alerts"),
                *root = json_at(json_member(behaviour, "processtree"), 0);
    json_object *traffic = OBJECT(SHARED("http", network, "http")), *data = json_object_new_object();

    FOR_EACH_WORD (protocol, "tcp", "udp", "http", "dns", "icmp") {
        char *key = xasprintf("%s_count", protocol);

        json_set_int(traffic, key, (int64_t)json_count(json_member(network, protocol)));
        free(key);
    }
    json_share_each(data, whole, "detections", "malscore", "info", "signatures", "target", "dropped");
    EXTEND(
        data,
        {"network", OBJECT({"traffic", traffic}, SHARED("hosts", network, "hosts"),
                           SHARED("domains", network, "domains"),
                           {"ids", OBJECT(AS("totalalerts", (int64_t)json_count(alerts)),
                                          {"alerts", json_object_get(alerts)})})},
        {"static", json_object_new_object()},
        {"files", OBJECT(SHARED("modified", summary, "write_files"),
                         SHARED("deleted", summary, "delete_files"), SHARED("read", summary, "read_files"))},
        {"registry",
         OBJECT(SHARED("modified", summary, "write_keys"), SHARED("deleted", summary, "delete_keys"))},
        SHARED("mutexes", summary, "mutexes"), SHARED("executed_commands", summary, "executed_commands"),
        {"process_tree", root ? describe_branch(root) : json_object_new_object()});
    export_json(text, OBJECT(AS("error", (bool)false), {"data", data}));
    json_object_put(whole);
    json_object_put(report);
}
