#include "reports/reading.h"

#include "common/limits.h"
#include "common/run_folder.h"
#include "reports/documents/documents.h"
#include "reports/evidence/qemu_user.h"
#include "reports/network/network.h"
#include "reports/packages/packages.h"
#include "reports/wine/wine.h"

struct translators {
    struct qemu_user qemu;
    struct wine wine;
    struct desktop_translator desktop;
    struct package_translator package;
};

struct reading {
    struct model *model;
    struct contacts contacts;
    int64_t ended;
    bool output_cut[2];
    size_t events_cut;
};

static void translate(void *context, struct event *event)
{
    struct translators *translators = context;

    if (package_translate(&translators->package, translators->wine.arena, event) &&
        desktop_translate(&translators->desktop, translators->wine.arena, event, translators->wine.sink) &&
        qemu_user_translate(&translators->qemu, event))
        wine_translate(&translators->wine, event);
}

size_t reading_translate(struct arena *arena, struct cursor lines, bool is_mapped, struct event_sink sink)
{
    struct translators translators = {{.arena = arena}, {.arena = arena, .sink = sink}, {0}, {0}};

    return events_decode(arena, lines, is_mapped, (struct event_sink){translate, &translators});
}

/* An act's owner depends on whether its process later execs, so acts wait until the tree is whole. */
static void take_event(void *context, struct event *event)
{
    struct reading *reading = context;
    struct model *model = reading->model;

    reading->ended = MAX(reading->ended, event->time);
    if (analyst_take(&model->analyst, &model->tree, event))
        return;
    tree_take(&model->tree, event);
    if (event->kind == KIND_OUTPUT) {
        if (model->output[event->fd == 2].length < LIMIT_OUTPUT_BYTES)
            text_unescape(&model->output[event->fd == 2], event->data);
        reading->output_cut[event->fd == 2] |= event->flags & FLAG_CUT;
        return;
    }
    if (event->kind == KIND_ORIGINAL && run_is_content_name(event->sha256))
        map_set(model->arena, &model->contents.originals, event->path,
                event->flags & FLAG_CUT ? NULL : event->sha256);
    else if (event->kind == KIND_WINDOWS && !event->instance && text_is(event->op, "version"))
        model->windows.wine = event->name;
    else if (event->kind == KIND_SHORTAGE)
        list_include(model->arena, &model->hindrances.shortages,
                     text_is(event->of, "disk") ? "disk" : "memory", SIZE_MAX);
    event_log_add(&model->events, event);
}

void reading_replay(struct model *model, void (*take)(void *context, const struct act *act), void *context)
{
    struct event event = {0};

    for (struct cursor rest = buffer_cursor(&model->events.changes); event_log_next(&rest, &event);) {
        const struct process *process = tree_find(&model->tree, &event);
        struct event exposed;
        bool has_run = event.is_routine && event.duty <= DUTY_BUILDER && map_has(model->programs, event.path);

        /* Where the sample's code runs, files are routine only as long as none is run. */
        if (has_run) {
            exposed = event;
            exposed.is_routine = false;
        }
        if (process)
            take(context, &(struct act){model, model->arena, has_run ? &exposed : &event, process,
                                        model_time(model, event.time)});
    }
}

static void take_act(void *context, const struct act *act)
{
    struct reading *reading = context;

    contents_take(act);
    package_take(act);
    if (act->event->is_routine)
        return;
    hindrances_take(act);
    scripts_take(act);
    files_take(act);
    actions_take(act);
    contacts_take_act(&reading->contacts, act);
    wine_take_act(act);
    desktop_take_act(act);
    reading->events_cut +=
        act->event->flags & FLAG_CUT && act->event->kind != KIND_SCRIPT && act->event->kind != KIND_CALL;
}

static void note_limits(const struct reading *reading, struct model *model)
{
    model_note_omitted(model, model->actions.omitted, "actions not listed");
    model_note_omitted(model, model->contents.transfers_omitted, "transferred files not kept");
    model_note_omitted(model, model->contents.bodies.omitted, "network texts not scanned");
    model_note_omitted(model, reading->events_cut, "paths, arguments or contents cut short");
    model_note_omitted(model, reading->output_cut[0] ? LIMIT_OUTPUT_BYTES : 0, "stdout cut after byte");
    model_note_omitted(model, reading->output_cut[1] ? LIMIT_OUTPUT_BYTES : 0, "stderr cut after byte");
    FOR_EACH (const char, sentence, model->record.omissions)
        list_add(model->arena, &model->truncated, sentence);
}

struct model *reading_make_model(struct arena *arena, const struct evidence *evidence)
{
    struct model *model =
        NEW(arena, struct model, arena, evidence, record_read(arena, evidence->record),
            .tree.causes = {.arena = arena, .has_rebooted = json_member(evidence->record, "reboots")},
            .analyst.is_present = json_member(evidence->record, "live"));
    struct reading reading = {.model = model, .ended = model->record.ended};
    size_t damaged = reading_translate(arena, evidence->events, evidence->is_mapped,
                                       (struct event_sink){take_event, &reading});

    model->events_lost = model->record.events_lost + (int64_t)damaged;
    model->duration = model_time(model, reading.ended);
    tree_finish(&model->tree, model->record.started);
    model_note_omitted(model, model->tree.omitted, "processes not listed");
    FOR_EACH (const struct process, process, model->tree.listed)
        map_set(arena, &model->programs, process->program.file, NULL);
    FOR_EACH (const char, path, model->record.decoys)
        map_set(arena, &model->decoys, wine_path(arena, path), NULL);
    FOR_EACH (struct bait, bait, model->record.bait)
        map_set(arena, &model->bait, bait->path = wine_path(arena, bait->path), bait);
    reading_replay(model, take_act, &reading);
    files_finish(model);
    network_decode(model, &reading.contacts);
    contents_finish(model);
    scripts_finish(model);
    package_finish(model);
    persistence_find(model);
    wine_finish(model);
    desktop_finish(model);
    documents_read_all(model);
    note_limits(&reading, model);
    arena_own(arena, model->events.changes.data);
    arena_own(arena, model->output[0].data);
    arena_own(arena, model->output[1].data);
    return model;
}
