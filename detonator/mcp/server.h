/* The Model Context Protocol, over standard input and output: JSON-RPC 2.0, with one message on each line. */
#pragma once

#include "detonator/settings/options.h"

/* Returns at the end of the input. `rules` are flags for each analysis. */
bool mcp_serve(const char *home, const struct options *options, const struct strings *rules,
               struct error *error);
