/* What lies behind the tap in each network mode. */
#pragma once

#include "capture/modes.h"
#include "common/error.h"

/* Sets the namespace up, exchanging the messages of recorder/role.h, and leaves the tap up. */
bool wiring_connect(enum net_mode mode, const uint8_t *mac, struct error *error);
