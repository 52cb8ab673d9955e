/* nftables rules in the caller's network namespace. */
#pragma once

#include "common/error.h"

/* The text is one transaction, so either all of it is in force or none. */
bool firewall_install(const char *rules, struct error *error);
