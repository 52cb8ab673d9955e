/* The report's behaviour_digest. */
#pragma once

#include "common/stored/digest.h"
#include "reports/model/behaviour.h"

/* Of the set of programs run, kinds of action, changes tried and places contacted; not of order, pids, times
 * or results. */
struct digest behaviour_digest(const struct behaviour *behaviour);
