/* The report's list of connections, in which a scan is a summary and a few examples. */
#pragma once

#include "reports/network/contacts.h"

/* Adds "connections" and "scans" to `section`. Returns how many connections neither list accounts for. */
size_t connections_describe(const struct contacts *contacts, const struct processes *processes,
                            bool simulated, json_object *section);
