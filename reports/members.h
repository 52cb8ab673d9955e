/* The members of an archive, as the report lists them. */
#pragma once

#include "reports/model/behaviour.h"

/* `verdict` is this run's. Those of the others that ran are in the evidence's `siblings`. */
json_object *members_describe(const struct evidence *evidence, json_object *verdict);
