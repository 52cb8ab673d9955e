/* What a Windows program left to be started later. */
#pragma once

#include "reports/model/behaviour.h"

/* The report's `windows.services` and `windows.tasks`. */
json_object *autostart_services(const struct behaviour *behaviour);
json_object *autostart_tasks(const struct evidence *evidence, const struct behaviour *behaviour);

/* Adds those two, and the registry's values that start programs, to the report's `persistence`. */
void autostart_add_persistence(json_object *list, const struct behaviour *behaviour);
