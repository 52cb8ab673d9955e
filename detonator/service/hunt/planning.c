#include "detonator/service/hunt/planning.h"

#include <string.h>

#include "common/limits.h"
#include "detonator/service/hunt/applied.h"

#define MOST_WARNINGS 20

void hunt_warn(const struct hunt *hunt, const char *subject, const char *cause)
{
    json_object *warnings = json_member(hunt->progress, "warnings");
    char *sentence = xasprintf("%s: %s", subject, cause);
    json_object *text = json_bytes(sentence, strlen(sentence));

    if (json_count(warnings) < MOST_WARNINGS)
        json_include_text(warnings, json_as_text(text));
    json_object_put(text);
    free(sentence);
}

/* A hunt that goes on after a restart finds its work done, and keeps what it noted. */
static void note_rule(const struct hunt *hunt, const char *key, json_object *row)
{
    json_object *list = json_member(hunt->progress, key);

    if (!list)
        list = json_set_array(hunt->progress, key);
    if (json_count(list) >= LIMIT_INDEX_TERMS || json_find(list, "rule", json_text(row, "rule")))
        return;

    json_object *entry = json_append_object(list);

    json_share_each(entry, row, "kind", "rule", "name", "title");
}

static bool check_withdrawn(const struct hunt *hunt, struct error *error)
{
    json_object *names = json_member(hunt->request, "withdraw"),
                *removed = json_member(hunt->progress, "removed");

    FOR_EACH_ROW (name, names) {
        bool found = false;

        FOR_EACH_ROW (row, removed)
            found |= applied_is_called(row, json_as_text(name));
        if (!found)
            return error_refuse(error,
                                "no applied rule is called \"%.200s\"; `detonator rules applied` lists them",
                                json_as_text(name));
    }
    return true;
}

/* A rule whose whole file was replaced is gone already. */
static json_object *choose_leaving(const struct hunt *hunt, json_object *applied, json_object *added)
{
    json_object *leaving = json_object_new_array(), *names = json_member(hunt->request, "withdraw");

    FOR_EACH_ROW (row, applied) {
        bool is_gone = json_find(added, "kept", json_text(row, "file")), leaves = is_gone;

        FOR_EACH_ROW (item, added)
            leaves |= applied_is_same(row, item);
        FOR_EACH_ROW (name, names)
            leaves |= applied_is_called(row, json_as_text(name));
        if (leaves)
            note_rule(hunt, "removed", row);
        if (leaves && !is_gone)
            json_append(leaving, json_object_get(row));
    }
    return leaving;
}

static bool plan_whole(const struct hunt *hunt, json_object *tried, struct hunt_plans *plans,
                       struct error *error)
{
    struct storage *storage = queue_storage(hunt->queue);
    struct withdrawal withdrawal = {storage, applied_read(storage, error), NULL, plans->scratch,
                                    json_flag(hunt->request, "apply")};
    json_object *added = json_object_new_array();
    bool ok = withdrawal.applied && rule_plan_make(hunt->rules, &plans->whole, error) &&
              rule_files_add(&plans->whole, hunt->tried, tried, storage, withdrawal.keeping, error);

    FOR_EACH_ROW (row, tried) {
        note_rule(hunt, "tried", row);
        if (json_member(row, "kept"))
            note_rule(hunt, "added", json_append(added, json_object_get(row)));
    }
    withdrawal.leaving = choose_leaving(hunt, withdrawal.applied, added);
    ok = ok && check_withdrawn(hunt, error) && applied_withdraw(&withdrawal, &plans->whole, error);
    json_object_put(withdrawal.leaving);
    json_object_put(withdrawal.applied);
    json_object_put(added);
    return ok;
}

bool hunt_plans_make(const struct hunt *hunt, struct hunt_plans *plans, struct error *error)
{
    json_object *catalogue = hunt->tried->length ? rule_files_check(hunt->tried, error) : NULL;
    json_object *sigma = json_member(catalogue, "sigma"), *tried = rule_files_rows(catalogue);
    char *cache = xasprintf("%s/cache", hunt->rules->home);

    plans->scratch = storage_scratch_name(hunt->rules->home, "rest");

    bool ok = (catalogue || !hunt->tried->length) && plan_whole(hunt, tried, plans, error);

    json_set_int(hunt->progress, "rules", (int64_t)json_count(tried));
    FOR_EACH_ROW (row, sigma)
        if (json_member(row, "reason"))
            hunt_warn(hunt, json_text(row, "title"), json_text(row, "reason"));
    buffer_add(&plans->alone, hunt->tried->data, hunt->tried->length);
    rule_plan_add(&plans->alone, PLAN_CACHE, cache);
    buffer_add(&plans->search, plans->alone.data, plans->alone.length);
    rule_plan_add(&plans->search, PLAN_SEARCH, "");
    json_object_put(tried);
    json_object_put(catalogue);
    free(cache);
    return ok;
}

void hunt_plans_free(struct hunt_plans *plans)
{
    struct error ignored;

    if (plans->scratch)
        remove_tree(plans->scratch, &ignored);
    free(plans->scratch);
    buffer_free(&plans->whole);
    buffer_free(&plans->alone);
    buffer_free(&plans->search);
}
