/* The report's `static.pe`. */
#pragma once

#include "common/buffer.h"
#include "common/stored/json.h"

/* NULL for a file that has no PE header. */
json_object *program_for_windows_describe(struct cursor file);
/* Only its `imphash`, `signer` and `version`. The caller frees the object. */
json_object *program_for_windows_read_claims(struct cursor file);
