/* Decides whether a request may use its route. */
#pragma once

#include "detonator/service/http/exchange.h"

/* Sets the exchange's `token`. */
bool access_check(struct exchange *exchange, struct error *error);
bool access_check_administrator(struct exchange *exchange, struct error *error);

/* Where browsers find the service, as a new string with no slash at its end. */
char *access_public_url(const struct service *service);
/* Adds to a reply that is made already. Returns true. */
bool access_set_cookie(struct exchange *exchange, const char *name, const char *value, int seconds);

handler access_sign_in, access_sign_out, access_describe;
