#include "reports/windows/acts.h"

#include "common/limits.h"
#include "common/run_folder.h"
#include "common/text.h"
#include "reports/windows/screenshot.h"

#include <stdlib.h>

struct windows_acts windows_acts_make(void)
{
    return (struct windows_acts){table_make(LIMIT_REPORT_REGISTRY), table_make(LIMIT_REPORT_ACTIONS),
                                 table_make(LIMIT_REPORT_ACTIONS), json_object_new_array()};
}

void windows_acts_free(struct windows_acts *acts)
{
    table_free(&acts->registry);
    table_free(&acts->mutexes);
    table_free(&acts->windows);
    json_object_put(acts->screenshots);
}

char *windows_acts_identify(json_object *change)
{
    return xasprintf("%s\n%s\n%s\n%s\n%d", json_text(change, "op"), json_text(change, "key"),
                     json_text(change, "name"), json_text(change, "value"),
                     json_int(change, "result") < 0 || json_member(change, "error"));
}

char *windows_acts_place(json_object *change)
{
    return xasprintf("%s%s%s", json_text(change, "key"), *json_text(change, "name") ? "\\" : "",
                     json_text(change, "name"));
}

static void put_actor(json_object *row, const struct processes *processes, json_object *event)
{
    json_set_int(row, "process", processes_id(processes, event));
    json_set(row, "t", processes_time(processes, json_int(event, "time")));
}

static const char *name_type(int64_t type)
{
    static const char *const names[] = {"REG_NONE",   "REG_SZ",       "REG_EXPAND_SZ",
                                        "REG_BINARY", "REG_DWORD",    "REG_DWORD_BIG_ENDIAN",
                                        "REG_LINK",   "REG_MULTI_SZ", [11] = "REG_QWORD"};

    return type >= 0 && (size_t)type < COUNT_OF(names) && names[type] ? names[type] : "REG_BINARY";
}

/* The list's last fifth is kept for the keys that start programs, so that a flood cannot hide those. */
static void take_change(struct table *registry, const struct processes *processes, json_object *event)
{
    char *identity = windows_acts_identify(event);
    bool is_set = json_text_is(event, "op", "set");
    json_object *row =
        table_row_if(registry, identity,
                     !table_is_crowded(registry) ||
                         text_fits_any(json_text(event, "key"), "*\\Run* *\\Services\\* *\\Winlogon*"));

    if (table_row_is_new(row)) {
        json_set_text(row, "key", json_text(event, "key"));
        json_set_text(row, "name",
                      is_set || json_text_is(event, "op", "delete") ? json_text(event, "name") : NULL);
        json_set_text(row, "op", json_text(event, "op"));
        json_set_text(row, "value",
                      is_set || json_text_is(event, "op", "rename") ? json_text(event, "value") : NULL);
        json_set_text(row, "type", is_set ? name_type(json_int(event, "type")) : NULL);
        json_set_text(row, "error", processes_error(event));
        put_actor(row, processes, event);
    }
    if (row) {
        json_set_int(row, "count", json_int(row, "count") + 1);
        json_set(row, "t_last", processes_time(processes, json_int(event, "time")));
    }
    free(identity);
}

static void take_mutex(struct table *mutexes, const struct processes *processes, json_object *event)
{
    json_object *row = table_row(mutexes, json_text(event, "name"));
    bool created = !json_int(event, "opened") && json_int(event, "result") == 0;

    if (table_row_is_new(row)) {
        json_set_text(row, "name", json_text(event, "name"));
        put_actor(row, processes, event);
    }
    if (row)
        json_set_flag(row, "created", created || json_flag(row, "created"));
}

static void take_window(struct table *windows, const struct processes *processes, json_object *event)
{
    json_object *row = table_row(windows, json_text(event, "title"));

    if (table_row_is_new(row)) {
        json_set_text(row, "title", json_text(event, "title"));
        put_actor(row, processes, event);
    }
}

static void take_screen(json_object *screenshots, const struct evidence *evidence,
                        const struct processes *processes, json_object *event)
{
    struct cursor packed;

    if (json_count(screenshots) == LIMIT_SCREENS || !run_is_content_name(json_text(event, "sha256")) ||
        !evidence->fetch(RUN_SCREENS, json_text(event, "sha256"), &packed))
        return;

    json_object *row = screenshot_describe(packed, json_int(event, "width"), json_int(event, "height"));

    if (row)
        put_actor(json_append(screenshots, row), processes, event);
    evidence->release(packed);
}

void windows_acts_take(struct windows_acts *acts, const struct evidence *evidence,
                       const struct processes *processes, json_object *event)
{
    if (json_text_is(event, "event", "registry"))
        take_change(&acts->registry, processes, event);
    else if (json_text_is(event, "event", "mutex"))
        take_mutex(&acts->mutexes, processes, event);
    else if (json_text_is(event, "event", "window"))
        take_window(&acts->windows, processes, event);
    else if (json_text_is(event, "event", "screen"))
        take_screen(acts->screenshots, evidence, processes, event);
}
