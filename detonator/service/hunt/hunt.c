#include "detonator/service/hunt/hunt.h"

#include <fcntl.h>
#include <glob.h>
#include <string.h>
#include <unistd.h>

#include "common/clock.h"
#include "common/limits.h"
#include "common/run_folder.h"
#include "detonator/results/present.h"
#include "detonator/service/fields.h"
#include "detonator/service/hunt/planning.h"
#include "detonator/service/hunt/revision.h"
#include "detonator/service/queue/database/date.h"
#include "detonator/service/storage/storage.h"
#include "detonator/settings/values.h"

#define PAGE_ROWS 100
#define POLL_MICROSECONDS 200000
#define STEP_INTERVAL (200 * MILLISECOND) /* while nothing matches */

json_object *hunt_read_request(json_object *fields, struct error *error)
{
    int64_t since = 0;
    bool apply = false;

    if (!fields_date(fields, "since", &since, error) || !fields_flag(fields, "apply", &apply, error))
        return NULL;
    if (json_count(json_member(fields, "tag")) > 1) {
        error_refuse(error, "a hunt takes one tag");
        return NULL;
    }

    json_object *request = json_object_new_object();

    json_set_text(request, "since", since ? date_text(since).text : NULL);
    json_set_text(request, "tag", fields_text(fields, "tag"));
    json_set_flag(request, "apply", apply);
    if (fields_text(fields, "withdraw"))
        json_share(request, "withdraw", fields);
    return request;
}

json_object *hunt_begin_progress(void)
{
    json_object *progress = json_object_new_object();

    FOR_EACH_WORD (key, "total", "searched", "expired", "unreadable", "matched", "changed", "rules", "before")
        json_set_int(progress, key, 0);
    json_set_array(progress, "warnings");
    return progress;
}

void hunt_describe(json_object *result, json_object *request, json_object *progress)
{
    for (json_object **part = (json_object *[]){request, progress, NULL}; *part; part++) {
        json_object_object_foreach (*part, key, value)
            json_set(result, key, json_object_get(value));
    }
    json_object_object_del(result, "before");
}

struct search {
    const struct hunt *hunt;
    struct selection selection;
    struct hunt_plans plans;
    struct revision revision;
    struct reports searcher;
    int64_t last_step;
};

static void count(const struct hunt *hunt, const char *key, int64_t more)
{
    json_set_int(hunt->progress, key, json_int(hunt->progress, key) + more);
}

/* Adds to `found`, by their names, the new rules that match the run or a member of it. */
static bool try_rules(struct search *search, const char *folder, json_object *found, struct error *error)
{
    char *members = xasprintf("%s/" RUN_MEMBERS "/*", folder);
    glob_t paths = {0};
    bool ok = true;

    glob(members, GLOB_ONLYDIR, NULL, &paths);
    for (size_t i = 0; ok && i <= paths.gl_pathc; i++) {
        const char *path = i ? paths.gl_pathv[i - 1] : folder;

        if (!analyse_may_match(path, &search->plans.search, &search->searcher))
            continue;

        struct reports reports = {0};
        json_object *index = analyse_ask(path, &search->plans.alone, &(struct progress){0}, &reports, error)
                                 ? present_index(&reports.json, error)
                                 : NULL;

        FOR_EACH_ROW (rule, json_member(index, "rules"))
            if (!json_find(found, "rule", json_text(rule, "rule")))
                json_append(found, json_object_get(rule));
        ok = index != NULL;
        json_object_put(index);
        reports_free(&reports);
    }
    globfree(&paths);
    free(members);
    return ok;
}

/* Sets `had` if the run's report has a rule that the hunt replaces or withdraws. */
static bool check_removed(const struct hunt *hunt, const char *folder, bool *had, struct error *error)
{
    json_object *removed = json_member(hunt->progress, "removed"),
                *index = removed ? present_index_of(folder, error) : NULL;

    FOR_EACH_ROW (row, removed)
        *had |= json_find(json_member(index, "rules"), "rule", json_text(row, "rule")) != NULL;
    json_object_put(index);
    return !removed || index;
}

/* The new rules are tried alone first, which is several times quicker than judging the run again. */
static bool search_run(struct search *search, json_object *task, const char *folder, struct error *error)
{
    const struct hunt *hunt = search->hunt;
    json_object *rules = json_object_new_array(), *match = NULL;
    struct reports reports = {0};
    struct error cause;
    bool is_affected = !hunt->tried->length && !json_member(hunt->request, "withdraw");
    bool read = (!hunt->tried->length || try_rules(search, folder, rules, &cause)) &&
                check_removed(hunt, folder, &is_affected, &cause);

    if (read && (json_count(rules) || is_affected))
        read = (match = json_member(task, "id")
                            ? revise_task(&search->revision, json_int(task, "id"), &reports, &cause)
                            : revise_folder(&search->revision, folder, &reports, &cause));
    count(hunt, read ? "searched" : "unreadable", 1);
    if (!read)
        hunt_warn(hunt, basename(folder), cause.message);

    bool matched = match && (json_count(rules) || json_flag(match, "changed"));

    if (matched) {
        count(hunt, "matched", 1);
        count(hunt, "changed", json_flag(match, "changed"));
        json_set(match, "task", json_object_get(json_member(task, "id")));
        json_set_bytes(match, "folder", json_member(task, "id") ? NULL : folder);
        json_share_each(match, task, "name", "sha256", "net");
        json_set(match, "rules", json_object_get(rules));
    }

    bool is_due = matched || clock_steady() - search->last_step >= STEP_INTERVAL;
    bool ok = !is_due || hunt->step(hunt, matched ? match : NULL, error);

    search->last_step = is_due ? clock_steady() : search->last_step;

    json_object_put(match);
    json_object_put(rules);
    reports_free(&reports);
    return ok;
}

static bool search_task(json_object *task, void *context, struct error *error)
{
    struct search *search = context;
    const struct hunt *hunt = search->hunt;
    struct error cause = {0};
    char *folder =
        json_flag(task, "expired") ? NULL : queue_fetch_run(hunt->queue, json_int(task, "id"), NULL, &cause);

    if (!folder && !json_flag(task, "expired") && cause.code != ERROR_REFUSED) {
        *error = cause;
        return false;
    }
    json_set_int(hunt->progress, "before", json_int(task, "id"));
    count(hunt, json_flag(task, "expired") ? "expired" : "unreadable", !folder);
    if (!folder && !json_flag(task, "expired"))
        hunt_warn(hunt, json_compact(json_member(task, "id")), cause.message);

    bool ok = !folder || search_run(search, task, folder, error);

    free(folder);
    return ok;
}

static bool search_loose_runs(struct search *search, struct error *error)
{
    char *pattern = xasprintf("%s/runs/*/" RUN_RECORD, search->hunt->rules->home);
    glob_t paths = {0};
    bool ok = true;

    glob(pattern, 0, NULL, &paths);
    for (size_t i = paths.gl_pathc; ok && i-- > 0;) {
        struct error ignored;
        json_object *record = json_read(AT_FDCWD, paths.gl_pathv[i], &ignored),
                    *run = json_object_new_object();

        json_share_each(run, json_member(record, "sample"), "name", "sha256");
        json_share(run, "net", json_member(record, "options"));
        *strrchr(paths.gl_pathv[i], '/') = '\0';
        if (!record || json_int(record, "date") >= search->selection.since) {
            count(search->hunt, "total", 1);
            ok = search_run(search, run, paths.gl_pathv[i], error);
        }
        json_object_put(run);
        json_object_put(record);
    }
    globfree(&paths);
    free(pattern);
    return ok;
}

/* A task that is being judged may have the earlier rules. Once it has ended, it is searched like the rest. */
static bool await_analyses(const struct hunt *hunt, struct error *error)
{
    json_object *running = queue_list(hunt->queue, &(struct selection){.status = "running"}, error);
    int64_t deadline = clock_steady() + LIMIT_ANALYSIS_SECONDS * SECOND;
    bool ok = running != NULL;

    for (size_t i = 0; ok && i < json_count(running); i++) {
        json_object *task = json_object_get(json_at(running, i));

        while (ok && json_text_is(task, "stage", STAGE_ANALYSING) && clock_steady() < deadline) {
            json_object_put(task);
            usleep(POLL_MICROSECONDS);
            task = queue_task(hunt->queue, json_int(json_at(running, i), "id"), error);
            ok = hunt->step(hunt, NULL, error);
        }
        json_object_put(task);
    }
    json_object_put(running);
    return ok;
}

static bool count_tasks(const struct search *search, struct error *error)
{
    int64_t total = json_int(search->hunt->progress, "before")
                        ? 0
                        : queue_count(search->hunt->queue, &search->selection, error);

    count(search->hunt, "total", total);
    return total >= 0;
}

bool hunt_run(const struct hunt *hunt, struct error *error)
{
    const char *tag = json_member(hunt->request, "tag") ? json_text(hunt->request, "tag") : NULL;
    struct search search = {.hunt = hunt,
                            .selection = {.before = json_int(hunt->progress, "before"),
                                          .limit = PAGE_ROWS,
                                          .status = "reported",
                                          .tag = tag}};

    search.revision = (struct revision){hunt->rules->home,
                                        hunt->queue,
                                        &search.plans.whole,
                                        &(struct progress){0},
                                        json_flag(hunt->request, "apply"),
                                        hunt->by,
                                        0};
    values_parse_date(json_text(hunt->request, "since"), &search.selection.since);

    bool ok = hunt_plans_make(hunt, &search.plans, error) && hunt->step(hunt, NULL, error);

    search.revision.hunt = hunt->id;
    ok = ok && (!search.revision.keep || await_analyses(hunt, error)) && count_tasks(&search, error) &&
         queue_each(hunt->queue, search.selection, search_task, &search, error) &&
         (tag || !hunt->loose_runs_too || search_loose_runs(&search, error)) && hunt->step(hunt, NULL, error);
    reports_free(&search.searcher);
    hunt_plans_free(&search.plans);
    return ok;
}
