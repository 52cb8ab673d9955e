#include "introspection/windows/scripts/scripts.h"

void start(void)
{
    const wchar_t *name = true_name();

    ExitProcess((UINT)(same(name, L"mshta.exe")  ? mshta
                       : same(name, L"hh.exe")   ? help_viewer
                       : same(name, L"wmic.exe") ? wmic
                                                 : script_host)(command_words()));
}
