#include "reports/observation/observer.h"

#include <stdarg.h>
#include <string.h>

#include "common/text.h"
#include "reports/model/programs.h"

#define MAX_ANCESTORS 16
#define CITED_BYTES 300

/* A NUL would end the text for a rule, so it reads as a space. */
static json_object *raw_text(const char *text)
{
    struct buffer bytes = {0};

    if (!strstr(text, "\\x"))
        return json_object_new_string(text);
    text_unescape(&bytes, text);
    for (size_t i = 0; i < bytes.length; i++)
        bytes.data[i] = bytes.data[i] ? bytes.data[i] : ' ';

    json_object *raw = json_object_new_string(buffer_text(&bytes));

    buffer_free(&bytes);
    return raw;
}

static void add_value(json_object *fields, const char *name, json_object *value)
{
    json_object *held = json_member(fields, name);

    if (held && !json_object_is_type(held, json_type_array) && !json_object_equal(held, value)) {
        json_object *list = json_object_new_array();

        json_append(list, json_object_get(held));
        held = json_set(fields, name, list);
    }
    if (!held)
        json_set(fields, name, json_object_get(value));
    else if (json_count(held))
        json_include_text(held, json_as_text(value));
}

void field_add(json_object *fields, const char *name, const char *text)
{
    json_object *value = *text ? raw_text(text) : NULL;

    if (value)
        add_value(fields, name, value);
    json_object_put(value);
}

void field_add_number(json_object *fields, const char *name, int64_t number)
{
    char text[24];

    snprintf(text, sizeof text, "%ld", number);
    field_add(fields, name, text);
}

void field_add_flag(json_object *fields, const char *name, bool flag)
{
    field_add(fields, name, flag ? "true" : "false");
}

static const char *origin_of(const struct observer *observer, json_object *row, const char *program)
{
    json_object *place = json_member(observer->dropped, json_text(observer->latest, program));
    json_object *file =
        place ? json_at(observer->behaviour->dropped, (size_t)json_object_get_int64(place)) : NULL;

    if (programs_download_of(file))
        return "downloaded";
    if (file || json_flag(observer->created, program) || json_flag(row, "memfd"))
        return "dropped";
    return programs_is_submitted(program) ? "sample" : "image";
}

static void inherit(json_object *fields, json_object *parent)
{
    static const char *const names[][2] = {{"ParentImage", "Image"},
                                           {"ParentCommandLine", "CommandLine"},
                                           {"ParentUser", "User"},
                                           {"ParentProcessId", "ProcessId"},
                                           {"ParentProcessGuid", "ProcessGuid"}};

    for (size_t i = 0; i < COUNT_OF(names); i++)
        json_set(fields, names[i][0], json_object_get(json_member(parent, names[i][1])));
    for (const char *const *name = (const char *[]){"Image", "Ancestors", NULL}; *name; name++) {
        json_object *paths = json_member(parent, *name);

        for (size_t i = 0; paths && i < one_or_many_count(paths) && i < MAX_ANCESTORS; i++)
            add_value(fields, "Ancestors", one_or_many_at(paths, i));
    }
}

/* Nothing here reads a program's version resource, so only Wine's own have a name to go by. Its user is an
 * administrator. */
static void describe_for_windows(json_object *fields, const char *program)
{
    field_add(fields, "OriginalFileName", text_fits(program, "C:\\windows\\sys*") ? path_name(program) : "");
    field_add(fields, "IntegrityLevel", "High");
}

json_object *observer_describe_actor(struct observer *observer, json_object *row, int64_t parent)
{
    json_object *fields = json_object_new_object();
    char *invoked = programs_invoked(row), *program = programs_file(row),
         *command = programs_command_line(row);

    field_add(fields, "Image", json_text(row, "exe"));
    field_add(fields, "Image", invoked);
    if (json_flag(row, "script"))
        field_add(fields, "Image", json_as_text(json_at(json_member(row, "argv"), 0)));
    field_add(fields, "CommandLine", command);
    field_add(fields, "CurrentDirectory", json_text(row, "cwd"));
    field_add(fields, "User", json_text(row, "user"));
    field_add(fields, "LogonId",
              json_text_is(json_member(observer->evidence->record, "options"), "user", "user") ? "1000"
                                                                                               : "0");
    field_add_number(fields, "ProcessId", json_int(row, "pid"));
    field_add_number(fields, "ProcessGuid", json_int(row, "id"));
    field_add(fields, "Program", program);
    field_add(fields, "Origin", origin_of(observer, row, program));
    field_add(fields, "Cause", json_text(row, "cause"));
    field_add(fields, "StandardInput", programs_input(row));
    field_add(fields, "Fileless",
              json_flag(row, "memfd")     ? "memfd"
              : json_flag(row, "deleted") ? "deleted"
                                          : "");
    field_add(fields, "Platform", json_member(row, "command_line") ? "windows" : "linux");
    if (json_member(row, "command_line"))
        describe_for_windows(fields, json_text(row, "exe"));
    field_add(fields, "Computer", "guest");
    field_add(fields, "ComputerName", "guest");
    inherit(fields, observer_actor(observer, parent));
    free(command);
    free(program);
    free(invoked);
    return fields;
}

json_object *observer_actor(struct observer *observer, int64_t id)
{
    json_object *row = id > 0 ? json_at(observer->behaviour->processes, (size_t)id - 1) : NULL;

    if (row && !json_at(observer->actors, (size_t)id))
        json_object_array_put_idx(observer->actors, (size_t)id,
                                  observer_describe_actor(observer, row, json_int(row, "parent")));
    return row ? json_at(observer->actors, (size_t)id) : NULL;
}

struct fact fact_begin(struct observer *observer, enum source source, int64_t process, json_object *time)
{
    struct fact fact = {source, json_object_new_object(), json_object_get(observer_actor(observer, process)),
                        json_object_new_object(), NULL};

    if (!fact.actor && evidence_is_for_windows(observer->evidence))
        field_add(fact.fields, "Platform", "windows");
    json_set(fact.evidence, "text", NULL);
    json_set(fact.evidence, "process", processes_reference(process));
    json_set(fact.evidence, "t", time);
    return fact;
}

void fact_cite(struct fact *fact, const char *list, json_object *place, const char *format, ...)
{
    int64_t process = json_int(fact->evidence, "process");
    char text[CITED_BYTES + 2], ref[64];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    snprintf(ref, sizeof ref, "%s/%ld", place ? list : "/processes",
             place ? json_object_get_int64(place) : process - 1);
    json_set(fact->evidence, "text",
             json_object_new_string_len(text, (int)text_prefix_length(text, CITED_BYTES)));
    json_set_text(fact->evidence, "ref", place || process ? ref : NULL);
}

void fact_submit(struct observer *observer, struct fact *fact)
{
    matching_take(observer->matching, fact);
    fact_release(fact);
}
