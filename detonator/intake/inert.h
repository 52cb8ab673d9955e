/* Which files are known to do nothing when someone opens them. */
#pragma once

#include "detonator/intake/launch.h"

bool inert_is_known(const struct candidate *candidate);
/* Whether it is one of the files in which macOS keeps what an archive has no place for. */
bool inert_is_mac_metadata(struct cursor file);
/* Whether a text has markup that a browser or a server would carry out. */
bool inert_has_active_markup(struct cursor text);
/* Whether a program lies among the bytes. The second also looks for an archive or a script. */
bool inert_hides_program(struct cursor bytes);
bool inert_hides_anything(struct cursor bytes);
