/* Builds the model's `network` from socket events, the capture and the simulated internet's journal. */
#pragma once

#include "reports/network/contacts.h"

/* Transferred files join the model's contents. */
void network_decode(struct model *model, struct contacts *contacts);
