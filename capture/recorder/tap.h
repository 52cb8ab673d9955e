/* The host's end of the guest's cable. */
#pragma once

#include "common/error.h"

#define TAP_NAME "tap0"

/*
 * Makes the tap in the caller's network namespace, down and with no address, and turns IPv6 off for it and
 * for every later link. It disappears with its last descriptor. Returns -1 with the reason.
 */
int tap_create(struct error *error);
