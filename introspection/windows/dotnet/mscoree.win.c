/*
 * mscoree.dll, where a .NET program starts. As a program, it runs the one that a variable names: the runtime
 * has 64 bits, so a process of 32 passes its work on.
 */
#include "introspection/windows/dotnet/dotnet.h"

#define COPIES L"\\\\?\\unix\\run\\user\\1000\\wine\\"

static _Noreturn void run(const wchar_t *assembly, const wchar_t *path)
{
    struct words words = command_words();

    runtime_run(assembly, format(L"%.*s", (int)(name_of(path) - path), path),
                (struct words){words.items + 1, words.count - 1});
}

__declspec(dllexport) void _CorExeMain(void); /* NOLINT: the names are Windows' */
__declspec(dllexport) BOOL _CorDllMain(void); /* NOLINT */

void _CorExeMain(void) /* NOLINT */
{
    run(own_path(), own_path());
}

BOOL _CorDllMain(void) /* NOLINT */
{
    return true;
}

/* The file has been loaded once already, so its headers hold. */
static DWORD *find_flags(struct bytes file)
{
    IMAGE_NT_HEADERS32 *headers = (void *)(file.data + ((IMAGE_DOS_HEADER *)file.data)->e_lfanew);
    DWORD address =
        headers->OptionalHeader.DataDirectory[IMAGE_DIRECTORY_ENTRY_COM_DESCRIPTOR].VirtualAddress;
    const IMAGE_SECTION_HEADER *section = IMAGE_FIRST_SECTION(headers);

    while (address - section->VirtualAddress >= section->SizeOfRawData)
        section++;
    return &((IMAGE_COR20_HEADER *)(file.data + section->PointerToRawData + address -
                                    section->VirtualAddress))
                ->Flags;
}

/* The runtime refuses a program that demands 32 bits, so it gets a copy that does not. */
void start(void)
{
    const wchar_t *path = _wgetenv(L"" DOTNET_PROGRAM), *copy = format(COPIES L"%s", name_of(path ?: L""));
    struct bytes file = {0};

    if (!path || !read_whole(path, &file))
        ExitProcess(1);
    SetEnvironmentVariableW(L"" DOTNET_PROGRAM, NULL);
    GAP(L"it is a .NET program for 32 bits, and the guest's runtime has 64");
    *find_flags(file) = COMIMAGE_FLAGS_ILONLY;
    write_whole(copy, file);
    run(copy, path);
}
