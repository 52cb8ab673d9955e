/* Takes in the package driver's notices. */
#include <fnmatch.h>
#include <string.h>

#include "common/limits.h"
#include "common/packages.h"
#include "reports/model/model.h"

bool folders_hold(const GPtrArray *patterns, const char *path)
{
    FOR_EACH (const char, pattern, strstr(path, "/../") ? NULL : patterns)
        if (fnmatch(pattern, path, FNM_PATHNAME | FNM_LEADING_DIR) == 0)
            return true;
    return false;
}

bool package_has_file(const struct model *model, const char *path)
{
    return model->package.kind &&
           (text_starts_with(path, PACKAGE_DRIVER_FOLDER "/") || folders_hold(model->package.folders, path));
}

void package_add_dependency(struct model *model, struct dependency given)
{
    char *key = g_strdelimit(g_ascii_strdown(given.name, -1), "_.", '-');
    struct dependency *row = table_row(
        model->arena, &model->package.dependencies,
        arena_printf(model->arena, "%s %s", key, text_is(given.source, "supplied") ? given.version : ""),
        sizeof *row, LIMIT_NOTICES);

    if (row && !row->name)
        *row = given;
    free(key);
}

static void take_notice(const struct act *act, struct package *package, const struct event *notice)
{
    struct arena *arena = act->arena;

    if (text_is(notice->op, "package")) {
        package->name = notice->name;
        package->version = notice->value;
    } else if (text_is(notice->op, "step")) {
        list_add(arena, &package->steps,
                 NEW(arena, struct package_step, notice->name, notice->data, &no_process));
    } else if (text_is(notice->op, "host") && list_count(act->model->record.bait) < LIMIT_REPORT_ITEMS) {
        list_add(arena, &act->model->record.bait,
                 NEW(arena, struct bait, "identity", "$HOSTNAME", notice->name, ""));
    } else if (text_is(notice->op, "folder")) {
        list_include(arena, &package->folders, notice->name, LIMIT_REPORT_ITEMS);
    } else if (text_is(notice->op, "dependency")) {
        package_add_dependency(act->model, (struct dependency){notice->name, notice->value, notice->data});
    } else if (text_is(notice->op, "request") && list_count(package->requests) < LIMIT_REPORT_ITEMS) {
        list_add(arena, &package->requests,
                 NEW(arena, struct web_request, notice->name, notice->value, notice->data, NULL, &no_process,
                     act->time));
    } else if (text_is(notice->op, "gap") && list_count(package->gaps) < LIMIT_REPORT_EVIDENCE) {
        list_add(arena, &package->gaps, NEW(arena, struct gap, notice->name, notice->data, notice->value));
    }
}

void package_take(const struct act *act)
{
    struct package *package = &act->model->package;
    const struct event *event = act->event;
    struct package_step *last = list_at(package->steps, list_count(package->steps) - 1);

    if (event->kind == KIND_EXEC && event->duty == DUTY_DRIVER && !event->result) {
        const char *word = list_text(event->argv, PACKAGE_KIND_WORD);

        package->kind = arena_printf(act->arena, "%.*s", (int)strcspn(word, ":"), word);
    } else if (event->kind == KIND_NOTICE && list_count(package->steps) < LIMIT_NOTICES) {
        take_notice(act, package, event);
    } else if (event->phase && last) {
        last->process = act->process;
    }
}
