/* Decides whether a request may use its route. */
#pragma once

#include "detonator/service/http/exchange.h"

/* Sets the exchange's `token`. */
bool access_check(struct exchange *exchange, struct error *error);

handler access_sign_in, access_sign_out, access_describe;
