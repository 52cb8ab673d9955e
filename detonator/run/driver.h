/* Sends the package driver into the guest. It goes with each job, so a new one needs no new snapshot. */
#pragma once

#include "detonator/run/delivery.h"
#include "detonator/run/execution.h"

/* Adds its files and the sample's dependencies, and the variables that tell it the options. */
void driver_deliver(struct delivery *delivery, const struct execution *execution, struct strings *variables);
