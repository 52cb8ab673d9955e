/* The processes, their calls, and the summary of what they did. */
#include "reports/exports/sandbox/inside.h"

#define TREE_DEPTH 100 /* JSON readers recurse */
#define ZERO_FOR_SUCCESS                                                                                     \
    "RegO* RegC* RegQ* RegG* RegE* RegS* Nt* Rtl* BCrypt* URL* GetAddrInfo* connect bind CoCreate* Dns* "    \
    "GetAdapters* "                                                                                          \
    "*Table Net* WNet* Lsa* waveIn*"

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
        json_object *node = ADD_ROW(above.children, json_at(processes, i), "pid", "pid", "ppid", "ppid",
                                    "process_name", "process_name", "process_path", "process_path",
                                    "command_line", "command_line", "first_seen", "first_seen");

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

json_object *cuckoo_describe_behaviour(json_object *report, double started)
{
    static const char *const operations[][2] = {{"file_created", "create"},
                                                {"file_written", "write"},
                                                {"file_deleted", "delete"},
                                                {"file_read", "read"}};
    json_object *behaviour = json_object_new_object(), *files = json_member(report, "files");
    json_object *summary = json_set_object(behaviour, "summary");
    json_object *processes = json_set_array(behaviour, "processes"),
                *commands = json_set_array(summary, "command_line");

    FOR_EACH_ROW (given, json_member(report, "processes")) {
        json_object *process = ADD_ROW(processes, given, "pid", "pid", "ppid", "ppid", "process_path", "exe");
        char *command = stored_command_line(given);

        json_set_text(process, "process_name", path_name(json_text(given, "exe")));
        json_set_text(process, "command_line", command);
        json_set(process, "first_seen", json_object_new_double(started + json_number(given, "t")));
        json_set_array(process, "calls");
        json_include_text(commands, command);
        free(command);
    }
    add_calls(processes, report, started);
    add_windows_acts(summary, report);
    for (size_t kind = 0; kind < COUNT_OF(operations); kind++) {
        json_object *paths = json_set_array(summary, operations[kind][0]);

        FOR_EACH_ROW (file, files)
            if (json_has_text(json_member(file, "ops"), operations[kind][1]))
                json_append_text(paths, json_text(file, "path"));
    }
    add_tree(behaviour, report);
    return behaviour;
}
