/* The monitor's hooks in the guest's kernel, for every process but the agent. They form one BPF object. */
#include "introspection/agent/hooks/files.h"
#include "introspection/agent/hooks/guard.h"
#include "introspection/agent/hooks/memory.h"
#include "introspection/agent/hooks/mounts.h"
#include "introspection/agent/hooks/names.h"
#include "introspection/agent/hooks/node.h"
#include "introspection/agent/hooks/processes.h"
#include "introspection/agent/hooks/sockets.h"
#include "introspection/agent/hooks/system.h"
#include "introspection/agent/hooks/time.h"
#include "introspection/agent/hooks/timers.h"
#include "introspection/agent/hooks/wine.h"
#include "introspection/agent/hooks/wine_trace.h"

/* The kernel offers tracing only to programs that declare a licence compatible with its own. */
char licence[] SEC("license") = "Dual MIT/GPL";
