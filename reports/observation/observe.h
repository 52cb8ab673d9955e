/* Turns a run into the facts that Sigma rules read. It reads the events, so no limit of the report hides one.
 */
#pragma once

#include "reports/model/behaviour.h"
#include "reports/sigma/matching.h"

/* The dropped files must have their types. */
void observe(const struct evidence *evidence, const struct behaviour *behaviour, json_object *commands,
             struct matching *matching);
