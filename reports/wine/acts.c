/* The parts of the model that only a Windows program has. */
#include "common/limits.h"
#include "common/run_folder.h"
#include "reports/static/commands.h"
#include "reports/static/pictures.h"
#include "reports/wine/inside.h"

static const char *name_type(int64_t type)
{
    static const char *const names[] = {"REG_NONE",   "REG_SZ",       "REG_EXPAND_SZ",
                                        "REG_BINARY", "REG_DWORD",    "REG_DWORD_BIG_ENDIAN",
                                        "REG_LINK",   "REG_MULTI_SZ", [11] = "REG_QWORD"};

    return type >= 0 && (size_t)type < COUNT_OF(names) && names[type] ? names[type] : "REG_BINARY";
}

/* The list's last fifth is kept for the keys that start programs, so that a flood cannot hide those. */
static void take_change(const struct act *act, const struct event *event, struct table *registry)
{
    bool is_set = text_is(event->op, "set"),
         starts = text_fits_any(event->key, "*\\Run* *\\Services\\* *\\Winlogon*");
    struct registry_change *change =
        table_row(act->arena, registry, registry_identify(act), sizeof *change,
                  starts ? LIMIT_REPORT_REGISTRY : ORDINARY_SHARE(LIMIT_REPORT_REGISTRY));

    if (change && !change->key)
        *change =
            (struct registry_change){.key = event->key,
                                     .name = is_set || text_is(event->op, "delete") ? event->name : NULL,
                                     .op = event->op,
                                     .value = is_set || text_is(event->op, "rename") ? event->value : NULL,
                                     .type = is_set ? name_type(event->type) : NULL,
                                     .error = event_error(event),
                                     .process = act->process,
                                     .time = act->time,
                                     .index = (int64_t)list_count(registry->rows) - 1};
    if (change) {
        change->count++;
        change->last_time = act->time;
    }
}

static void take_object(const struct act *act, struct table *table, const char *name, bool created)
{
    struct desktop_object *object = table_row(act->arena, table, name, sizeof *object, LIMIT_REPORT_ACTIONS);

    if (object && !object->name)
        *object = (struct desktop_object){.name = name, .process = act->process, .time = act->time};
    if (object)
        object->created |= created;
}

static void take_screen(const struct act *act, const struct event *event, GPtrArray **screenshots)
{
    struct cursor packed;

    if (list_count(*screenshots) == LIMIT_SCREENS || !run_is_content_name(event->sha256) ||
        !act->model->evidence->fetch(RUN_SCREENS, event->sha256, &packed))
        return;

    const char *png = screenshot_encode(act->arena, packed, event->width, event->height);

    if (png)
        list_add(act->arena, screenshots,
                 NEW(act->arena, struct desktop_object, NULL, png, act->process, act->time, event->width,
                     event->height, false));
    act->model->evidence->release(packed);
}

/* Wine's own libraries load each other in ways that Windows' do not, so only the sample's are listed. */
static void take_other(const struct act *act, const struct event *event, struct windows *windows)
{
    if (text_is(event->op, "pipe"))
        take_object(act, &windows->pipes, event->name, true);
    else if (text_is(event->op, "pressed"))
        take_object(act, &windows->pressed, event->name, false);
    else if (text_is(event->op, "library") && !text_fits(event->name, "*.exe") &&
             contents_find_for_windows(act->model, event->name))
        take_object(act, &windows->libraries, event->name, false);
    else if (text_fits_any(event->op, "message gap"))
        obstacles_take(act);
    else
        injections_take(act);
}

void wine_take_act(const struct act *act)
{
    const struct event *event = act->event;
    struct windows *windows = &act->model->windows;

    if (event->kind == KIND_REGISTRY)
        take_change(act, event, &act->model->registry);
    else if (event->kind == KIND_MUTEX)
        take_object(act, &windows->mutexes, event->name, !event->opened && event->result == 0);
    else if (event->kind == KIND_WINDOW)
        take_object(act, &windows->windows, event->title, false);
    else if (event->kind == KIND_SCREEN)
        take_screen(act, event, &windows->screenshots);
    else if (event->kind == KIND_CALL)
        api_calls_take(act);
    else if (event->kind == KIND_WINDOWS)
        take_other(act, event, windows);
}

void wine_finish(struct model *model)
{
    if (!model->record.has_wine)
        return;
    FOR_EACH (struct process, process, model->tree.listed)
        process->decoded = commands_decode(model->arena, process->program.command_line ?: "");
    if (!model->windows.wine && model->record.had_guest)
        model->windows.wine = OLD_WINE;
    autostart_find(model);
    obstacles_find(model);
    model_note_omitted(model, model->registry.omitted, "registry changes not listed");
    model_note_omitted(model, model->windows.mutexes.omitted + model->windows.windows.omitted,
                       "mutexes or windows not listed");
    model_note_omitted(model,
                       model->windows.pipes.omitted + model->windows.libraries.omitted +
                           model->windows.injections.omitted,
                       "pipes, libraries or injections not listed");
    model_note_omitted(model, model->windows.calls.omitted, "API calls not listed");
    model_note_omitted(model, model->windows.calls_cut, "API functions whose later calls were not recorded");
}
