/* Places the hooks' uprobes on the image's interpreters. One that the image lacks is passed over. */
#pragma once

#include "introspection/agent/monitor.h"

/* Call it in the image's root, before init starts. */
void probes_attach(struct monitor *monitor);
