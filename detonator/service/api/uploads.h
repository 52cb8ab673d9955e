/* Gives an order the files of a request. */
#pragma once

#include "detonator/service/http/exchange.h"

size_t uploads_count(const struct exchange *exchange, const char *field);
/* `name` takes the place of the file's own, unless it is NULL. */
bool uploads_add(json_object *order, const char *role, json_object *file, const char *name,
                 struct error *error);
/* All but the samples. A responses file replaces the order's own, and is left out unless it is simulated. */
bool uploads_add_others(const struct exchange *exchange, json_object *order, struct error *error);
/* Refuses a responses file that has a mistake, or that none of the orders can use. */
bool uploads_check_responses(const struct exchange *exchange, json_object *orders, struct error *error);
