#include "reports/model/behaviour.h"

#include <stdlib.h>
#include <string.h>

#include "common/limits.h"
#include "common/text.h"
#include "introspection/receiver/events.h"
#include "reports/model/actions.h"
#include "reports/model/contents.h"
#include "reports/model/files.h"
#include "reports/network/network.h"
#include "reports/static/commands.h"
#include "reports/views/views.h"
#include "reports/windows/acts.h"
#include "reports/windows/autostart.h"
#include "reports/windows/obstacles.h"

struct reading {
    const struct evidence *evidence;
    struct behaviour *behaviour;
    struct processes *processes;
    struct files files;
    struct contacts contacts;
    struct actions actions;
    struct contents contents;
    struct windows_acts windows;
    bool output_cut[2];
    size_t events_cut;
};

static void take_output(struct reading *reading, json_object *event)
{
    size_t stream = json_int(event, "fd") == 2;
    struct buffer *output = &reading->behaviour->output[stream];

    if (output->length < LIMIT_OUTPUT_BYTES)
        text_unescape(output, json_text(event, "data"));
    reading->output_cut[stream] |= json_flag(event, "cut");
}

static void take_for_tree(void *context, json_object *event)
{
    struct reading *reading = context;

    processes_take(reading->processes, event);
    if (json_int(event, "time") > reading->behaviour->last_time)
        reading->behaviour->last_time = json_int(event, "time");
}

static void take_act(void *context, json_object *event)
{
    struct reading *reading = context;

    contents_take(&reading->contents, reading->processes, event);
    hindrances_take(&reading->behaviour->hindrances, reading->processes, event);
    if (json_text_is(event, "event", "output")) {
        take_output(reading, event);
    } else if (processes_owns(reading->processes, event)) {
        files_take(&reading->files, reading->processes, event);
        contacts_take_event(&reading->contacts, reading->processes, event);
        actions_take(&reading->actions, reading->processes, event);
        windows_acts_take(&reading->windows, reading->evidence, reading->processes, event);
        reading->events_cut += json_flag(event, "cut");
    }
}

static void note_limits(const struct reading *reading, json_object *record)
{
    static const char *const counts[][2] = {
        {"files_omitted", "written files or versions not kept"},
        {"dumps_omitted", "memory dumps not kept"},
        {"packets_dropped", "packets not captured"},
        {"packets_over_limit", "packets left out once capture.pcap reached its limit of 64 MiB"},
        {"simulated_records_omitted", "clear texts or TLS keys not kept"},
        {"console_bytes_dropped", "console bytes not kept"}};
    json_object *truncated = reading->behaviour->truncated;

    _Static_assert(LIMIT_CAPTURE_BYTES / MIB == 64, "the sentence names the limit");
    table_note_omitted(truncated, reading->actions.table.omitted, "actions not listed");
    table_note_omitted(truncated, reading->contents.transfers_omitted, "transferred files not kept");
    table_note_omitted(truncated, reading->contents.bodies_omitted, "network texts not scanned");
    table_note_omitted(truncated, reading->events_cut, "paths, arguments or contents cut short");
    table_note_omitted(truncated, reading->output_cut[0] ? LIMIT_OUTPUT_BYTES : 0, "stdout cut after byte");
    table_note_omitted(truncated, reading->output_cut[1] ? LIMIT_OUTPUT_BYTES : 0, "stderr cut after byte");
    for (size_t i = 0; i < COUNT_OF(counts); i++)
        table_note_omitted(truncated, (uint64_t)json_int(record, counts[i][0]), counts[i][1]);
}

static void mark_decoys(struct behaviour *behaviour, json_object *paths)
{
    behaviour->decoys = json_object_new_object();
    for (size_t i = 0; i < json_count(paths); i++) {
        char *path = views_name_path(json_as_text(json_at(paths, i)));

        json_set_flag(behaviour->decoys, path, true);
        free(path);
    }
    for (size_t i = 0; i < json_count(behaviour->files); i++)
        if (json_flag(behaviour->decoys, json_text(json_at(behaviour->files, i), "path")))
            json_set_flag(json_at(behaviour->files, i), "decoy", true);
}

static void decode_commands(json_object *processes)
{
    for (size_t i = 0; i < json_count(processes); i++) {
        char *decoded = commands_decode(json_text(json_at(processes, i), "command_line"));

        if (*decoded)
            json_set_text(json_at(processes, i), "decoded", decoded);
        free(decoded);
    }
}

static void describe_windows(const struct reading *reading)
{
    struct behaviour *behaviour = reading->behaviour;
    const struct windows_acts *acts = &reading->windows;

    decode_commands(behaviour->processes);
    behaviour->windows = json_object_new_object();
    json_set(behaviour->windows, "services", autostart_services(behaviour));
    json_set(behaviour->windows, "tasks", autostart_tasks(reading->evidence, behaviour));
    json_set(behaviour->windows, "mutexes", json_object_get(acts->mutexes.rows));
    json_set(behaviour->windows, "windows", json_object_get(acts->windows.rows));
    json_set(behaviour->windows, "screenshots", json_object_get(acts->screenshots));
    obstacles_find(behaviour);
    table_note_omitted(behaviour->truncated, acts->registry.omitted, "registry changes not listed");
    table_note_omitted(behaviour->truncated, acts->mutexes.omitted + acts->windows.omitted,
                       "mutexes or windows not listed");
}

/* The events are read twice, since whose an act is depends on whether its process later execs. */
struct behaviour behaviour_read(const struct evidence *evidence)
{
    struct behaviour behaviour = {.truncated = json_object_new_array(), .hindrances = hindrances_make()};
    int64_t started = json_int(evidence->record, "guest_started");
    struct reading reading = {.evidence = evidence,
                              .behaviour = &behaviour,
                              .windows = windows_acts_make(),
                              .processes = processes_make(started > 0 ? started : 0),
                              .files = files_make(),
                              .contacts = contacts_make(),
                              .actions = actions_make(),
                              .contents = contents_make()};
    size_t omitted;

    behaviour.events_damaged = views_read_events(evidence, take_for_tree, &reading);
    behaviour.processes = processes_finish(reading.processes, &omitted);
    table_note_omitted(behaviour.truncated, omitted, "processes not listed");
    views_read_events(evidence, take_act, &reading);
    behaviour.files = files_finish(&reading.files, reading.contents.latest, &omitted);
    table_note_omitted(behaviour.truncated, omitted, "files not listed");
    behaviour.missing_programs = files_missing_programs(&reading.files);
    behaviour.actions = json_object_get(reading.actions.table.rows);
    behaviour.dropped = json_object_get(reading.contents.dropped.rows);
    behaviour.memory = json_object_get(reading.contents.memory.rows);
    behaviour.originals = json_object_get(reading.contents.originals);
    behaviour.network = network_describe(evidence, reading.processes, &reading.contacts, &reading.contents,
                                         behaviour.truncated);
    contents_finish(&reading.contents);
    behaviour.bodies = json_object_get(reading.contents.bodies);
    behaviour.tree = reading.processes;
    behaviour.registry = json_object_get(reading.windows.registry.rows);
    if (evidence_is_for_windows(evidence) ||
        json_has_text(json_member(json_member(evidence->record, "image"), "runs"), "windows"))
        describe_windows(&reading);
    mark_decoys(&behaviour, json_member(json_member(evidence->record, "image"), "decoys"));
    note_limits(&reading, evidence->record);
    windows_acts_free(&reading.windows);

    contents_free(&reading.contents);
    actions_free(&reading.actions);
    contacts_free(&reading.contacts);
    files_free(&reading.files);
    return behaviour;
}

void behaviour_free(struct behaviour *behaviour)
{
    json_object_put(behaviour->processes);
    json_object_put(behaviour->actions);
    json_object_put(behaviour->files);
    json_object_put(behaviour->missing_programs);
    json_object_put(behaviour->dropped);
    json_object_put(behaviour->memory);
    json_object_put(behaviour->network);
    json_object_put(behaviour->registry);
    json_object_put(behaviour->windows);
    json_object_put(behaviour->decoys);
    json_object_put(behaviour->originals);
    json_object_put(behaviour->bodies);
    processes_free(behaviour->tree);
    hindrances_free(&behaviour->hindrances);
    json_object_put(behaviour->truncated);
    buffer_free(&behaviour->output[0]);
    buffer_free(&behaviour->output[1]);
}
