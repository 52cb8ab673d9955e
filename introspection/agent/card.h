/* The guest's network card. */
#pragma once

#include "common/error.h"

bool card_configure(struct error *error);
