/* Regular expressions of our own, by PCRE2, for hostile bytes of a bounded length. */
#pragma once

#include "common/buffer.h"

struct pattern;

struct pattern *pattern_make(const char *expression);
/* `group` may be NULL. It is set to the first group that took part in the match, or to nothing. */
bool pattern_finds(struct pattern *pattern, struct cursor text, struct cursor *group);
void pattern_free(struct pattern *pattern);

/* For an expression that is used once. */
bool pattern_is_in(const char *expression, struct cursor text, struct cursor *group);
