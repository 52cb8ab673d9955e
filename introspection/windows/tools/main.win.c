/* One program for many tools. The agent says which. */
#include "introspection/windows/tools/tools.h"

static const struct {
    const wchar_t *name;
    tool *run;
} tools[] = {{L"at.exe", at},
             {L"bitsadmin.exe", bitsadmin},
             {L"certutil.exe", certutil},
             {L"curl.exe", curl},
             {L"expand.exe", expand},
             {L"forfiles.exe", forfiles},
             {L"lsass.exe", keep_roots},
             {L"winlogon.exe", stay},
             {L"schtasks.exe", schtasks},
             {L"tar.exe", tar},
             {L"timeout.exe", timeout},
             {L"" USER_PROGRAM, play_user}};

int timeout(struct words words)
{
    Sleep(1000 * (DWORD)_wtoi(switch_value(words, L"t") ?: word_at(words, 1)));
    return 0;
}

int forfiles(struct words words)
{
    const wchar_t *folder = full_path(switch_value(words, L"p") ?: L".");
    WIN32_FIND_DATAW file;

    if (find_switch(words, L"s|d") || !switch_value(words, L"c"))
        return NOT_DONE;

    HANDLE search = FindFirstFileW(format(L"%s\\%s", folder, switch_value(words, L"m") ?: L"*"), &file);

    SetCurrentDirectoryW(folder);
    for (bool more = search != INVALID_HANDLE_VALUE; more; more = FindNextFileW(search, &file))
        if (!fits(file.cFileName, L".|.."))
            start_command(
                replace(replace(switch_value(words, L"c"), L"@file", format(L"\"%s\"", file.cFileName)),
                        L"@path", format(L"\"%s\\%s\"", folder, file.cFileName)),
                true);
    return search == INVALID_HANDLE_VALUE;
}

void start(void)
{
    struct words words = command_words();
    tool *run = answer;

    words.items[0] = true_name();
    for (size_t i = 0; i < COUNT_OF(tools); i++)
        if (same(words.items[0], tools[i].name))
            run = tools[i].run;

    int status = run(words);

    if (status == NOT_DONE)
        GAP(L"it asked %s for something that the guest's does not do", words.items[0]);
    ExitProcess(status == NOT_DONE ? 0 : (UINT)status);
}
