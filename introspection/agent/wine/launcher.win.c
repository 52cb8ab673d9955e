/*
 * A Windows program with no C library. Wine would quote anew a command that came as Linux arguments, so this
 * takes one from a variable, starts it as it stands, and ends as it does. With none, it holds the desktop
 * open.
 */
#include <stddef.h>
#include <stdint.h>

#include "common/windows.h"

#define FOR_EVER 0xffffffff
#define COMMAND_CHARACTERS 32768
#define STANDARD_ERROR ((uint32_t)-12)
#define SHOW_NORMAL 1
#define KEEP_PROCESS_AND_ASK_NOTHING 0x540 /* SEE_MASK_NOCLOSEPROCESS, NOASYNC and FLAG_NO_UI */
#define CANNOT_RUN_STATUS 127

struct startup {
    uint32_t size, unused[25];
};

struct started {
    void *process, *thread;
    uint32_t ids[2];
};

struct shell_request {
    uint32_t size, mask;
    const void *window, *verb, *file, *parameters, *folder;
    int show;
    void *unused[6], *process;
};

int CreateProcessW(const wchar_t *program, wchar_t *command, void *process_rights, void *thread_rights,
                   int inherit, uint32_t flags, void *variables, const wchar_t *folder,
                   struct startup *startup, struct started *started);
_Noreturn void ExitProcess(uint32_t status);
uint32_t ExpandEnvironmentStringsW(const wchar_t *text, wchar_t *expanded, uint32_t room);
uint32_t GetEnvironmentVariableW(const wchar_t *name, wchar_t *value, uint32_t room);
int GetExitCodeProcess(void *process, uint32_t *status);
uint32_t GetLastError(void);
void *GetProcAddress(void *library, const char *name);
void *GetStdHandle(uint32_t which);
void *LoadLibraryW(const wchar_t *name);
int SetEnvironmentVariableW(const wchar_t *name, const wchar_t *value);
void Sleep(uint32_t milliseconds);
uint32_t WaitForSingleObject(void *object, uint32_t milliseconds);
int WriteFile(void *file, const void *bytes, uint32_t length, uint32_t *written, void *overlapped);
int lstrlenW(const wchar_t *text);
_Noreturn void launch(void);

static _Noreturn void hold_desktop(void)
{
    ((void *(*)(void))GetProcAddress(LoadLibraryW(L"user32.dll"), "GetDesktopWindow"))();
    for (;;)
        Sleep(FOR_EVER);
}

/* A command that is one quoted path may name a shortcut or a script. */
static int open_as_document(wchar_t *command, void **process)
{
    static struct shell_request request = {
        .size = sizeof request, .mask = KEEP_PROCESS_AND_ASK_NOTHING, .show = SHOW_NORMAL};
    int length = lstrlenW(command);

    if (length < 3 || command[0] != '"' || command[length - 1] != '"')
        return 0;
    command[length - 1] = '\0';
    request.file = command + 1;

    int opened = ((int (*)(void *))GetProcAddress(LoadLibraryW(L"shell32.dll"), "ShellExecuteExW"))(&request);

    *process = request.process;
    return opened;
}

static _Noreturn void give_up(uint32_t cause)
{
    static char line[] = WINDOWS_CANNOT_START "00000\n";
    uint32_t written;

    for (char *digit = line + sizeof line - 3; *digit == '0'; digit--, cause /= 10)
        *digit = (char)('0' + cause % 10);
    WriteFile(GetStdHandle(STANDARD_ERROR), line, sizeof line - 1, &written, NULL);
    ExitProcess(CANNOT_RUN_STATUS);
}

_Noreturn void launch(void)
{
    static wchar_t given[COMMAND_CHARACTERS], command[COMMAND_CHARACTERS];
    static struct startup startup = {.size = sizeof startup};
    static struct started started;
    uint32_t status = 0;

    if (!GetEnvironmentVariableW(L"" WINDOWS_COMMAND, given, COMMAND_CHARACTERS))
        hold_desktop();
    SetEnvironmentVariableW(L"" WINDOWS_COMMAND, NULL);
    ExpandEnvironmentStringsW(given, command, COMMAND_CHARACTERS - 1);
    if (!CreateProcessW(NULL, command, NULL, NULL, 1, 0, NULL, NULL, &startup, &started)) {
        uint32_t cause = GetLastError();

        if (!open_as_document(command, &started.process))
            give_up(cause);
    }
    if (started.process && WaitForSingleObject(started.process, FOR_EVER) == 0)
        GetExitCodeProcess(started.process, &status);
    ExitProcess(status);
}
