#include "common/parsing/pattern.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include "common/memory.h"

struct pattern {
    pcre2_code *code;
    pcre2_match_data *match;
};

struct pattern *pattern_make(const char *expression)
{
    struct pattern *pattern = xcalloc(1, sizeof *pattern);
    PCRE2_SIZE offset;
    int cause;

    pattern->code = pcre2_compile((PCRE2_SPTR)expression, PCRE2_ZERO_TERMINATED, 0, &cause, &offset, NULL);
    pattern->match = pattern->code ? pcre2_match_data_create_from_pattern(pattern->code, NULL) : NULL;
    if (!pattern->match)
        abort();
    return pattern;
}

bool pattern_finds(struct pattern *pattern, struct cursor text, struct cursor *group)
{
    int count = text.left ? pcre2_match(pattern->code, text.data, text.left, 0, 0, pattern->match, NULL) : 0;
    const PCRE2_SIZE *bounds = pcre2_get_ovector_pointer(pattern->match);

    if (group)
        *group = cursor_first(text, 0);
    for (ptrdiff_t i = count - 1; group && i > 0; i--)
        if (bounds[2 * i] != PCRE2_UNSET)
            *group = cursor_from(cursor_first(text, bounds[2 * i + 1]), bounds[2 * i]);
    return count > 0;
}

void pattern_free(struct pattern *pattern)
{
    pcre2_match_data_free(pattern->match);
    pcre2_code_free(pattern->code);
    free(pattern);
}

bool pattern_is_in(const char *expression, struct cursor text, struct cursor *group)
{
    struct pattern *pattern = pattern_make(expression);
    bool found = pattern_finds(pattern, text, group);

    pattern_free(pattern);
    return found;
}
