/* The host's end of the guest's cable. */
#pragma once

#include "common/error.h"

#define TAP_NAME "tap0"

/*
 * Makes the tap in the caller's network namespace, up but with no address, so the host neither answers nor
 * speaks. It disappears with its last descriptor. Returns -1 with the reason.
 */
int tap_create(struct error *error);
