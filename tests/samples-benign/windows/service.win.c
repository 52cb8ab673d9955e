/* A service that makes a mutex and stops. It changes nothing, so it needs no marker. */
#include <windows.h>

static void WINAPI ignore_control(DWORD control)
{
    (void)control;
}

static void WINAPI run_service(DWORD count, char **arguments)
{
    SERVICE_STATUS status = {.dwServiceType = SERVICE_WIN32_OWN_PROCESS, .dwCurrentState = SERVICE_STOPPED};

    (void)count;
    CreateMutexA(NULL, FALSE, "serving");
    SetServiceStatus(RegisterServiceCtrlHandlerA(*arguments, ignore_control), &status);
}

int main(void)
{
    return !StartServiceCtrlDispatcherA((SERVICE_TABLE_ENTRYA[]){{"Own", run_service}, {0}});
}
