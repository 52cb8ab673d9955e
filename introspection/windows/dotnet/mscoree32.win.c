/* mscoree.dll for 32 bits. See mscoree.win.c. */
#include "introspection/windows/support/support.h"

__declspec(dllexport) void _CorExeMain(void); /* NOLINT: the name is Windows' */

void _CorExeMain(void) /* NOLINT */
{
    static wchar_t path[MAX_PATH * 4];
    static STARTUPINFOW startup = {.cb = sizeof startup};
    static PROCESS_INFORMATION started;
    DWORD status = 1;

    GetModuleFileNameW(NULL, path, COUNT_OF(path));
    SetEnvironmentVariableW(L"" DOTNET_PROGRAM, path);
    if (CreateProcessW(L"" DOTNET_HOST, GetCommandLineW(), NULL, NULL, true, 0, NULL, NULL, &startup,
                       &started) &&
        WaitForSingleObject(started.hProcess, INFINITE) == WAIT_OBJECT_0)
        GetExitCodeProcess(started.hProcess, &status);
    ExitProcess(status);
}
