/* Believable credentials that every snapshot has. Each holds a marker, which proves theft if it leaves. */
#pragma once

#include "common/stored/digest.h"
#include "common/stored/json.h"

/* Changes when the bait does. */
struct digest bait_version(void);
/* Adds the frames that plant it in that image, and gives a snapshot's manifest its `bait` and `variables`. */
void bait_plant(struct buffer *frames, json_object *image, json_object *manifest);
