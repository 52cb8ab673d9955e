/* Passes each caller's requests on to the service, and its replies back. Each connection has a thread. */
#pragma once

#include <microhttpd.h>

#include "common/buffer.h"
#include "detonator/service/front/gate.h"

struct front {
    int control; /* where it sends each request's channel */
    struct gate gate;
    struct buffer certificate, key; /* empty without TLS */
};

/* Returns NULL if it cannot start. */
struct MHD_Daemon *front_start(struct front *front, int listener);
