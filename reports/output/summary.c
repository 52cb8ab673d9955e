#include "reports/output/summary.h"

#include <string.h>

#include "reports/document/reading.h"
#include "reports/output/lure.h"
#include "reports/output/traffic.h"
#include "reports/support/lines.h"

#define MAX_INDENT 12

static void add_field(struct buffer *text, const char *name, const char *value)
{
    struct buffer line = {0};

    buffer_printf(&line, "%-10s%s", name, value);
    lines_end(text, &line);
}

static void add_ending(struct buffer *line, json_object *object, const char *exit_key, const char *before)
{
    if (json_member(object, exit_key))
        buffer_printf(line, "%sexit %ld", before, json_int(object, exit_key));
    else if (json_member(object, "signal"))
        buffer_printf(line, "%skilled by %s", before, json_text(object, "signal"));
}

static void add_head(struct buffer *text, json_object *report)
{
    json_object *sample = json_member(report, "sample"), *run = json_member(report, "run");
    json_object *verdict = json_member(report, "verdict");
    struct buffer line = {0};

    add_field(text, "Sample", json_text(sample, "name"));
    add_field(text, "Type", json_text(sample, "type"));
    if (json_member(sample, "entry"))
        add_field(text, "Member", json_text(sample, "entry"));
    if (*json_text(json_member(report, "package"), "name")) {
        buffer_printf(&line, "Package   %s %s", json_text(json_member(report, "package"), "name"),
                      json_text(json_member(report, "package"), "version"));
        lines_end(text, &line);
    }
    add_field(text, "SHA-256", json_text(sample, "sha256"));
    buffer_printf(&line, "Verdict   %s, %ld of 10", json_text(verdict, "label"), json_int(verdict, "score"));
    lines_end(text, &line);
    if (json_member(verdict, "family"))
        add_field(text, "Family", json_text(verdict, "family"));
    buffer_printf(&line, "Outcome   %s", json_text(run, "outcome"));
    add_ending(&line, run, "exit_code", ", ");
    if (json_text_is(run, "outcome", "completed") && json_count(json_member(report, "documents")) &&
        !json_count(json_member(report, "processes")))
        buffer_add_text(&line, ", with no guest");
    else
        buffer_printf(&line, ", %.2f s on the %s engine, %s", json_number(run, "wall_seconds"),
                      json_text(run, "engine"), json_text(run, "net"));
    lines_end(text, &line);
    if (json_number(run, "skipped_seconds") >= 1) {
        buffer_printf(&line, "Watched   %.0f s by the guest's clock, of which %.0f s were idle and skipped",
                      json_number(run, "guest_seconds"), json_number(run, "skipped_seconds"));
        lines_end(text, &line);
    }
    if (*json_text(run, "reason"))
        add_field(text, "Reason", json_text(run, "reason"));
}

static void describe_process(struct buffer *line, json_object *row)
{
    json_object *process = json_member(row, "process");

    buffer_printf(line, "%*s", 2 * (int)(json_int(row, "depth") % MAX_INDENT), "");
    if (json_member(process, "phase") && json_int(row, "depth") == 1)
        buffer_printf(line, "[%s] ", json_text(process, "phase"));
    if (json_text_is(process, "cause", "fork"))
        buffer_add_text(line, "(a fork of it)");
    else if (json_member(process, "command_line"))
        buffer_add_text(line, json_text(process, "command_line"));
    else
        lines_add_words(line, json_member(process, "argv"), " ");
    if (!strstr("sample spawn fork exec", json_text(process, "cause")))
        buffer_printf(line, "  [by %s]", json_text(process, "cause"));
    if (json_flag(process, "memfd") || json_flag(process, "deleted"))
        buffer_add_text(line, json_flag(process, "memfd") ? "  [from memory]" : "  [from a deleted file]");
    if (json_member(process, "decoded"))
        buffer_printf(line, "  [decoded: %s]", json_text(process, "decoded"));
    if (json_flag(process, "input_socket"))
        buffer_add_text(line, "  [input from a socket]");
    if (json_int(process, "exit") || json_member(process, "signal")) {
        add_ending(line, process, "exit", "  [");
        buffer_add_text(line, "]");
    }
}

/* Lists the processes depth first. A child's id is above its parent's, and an id is a place in the list. */
static json_object *walk_tree(json_object *processes)
{
    json_object *rows = json_object_new_array();
    size_t count = json_count(processes), *parents = xcalloc(count + 1, sizeof *parents);
    int64_t depth = 0;

    for (size_t id = 1; id <= count; id++)
        parents[id] = (size_t)json_int(json_at(processes, id - 1), "parent");
    for (size_t parent = 0, id = 1; parent || id <= count; id++) {
        if (id > count) {
            id = parent;
            parent = parents[id];
            depth--;
        } else if (parents[id] == parent) {
            json_object *row = json_append_object(rows);

            json_set(row, "process", json_object_get(json_at(processes, id - 1)));
            json_set_int(row, "depth", depth++);
            parent = id;
        }
    }
    free(parents);
    return rows;
}

/* The rows whose member is neither null nor false. */
static json_object *select_rows(json_object *rows, const char *key)
{
    json_object *chosen = json_object_new_array();

    FOR_EACH_ROW (row, rows)
        if (json_object_get_boolean(json_member(row, key)))
            json_append(chosen, json_object_get(row));
    return chosen;
}

static void describe_member(struct buffer *line, json_object *member)
{
    buffer_printf(line, "%-13s %s", json_text(member, "verdict"), json_text(member, "path"));
    if (!json_text_is(member, "folder", "."))
        buffer_printf(line, "  (in %s)", json_text(member, "folder"));
}

static void describe_action(struct buffer *line, json_object *action)
{
    buffer_printf(line, "%s: %s", json_text(action, "action"), json_text(action, "detail"));
    if (json_member(action, "error"))
        buffer_printf(line, "  [%s]", json_text(action, "error"));
}

static void describe_dropped(struct buffer *line, json_object *file)
{
    json_object *paths = json_member(file, "paths");

    buffer_printf(line, "%.12s  %s  %.60s", json_text(file, "sha256"),
                  json_count(paths) ? json_as_text(json_at(paths, json_count(paths) - 1))
                                    : json_text(json_at(json_member(file, "transfers"), 0), "url"),
                  json_flag(file, "simulated") ? "[our stand-in]" : json_text(file, "type"));
}

static void describe_file(struct buffer *line, json_object *file)
{
    buffer_printf(line, "%s  ", json_text(file, "path"));
    lines_add_words(line, json_member(file, "ops"), ", ");
    if (json_count(json_member(file, "failed"))) {
        buffer_add_text(line, json_count(json_member(file, "ops")) ? "; failed to " : "failed to ");
        lines_add_words(line, json_member(file, "failed"), ", ");
    }
}

static void describe_persistence(struct buffer *line, json_object *row)
{
    buffer_printf(line, "%-9s%s  [%s]", json_text(row, "kind"), json_text(row, "path"),
                  json_flag(row, "fired") ? "fired" : "not fired");
    if (json_member(row, "survived"))
        buffer_printf(line, "  [%s]",
                      json_flag(row, "fired_after_reboot") ? "ran after the reboot"
                      : json_flag(row, "survived")         ? "survived the reboot"
                                                           : "lost in the reboot");
}

static void describe_act(struct buffer *line, json_object *row)
{
    buffer_printf(line, "%-11s%s%s", json_text(row, "act"), json_text(row, "text"),
                  json_flag(row, "as_sample") ? "  [as the sample]" : "");
}

static void describe_registry(struct buffer *line, json_object *row)
{
    buffer_printf(line, "%-7s%s%s%s", json_text_is(row, "op", "delete_key") ? "delete" : json_text(row, "op"),
                  json_text(row, "key"), *json_text(row, "name") ? "\\" : "", json_text(row, "name"));
    if (json_member(row, "value"))
        buffer_printf(line, " = %s", json_text(row, "value"));
    if (json_member(row, "error"))
        buffer_printf(line, "  [%s]", json_text(row, "error"));
}

static void describe_name(struct buffer *line, json_object *row)
{
    buffer_add_text(line, json_text(row, json_member(row, "name") ? "name" : "title"));
}

static void describe_command(struct buffer *line, json_object *row)
{
    buffer_printf(line, "%s%s", json_text(row, "text"), json_flag(row, "decoded") ? "  [decoded]" : "");
}

static void describe_match(struct buffer *line, json_object *match)
{
    buffer_printf(line, "%s (%s, in %s)  %s", json_text(match, "rule"), json_text(match, "level"),
                  json_text(match, "where"), json_text(match, "description"));
}

static void describe_finding(struct buffer *line, json_object *finding)
{
    if (!stored_score(finding))
        return;
    buffer_printf(line, "%-9s%s", json_text(finding, "level"), json_text(finding, "title"));
    if (*json_text(finding, "author") && !json_text_is(finding, "author", "Detonator"))
        buffer_printf(line, " (by %s)", json_text(finding, "author"));
    if (json_count(json_member(finding, "phases"))) {
        buffer_add_text(line, ", at ");
        lines_add_words(line, json_member(finding, "phases"), " and ");
    }
    buffer_printf(line, ": %s", json_text(json_at(json_member(finding, "evidence"), 0), "text"));
}

static void describe_indicator(struct buffer *line, json_object *indicator)
{
    if (json_flag(indicator, "actionable") && !json_text_is(indicator, "role", "sample"))
        buffer_printf(line, "%-9s%s  (%s)", json_text(indicator, "type"), json_text(indicator, "value"),
                      json_text(indicator, "role"));
}

static void describe_dependency(struct buffer *line, json_object *row)
{
    buffer_printf(line, "%-9s%s %s", json_text(row, "source"), json_text(row, "name"),
                  json_text(row, "version"));
}

static void describe_config(struct buffer *line, json_object *row)
{
    buffer_printf(line, "%s: %s", json_text(row, "family"), json_compact(json_member(row, "config")));
}

static void describe_script(struct buffer *line, json_object *row)
{
    if (!json_text_is(row, "source", "file") &&
        (json_member(row, "encoding") || !json_text_is(row, "source", "argument")))
        buffer_printf(line, "%s, layer %ld: %s", json_text(row, "language"), json_int(row, "layer"),
                      json_text(row, "text"));
}

static void describe_sentence(struct buffer *line, json_object *sentence)
{
    buffer_add_text(line, json_as_text(sentence));
}

/* Of a line that redraws itself, such as a progress bar, only what a terminal would end up with is kept. */
static json_object *split_lines(const char *text)
{
    json_object *lines = json_object_new_array();

    for (size_t length; *text; text += length + (text[length] == '\n')) {
        length = strcspn(text, "\n");

        size_t end = length - (length && text[length - 1] == '\r');
        const char *redrawn = memrchr(text, '\r', end), *start = redrawn ? redrawn + 1 : text;

        json_append(lines, json_object_new_string_len(start, (int)(text + end - start)));
    }
    return lines;
}

/* Takes over `rows`. */
static void add_made_section(struct buffer *text, const char *title, json_object *rows, describer *describe)
{
    lines_add_section(text, title, rows, describe);
    json_object_put(rows);
}

void summary_write(struct buffer *text, json_object *report)
{
    json_object *network = json_member(report, "network"), *run = json_member(report, "run");

    add_head(text, report);
    lines_add_section(text, "What happened", json_member(json_member(report, "verdict"), "summary"),
                      describe_sentence);
    lure_write(text, report);
    lines_add_section(text, "Findings", json_member(report, "signatures"), describe_finding);
    lines_add_section(text, "YARA", json_member(report, "yara"), describe_match);
    lines_add_section(text, "Configuration", json_member(report, "configs"), describe_config);
    lines_add_section(text, "Indicators", json_member(report, "iocs"), describe_indicator);
    lines_add_section(text, "Changes made to run it", json_member(json_member(report, "sample"), "adapted"),
                      describe_sentence);
    add_made_section(text, "Members run",
                     select_rows(json_member(json_member(report, "sample"), "members"), "verdict"),
                     describe_member);
    lines_add_section(text, "Dependencies", json_member(report, "dependencies"), describe_dependency);
    lines_add_section(text, "Persistence", json_member(report, "persistence"), describe_persistence);
    add_made_section(text, "Processes", walk_tree(json_member(report, "processes")), describe_process);
    lines_add_section(text, "Evaluated code", json_member(report, "scripts"), describe_script);
    add_made_section(text, "File changes and attempts", select_rows(json_member(report, "files"), "changed"),
                     describe_file);
    lines_add_section(text, "Dropped files", json_member(report, "dropped"), describe_dropped);
    lines_add_section(text, "Registry", json_member(report, "registry"), describe_registry);
    lines_add_section(text, "Mutexes", json_member(json_member(report, "windows"), "mutexes"), describe_name);
    lines_add_section(text, "Windows opened", json_member(json_member(report, "windows"), "windows"),
                      describe_name);
    if (!json_count(json_member(report, "processes")))
        lines_add_section(text, "Commands found in the file",
                          json_member(json_member(report, "static"), "commands"), describe_command);
    lines_add_section(text, "Programs not found", json_member(report, "missing_programs"), describe_sentence);
    lines_add_section(text, "Other actions", json_member(report, "actions"), describe_action);
    traffic_write(text, network);
    lines_add_section(text, "By the analyst", json_member(json_member(run, "live"), "acts"), describe_act);
    add_made_section(text, "Standard output", split_lines(json_text(run, "stdout")), describe_sentence);
    add_made_section(text, "Standard error", split_lines(json_text(run, "stderr")), describe_sentence);
    lines_add_section(text, "Left out of the report", json_member(run, "truncated"), describe_sentence);
    lines_add_section(text, "Caveats", json_member(json_member(report, "verdict"), "caveats"),
                      describe_sentence);
}
