#include "reports/model/finding.h"

#include <strings.h>

static const struct {
    const char *name;
    int score;
} levels[] = {{"informational", 0}, {"low", 2}, {"medium", 5}, {"high", 8}, {"critical", 10}};

enum level level_read(const char *text)
{
    for (enum level level = 0; level < COUNT_OF(levels); level++)
        if (strcasecmp(text, levels[level].name) == 0)
            return level;
    return LEVEL_MEDIUM;
}

bool level_is_known(const char *text)
{
    return strcasecmp(text, level_name(level_read(text))) == 0;
}

const char *level_name(enum level level)
{
    return levels[level].name;
}

int level_score(enum level level)
{
    return levels[level].score;
}

int finding_points(const struct finding *finding)
{
    return finding->incidental ? 0
                               : MIN(level_score(finding->level) * finding->weight / FULL_WEIGHT, SCORE_MOST);
}

static int compare_points(const void *left, const void *right)
{
    const struct finding *one = *(struct finding *const *)left, *other = *(struct finding *const *)right;

    return finding_points(other) - finding_points(one)
               ?: (other->incidental ? 0 : (int)other->level) - (one->incidental ? 0 : (int)one->level);
}

void findings_sort(GPtrArray *findings)
{
    if (findings)
        g_ptr_array_sort(findings, compare_points);
}
