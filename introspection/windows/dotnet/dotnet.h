/* Starts the .NET runtime that comes with PowerShell, inside the calling process. */
#pragma once

#include "introspection/windows/support/support.h"

/* Runs the assembly's entry point, and ends the process as that does. `folder` has its own libraries. */
_Noreturn void runtime_run(const wchar_t *assembly, const wchar_t *folder, struct words arguments);
