/* The places that the sample changed from which the system later starts something. */
#pragma once

#include "reports/model/behaviour.h"

/* The report's `persistence`. */
json_object *persistence_list(const struct evidence *evidence, const struct behaviour *behaviour);
