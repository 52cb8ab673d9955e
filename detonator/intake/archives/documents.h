/* Documents among the containers: what they embed are their members. */
#pragma once

#include "detonator/intake/archives/container.h"
#include "detonator/intake/archives/unpacking.h"

/* Whether the members of a zip make it an office document. */
bool documents_is_package(const struct container *container);
/*
 * Reads the container's file, and adds its embedded files. A package's parts make way for those. Returns the
 * facts.
 */
json_object *documents_read(struct unpacking *unpacking, struct container *container,
                            enum document_format format);
/* Sends the facts of the member with that number, which it frees, and the links that a reader would follow.
 */
void documents_send(struct unpacking *unpacking, json_object *facts, uint32_t number);
