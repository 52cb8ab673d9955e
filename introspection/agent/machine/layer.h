/* The profile's files: a host name, a time zone, a locale and old logs. They become the image's top layer. */
#pragma once

#include "introspection/wire.h"

/* Both are folders. The first has the image, and the second is empty. What a recipe chose is left alone. */
void layer_fill(int image, int layer, const struct wire_machine *machine);
