/* The report's "network", from the sample's socket events, the capture and the simulated internet's journal.
 */
#pragma once

#include "reports/evidence.h"
#include "reports/model/contents.h"
#include "reports/network/contacts.h"

/* Transferred files join `contents`. A sentence is added to `truncated` for each thing that was left out. */
json_object *network_describe(const struct evidence *evidence, const struct processes *processes,
                              struct contacts *contacts, struct contents *contents, json_object *truncated);
