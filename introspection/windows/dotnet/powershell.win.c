/* powershell.exe: takes Windows PowerShell 5.1's command line, and runs PowerShell 7. */
#include "introspection/windows/dotnet/dotnet.h"

#include <tlhelp32.h>

#define DASHES L"-/\u2013\u2014\u2015"

/* Without a console, PowerShell ends at once. A new one would cost a process, so the user's is borrowed. */
static void borrow_console(void)
{
    PROCESSENTRY32W process = {.dwSize = sizeof process};
    HANDLE list = CreateToolhelp32Snapshot(TH32CS_SNAPPROCESS, 0), streams[3];

    for (DWORD i = 0; i < COUNT_OF(streams); i++)
        streams[i] = GetStdHandle(STD_INPUT_HANDLE - i);
    for (bool more = Process32FirstW(list, &process); more; more = Process32NextW(list, &process))
        if (same(process.szExeFile, L"" USER_PROGRAM) && FreeConsole() &&
            AttachConsole(process.th32ProcessID))
            break;
    for (DWORD i = 0; i < COUNT_OF(streams); i++)
        if (GetFileType(streams[i]) != FILE_TYPE_UNKNOWN)
            SetStdHandle(STD_INPUT_HANDLE - i, streams[i]);
}

/* Any start of a switch's name will do, from its first `least` letters. */
static bool is_switch(const wchar_t *word, const wchar_t *name, size_t least)
{
    return wcslen(word + 1) >= least && _wcsnicmp(word + 1, name, wcslen(word + 1)) == 0;
}

/* In 5.1 a word that is no switch starts a command, where 7 takes it for a file. The policy is no obstacle
 * here. */
static struct words translate(struct words given)
{
    struct words words = {calloc((size_t)given.count * 4 + 6, sizeof *words.items), 0};
    int i = 1;

    for (const wchar_t *const *word =
             (const wchar_t *[]){L"-NoLogo", L"-NoProfile", L"-ExecutionPolicy", L"Bypass", NULL};
         *word; word++)
        words.items[words.count++] = (wchar_t *)*word;
    for (; i < given.count && *given.items[i] && wcschr(DASHES, *given.items[i]) && given.items[i][1]; i++) {
        const wchar_t *word = given.items[i];

        if (is_switch(word, L"command", 1) || is_switch(word, L"file", 1))
            break;
        if (is_switch(word, L"windowstyle", 1) || is_switch(word, L"executionpolicy", 2) ||
            same(word + 1, L"ep") || is_switch(word, L"version", 1) || is_switch(word, L"inputformat", 1) ||
            is_switch(word, L"outputformat", 1)) {
            i++;
        } else if (is_switch(word, L"encodedcommand", 1) || same(word + 1, L"ec")) {
            memcpy(words.items + words.count,
                   (const wchar_t *[]){L"-OutputFormat", L"Text", L"-EncodedCommand", word_at(given, ++i)},
                   4 * sizeof *words.items);
            words.count += 4;
        } else if (is_switch(word, L"sta", 1) || is_switch(word, L"mta", 1) ||
                   is_switch(word, L"noninteractive", 4)) {
            words.items[words.count++] = format(L"-%s", word + 1);
        }
    }
    if (i < given.count && (!wcschr(DASHES, *given.items[i]) || !given.items[i][1]))
        words.items[words.count++] = L"-Command";
    while (i < given.count)
        words.items[words.count++] = given.items[i++];
    return words;
}

void start(void)
{
    SetEnvironmentVariableW(L"POWERSHELL_TELEMETRY_OPTOUT", L"1");
    SetEnvironmentVariableW(L"POWERSHELL_UPDATECHECK", L"Off");
    SetEnvironmentVariableW(L"POWERSHELL_DIAGNOSTICS_OPTOUT", L"1");
    SetEnvironmentVariableW(L"PSModuleAnalysisCachePath", L"NUL");
    SetEnvironmentVariableW(L"NO_COLOR", L"1");
    SetEnvironmentVariableW(L"__SuppressAnsiEscapeSequences", L"1");
    borrow_console();
    runtime_run(POWERSHELL_FOLDER L"\\pwsh.dll", POWERSHELL_FOLDER L"\\", translate(command_words()));
}
