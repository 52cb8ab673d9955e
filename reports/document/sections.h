/* The parts of a report that have files of their own. */
#pragma once

#include "reports/document/columns.h"

json_object *section_sample(const struct model *model);
json_object *section_run(const struct model *model, const char *rules);
json_object *section_network(const struct traffic *it);
json_object *section_windows(const struct windows *it);
