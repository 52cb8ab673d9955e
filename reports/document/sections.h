/* The parts of a report that have files of their own. */
#pragma once

#include "reports/document/columns.h"

json_object *section_sample(const struct model *model);
json_object *section_run(const struct model *model, const char *rules);
json_object *section_network(const struct traffic *it);
json_object *section_windows(const struct windows *it);
json_object *section_documents(const struct model *model);
json_object *section_dependencies(const struct package *it);
/* Gives each row of a finished report the phase of its process. */
void section_add_phases(json_object *report, const struct model *model);
/* These are NULL where they do not apply. */
json_object *section_package(const struct package *it);
json_object *section_mail(const struct model *model);
json_object *section_browser(const struct desktop *it);
json_object *section_office(const struct desktop *it);
