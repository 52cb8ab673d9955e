/* amsi.dll. PowerShell shows it each script that it compiles, and .NET each assembly that it loads from
 * memory. */
#include "introspection/windows/support/support.h"

#define EXPORT(declaration)                                                                                  \
    __declspec(dllexport) HRESULT declaration;                                                               \
    HRESULT declaration
#define NOT_DETECTED 1
#define LAST_STATUS L"$global:?" /* how the console learns a script's result */
#define STREAM_HEADERS_BYTES 256

EXPORT(AmsiInitialize(const wchar_t *application, void **context))
{
    *context = format(L"%s", application);
    return S_OK;
}

EXPORT(AmsiOpenSession(void *context, void **session))
{
    *session = context;
    return S_OK;
}

EXPORT(AmsiCloseSession(void *context, void *session))
{
    return S_OK;
}

EXPORT(AmsiUninitialize(void *context))
{
    return S_OK;
}

/* A script may claim any name, so the text must be in that file too. Only root can change that folder. */
static bool is_part_of_powershell(const wchar_t *name, const wchar_t *text, size_t bytes)
{
    struct bytes file = {0};

    if (!fits(name, POWERSHELL_FOLDER L"\\*") || wcsstr(name, L"..") || !read_whole(name, &file))
        return false;

    return wcsstr(text_of(file), format(L"%.*s", (int)(bytes / sizeof *text), text));
}

/* PowerShell's formats and prompts are scripts among its own strings, each after its length (ECMA-335,
 * II.24.2.4). */
static bool is_built_in(const void *text, size_t bytes)
{
    const char *base = (const char *)GetModuleHandleW(L"System.Management.Automation.dll");

    if (!base || bytes < 2)
        return false;
    if (bytes == sizeof LAST_STATUS - 2 && memcmp(text, LAST_STATUS, bytes) == 0)
        return true;

    const IMAGE_NT_HEADERS *headers = (const void *)(base + ((const IMAGE_DOS_HEADER *)base)->e_lfanew);
    const IMAGE_COR20_HEADER *managed =
        (const void *)(base + headers->OptionalHeader.DataDirectory[IMAGE_DIRECTORY_ENTRY_COM_DESCRIPTOR]
                                  .VirtualAddress);
    const char *root = base + managed->MetaData.VirtualAddress, *name = root;

    while (name < root + STREAM_HEADERS_BYTES && memcmp(name, "#US", sizeof "#US") != 0)
        name++;

    const DWORD *place = (const DWORD *)name - 2;

    for (const BYTE *at = (const BYTE *)root + place[0], *end = at + place[1];
         name < root + STREAM_HEADERS_BYTES && at < end;) {
        size_t width = *at < 0x80 ? 1 : *at < 0xc0 ? 2 : 4, length = *at++ & (width == 1 ? 0x7f : 0x3f);

        while (--width)
            length = length << 8 | *at++;
        if (length == bytes + 1 && memcmp(at, text, bytes) == 0)
            return true;
        at += length;
    }
    return false;
}

EXPORT(AmsiScanBuffer(void *context, const void *bytes, ULONG length, const wchar_t *name, void *session,
                      int *result))
{
    if (length >= 2 && memcmp(bytes, "MZ", 2) == 0)
        tell(TOLD_ASSEMBLY, bytes, length, L"");
    else if (!is_part_of_powershell(name, bytes, length) && !is_built_in(bytes, length))
        tell(TOLD_SCRIPT, bytes, length, L"powershell");
    *result = NOT_DETECTED;
    return S_OK;
}

EXPORT(AmsiScanString(void *context, const wchar_t *text, const wchar_t *name, void *session, int *result))
{
    return AmsiScanBuffer(context, text, (ULONG)(wcslen(text) * sizeof *text), name, session, result);
}

EXPORT(AmsiNotifyOperation(void *context, const void *text, ULONG length, const wchar_t *name, int *result))
{
    tell(TOLD_METHOD, text, length, L"");
    *result = NOT_DETECTED;
    return S_OK;
}

/* For StartupHook.cs. */
EXPORT(TellGap(const wchar_t *clause))
{
    tell(TOLD_GAP, NULL, 0, clause);
    return S_OK;
}
