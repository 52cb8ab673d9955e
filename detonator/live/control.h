/*
 * The way to a live guest's supervisor. A client connects, sends one request in JSON, and gets one reply. Its
 * `op` is a row of the table in requests.c. After that of a session, both sides send CONTROL_SESSION.
 */
#pragma once

#include "common/jail/message.h"
#include "detonator/live/place.h"
#include "introspection/wire.h"

enum {
    CONTROL_REQUEST = MESSAGE_OF_ROLE,
    CONTROL_REPLY,   /* if the request failed, it has `error`, and perhaps `refused` */
    CONTROL_SESSION, /* the payload of a WIRE_SESSION, whose id does not count */
};

int control_listen(const struct place *place, struct error *error);
/* Returns -1 with the reason, which says why the guest has stopped if it has. */
int control_connect(const struct place *place, struct error *error);

/* {op} */
json_object *control_request(const char *op);
/* Takes over the request. Returns NULL with the reason. `milliseconds` is as for poll. */
json_object *control_exchange(int socket, json_object *request, int milliseconds, struct error *error);
/* Both of those, with no time limit. */
json_object *control_ask(const struct place *place, json_object *request, struct error *error);
/* The same, for a reply that says nothing. */
bool control_tell(const struct place *place, json_object *request, struct error *error);

/* A row of `guest list`. Returns NULL with the reason. */
json_object *control_describe(const struct place *place, struct error *error);
json_object *control_describe_all(const char *home);
