/* The HTTP server's socket. It is made before the other processes start, so that a mistake stops the service
 * at once.
 */
#pragma once

#include "detonator/service/service.h"

/* Sets the service's `listener` and `url`. */
bool server_listen(struct service *service, struct error *error);
