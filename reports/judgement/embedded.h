/* The indicators that stand in a configuration, in evaluated code or in memory, whether or not they were
 * used. */
#pragma once

#include "reports/judgement/listing.h"

void embedded_list(struct listing *listing);
