#include "reports/model/hindrances.h"

#include <stdio.h>
#include <string.h>

#include "common/limits.h"

struct hindrances hindrances_make(void)
{
    return (struct hindrances){json_object_new_object(), json_object_new_object(), json_object_new_object(),
                               json_object_new_object(), json_object_new_array(),  json_object_new_array()};
}

void hindrances_free(struct hindrances *hindrances)
{
    json_object_put(hindrances->complaints);
    json_object_put(hindrances->unheard);
    json_object_put(hindrances->questions);
    json_object_put(hindrances->cut);
    json_object_put(hindrances->sleepers);
    json_object_put(hindrances->shortages);
}

/* Forks that are not listed complain under their parent's id, so the limit is met here too. */
static void take_complaint(struct hindrances *hindrances, const char *id, json_object *event)
{
    json_object *pieces = json_member(hindrances->complaints, id);

    if (!pieces)
        pieces = json_set(hindrances->complaints, id, json_object_new_array());
    if (*json_text(event, "data") && json_count(pieces) < LIMIT_COMPLAINTS)
        json_append_text(pieces, json_text(event, "data"));
    else
        json_set_flag(hindrances->unheard, id, true);
}

static void take_sleeper(struct hindrances *hindrances, int64_t id, json_object *event)
{
    json_object *row = json_append(hindrances->sleepers, json_object_new_object());

    json_set_int(row, "process", id);
    for (const char *const *key = (const char *[]){"left", "length", "earlier", NULL}; *key; key++)
        json_set_int(row, *key, json_int(event, *key));
}

void hindrances_take(struct hindrances *hindrances, const struct processes *processes, json_object *event)
{
    const char *kind = json_text(event, "event");
    bool is_cut_exec = strcmp(kind, "exec") == 0 && json_flag(event, "cut");

    if (strcmp(kind, "shortage") == 0)
        json_include_text(hindrances->shortages, json_text_is(event, "of", "disk") ? "disk" : "memory");
    if (!is_cut_exec && strcmp(kind, "complaint") != 0 && strcmp(kind, "question") != 0 &&
        strcmp(kind, "asleep") != 0)
        return;

    int64_t id = processes_id(processes, event);
    char key[24];

    snprintf(key, sizeof key, "%ld", id);
    if (!id)
        return;
    if (is_cut_exec)
        json_set_flag(hindrances->cut, key, true);
    else if (strcmp(kind, "complaint") == 0)
        take_complaint(hindrances, key, event);
    else if (strcmp(kind, "question") == 0)
        json_set_flag(hindrances->questions, key, true);
    else if (json_count(hindrances->sleepers) < LIMIT_JOB_THREADS)
        take_sleeper(hindrances, id, event);
}
