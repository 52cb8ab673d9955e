#include "introspection/windows/dotnet/dotnet.h"

#define HOOK POWERSHELL_FOLDER L"\\StartupHook.dll"
#define CANNOT_RUN_STATUS 127

typedef int initialise(const char *program, const char *name, int count, const char **keys,
                       const char **values, void **host, unsigned *domain);
typedef int execute(void *host, unsigned domain, int count, char **arguments, const char *assembly,
                    unsigned *status);
typedef int shut_down(void *host, unsigned domain, int *status);

static char *list_libraries(void)
{
    struct bytes list = {0};
    WIN32_FIND_DATAW file;
    HANDLE search = FindFirstFileW(POWERSHELL_FOLDER L"\\*.dll", &file);

    for (bool more = search != INVALID_HANDLE_VALUE; more; more = FindNextFileW(search, &file)) {
        const char *path = to_utf8(format(POWERSHELL_FOLDER L"\\%s;", file.cFileName));

        bytes_add(&list, path, strlen(path));
    }
    return list.data;
}

void runtime_run(const wchar_t *assembly, const wchar_t *folder, struct words arguments)
{
    const char *settings[][2] = {{"TRUSTED_PLATFORM_ASSEMBLIES", list_libraries()},
                                 {"NATIVE_DLL_SEARCH_DIRECTORIES", to_utf8(POWERSHELL_FOLDER)},
                                 {"APP_PATHS", to_utf8(folder)},
                                 {"APP_CONTEXT_BASE_DIRECTORY", to_utf8(folder)},
                                 {"STARTUP_HOOKS", to_utf8(HOOK)},
                                 {"System.Globalization.UseNls", "true"},
                                 {"System.GC.Concurrent", "false"},
                                 {"System.Runtime.TieredPGO", "false"},
                                 {"System.Diagnostics.Tracing.EventSource.IsSupported", "false"}};
    const char *keys[COUNT_OF(settings)], *values[COUNT_OF(settings)];
    void *host;
    unsigned domain, status = 0;

    for (size_t i = 0; i < COUNT_OF(settings); i++) {
        keys[i] = settings[i][0];
        values[i] = settings[i][1];
    }
    for (int i = 0; i < arguments.count; i++)
        arguments.items[i] = (wchar_t *)to_utf8(arguments.items[i]);
    SetEnvironmentVariableW(L"DOTNET_EnableDiagnostics", L"0");
    SetEnvironmentVariableW(L"DOTNET_GCRegionRange",
                            L"100000000"); /* Wine keeps a byte for each reserved page */
    SetEnvironmentVariableW(L"DOTNET_EnableWriteXorExecute", L"0");
    SetEnvironmentVariableW(L"DOTNET_TC_BackgroundWorkerTimeoutMs", L"0");
    /* The other processors are only shown, so work in the background and spinning would be wasted. */
    SetEnvironmentVariableW(L"DOTNET_MultiCoreJitMinNumCpus", L"ff");
    SetEnvironmentVariableW(L"DOTNET_SpinLimitProcCap", L"1");
    SetEnvironmentVariableW(L"DOTNET_ThreadPool_UnfairSemaphoreSpinLimit", L"0");

    HMODULE runtime = LoadLibraryW(POWERSHELL_FOLDER L"\\coreclr.dll");

    if (!runtime) {
        GAP(L"it needs PowerShell or .NET, and the image was built without them");
        ExitProcess(CANNOT_RUN_STATUS);
    }

    int result = ((initialise *)(void *)GetProcAddress(runtime, "coreclr_initialize"))(
        to_utf8(own_path()), to_utf8(name_of(own_path())), COUNT_OF(keys), keys, values, &host, &domain);

    if (result >= 0)
        result = ((execute *)(void *)GetProcAddress(runtime, "coreclr_execute_assembly"))(
            host, domain, arguments.count, (char **)arguments.items, to_utf8(assembly), &status);
    if (result < 0) {
        GAP(L"the guest's .NET runtime could not run it (error 0x%x)", result);
        ExitProcess(CANNOT_RUN_STATUS);
    }
    ((shut_down *)(void *)GetProcAddress(runtime, "coreclr_shutdown_2"))(host, domain, &result);
    ExitProcess(status ?: (UINT)result);
}
