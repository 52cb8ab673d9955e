#include "reports/judgement/levels.h"

#include <strings.h>

static const struct level {
    const char *name;
    int score;
} levels[] = {{"critical", 10}, {"high", 8}, {"medium", 5}, {"low", 2}, {"informational", 0}};

static const struct level *find_level(const char *text)
{
    for (size_t i = 0; i < COUNT_OF(levels); i++)
        if (strcasecmp(text, levels[i].name) == 0)
            return &levels[i];
    return find_level("medium");
}

bool level_is_known(const char *text)
{
    return strcasecmp(text, find_level(text)->name) == 0;
}

const char *level_name(const char *text)
{
    return find_level(text)->name;
}

int level_score(const char *text)
{
    return find_level(text)->score;
}

const char *level_of_match(json_object *match)
{
    return json_flag(match, "incidental") ? "informational" : json_text(match, "level");
}

void levels_sort(json_object *rows)
{
    size_t count = json_count(rows);

    for (const struct level *level = levels; level < levels + COUNT_OF(levels); level++)
        for (size_t i = 0; i < count; i++)
            if (find_level(level_of_match(json_at(rows, i))) == level)
                json_append(rows, json_object_get(json_at(rows, i)));
    if (count)
        json_object_array_del_idx(rows, 0, count);
}
