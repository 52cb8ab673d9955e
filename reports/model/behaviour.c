#include "reports/model/behaviour.h"

#include <string.h>

#include "common/limits.h"
#include "common/text.h"
#include "introspection/events.h"
#include "reports/model/actions.h"
#include "reports/model/contents.h"
#include "reports/model/files.h"
#include "reports/model/network.h"

struct reading {
    struct behaviour *behaviour;
    struct processes *processes;
    struct files files;
    struct network network;
    struct actions actions;
    struct contents contents;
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
    if (json_text_is(event, "event", "output")) {
        take_output(reading, event);
    } else if (processes_owns(reading->processes, event)) {
        files_take(&reading->files, reading->processes, event);
        network_take_event(&reading->network, event);
        actions_take(&reading->actions, reading->processes, event);
        reading->events_cut += json_flag(event, "cut");
    }
}

static void note_omitted(struct behaviour *behaviour, uint64_t count, const char *what)
{
    char *sentence = xasprintf("%s: %lu", what, count);

    if (count)
        json_append_text(behaviour->truncated, sentence);
    free(sentence);
}

static void read_capture(struct reading *reading, struct cursor capture)
{
    struct error error;

    /* A run that started no guest has no capture. */
    if (!capture.left || packets_read(capture, network_take_packet, &reading->network, &error))
        return;
    error_prefix(&error, "capture.pcap is damaged");
    json_append(reading->behaviour->truncated, json_bytes(error.message, strlen(error.message)));
}

static void note_limits(const struct reading *reading, json_object *record)
{
    struct behaviour *behaviour = reading->behaviour;

    note_omitted(behaviour, reading->actions.table.omitted, "actions not listed");
    note_omitted(behaviour, (uint64_t)json_int(record, "files_omitted"),
                 "written files or versions not kept");
    note_omitted(behaviour, (uint64_t)json_int(record, "dumps_omitted"), "memory dumps not kept");
    note_omitted(behaviour, reading->network.connections.omitted, "connections not listed");
    note_omitted(behaviour, reading->network.listening.omitted, "listening ports not listed");
    note_omitted(behaviour, reading->network.dns.omitted, "DNS queries not listed");
    note_omitted(behaviour, reading->events_cut, "paths, arguments or contents cut short");
    note_omitted(behaviour, reading->output_cut[0] ? LIMIT_OUTPUT_BYTES : 0, "stdout cut after byte");
    note_omitted(behaviour, reading->output_cut[1] ? LIMIT_OUTPUT_BYTES : 0, "stderr cut after byte");
    note_omitted(behaviour, (uint64_t)json_int(record, "packets_dropped"), "packets not captured");
    note_omitted(behaviour, (uint64_t)json_int(record, "console_bytes_dropped"), "console bytes not kept");
}

/* The events are read twice, since whose an act is depends on whether its process later execs. */
struct behaviour behaviour_read(const struct evidence *evidence)
{
    struct behaviour behaviour = {.truncated = json_object_new_array()};
    int64_t started = json_int(evidence->record, "guest_started");
    struct reading reading = {.behaviour = &behaviour,
                              .processes = processes_make(started > 0 ? started : 0),
                              .files = files_make(),
                              .actions = actions_make(),
                              .contents = contents_make()};
    size_t omitted;

    reading.network = network_make(reading.processes, json_get(evidence->record, "clock_pairs"));
    behaviour.events_damaged = events_read(evidence->events, take_for_tree, &reading);
    behaviour.processes = processes_finish(reading.processes, &omitted);
    note_omitted(&behaviour, omitted, "processes not listed");
    events_read(evidence->events, take_act, &reading);
    behaviour.files = files_finish(&reading.files, reading.contents.latest, &omitted);
    note_omitted(&behaviour, omitted, "files not listed");
    behaviour.missing_programs = files_missing_programs(&reading.files);
    behaviour.actions = json_object_get(reading.actions.table.rows);
    behaviour.dropped = json_object_get(reading.contents.dropped.rows);
    behaviour.memory = json_object_get(reading.contents.memory.rows);
    behaviour.originals = json_object_get(reading.contents.originals);
    read_capture(&reading, evidence->capture);
    behaviour.network = network_finish(&reading.network);
    note_limits(&reading, evidence->record);

    contents_free(&reading.contents);
    actions_free(&reading.actions);
    network_free(&reading.network);
    files_free(&reading.files);
    processes_free(reading.processes);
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
    json_object_put(behaviour->originals);
    json_object_put(behaviour->truncated);
    buffer_free(&behaviour->output[0]);
    buffer_free(&behaviour->output[1]);
}
