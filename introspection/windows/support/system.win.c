#include "introspection/windows/support/support.h"

#include <shellapi.h>
#include <wininet.h>

#define LONG_PATH 32768

void *late_function(const wchar_t *library, const char *name)
{
    return (void *)GetProcAddress(LoadLibraryW(library), name);
}

wchar_t *full_path(const wchar_t *path)
{
    static wchar_t full[LONG_PATH];

    return format(L"%s", GetFullPathNameW(path, LONG_PATH, full, NULL) ? full : path);
}

wchar_t *own_path(void)
{
    static wchar_t path[LONG_PATH];

    GetModuleFileNameW(NULL, path, LONG_PATH);
    return format(L"%s", path);
}

void write_to(DWORD stream, const wchar_t *text)
{
    const char *bytes = to_utf8(replace(replace(text, L"\r\n", L"\n"), L"\n", L"\r\n"));
    DWORD written;

    WriteFile(GetStdHandle(stream), bytes, (DWORD)strlen(bytes), &written, NULL);
}

bool read_whole(const wchar_t *path, struct bytes *bytes)
{
    static char block[65536];
    HANDLE file = CreateFileW(path, GENERIC_READ, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE,
                              NULL, OPEN_EXISTING, 0, NULL);

    if (file == INVALID_HANDLE_VALUE)
        return false;
    bytes_add(bytes, "", 0);
    for (DWORD count; ReadFile(file, block, sizeof block, &count, NULL) && count;)
        bytes_add(bytes, block, count);
    return CloseHandle(file);
}

bool write_whole(const wchar_t *path, struct bytes bytes)
{
    HANDLE file = CreateFileW(path, GENERIC_WRITE, FILE_SHARE_READ, NULL, CREATE_ALWAYS, 0, NULL);
    DWORD written;

    if (file == INVALID_HANDLE_VALUE)
        return false;

    bool ok = WriteFile(file, bytes.data, (DWORD)bytes.length, &written, NULL);

    return CloseHandle(file) && ok;
}

int __wgetmainargs(int *count, wchar_t ***words, wchar_t ***variables, int expand, int *mode); /* NOLINT */

struct words command_words(void)
{
    struct words words = {0};

    __wgetmainargs(&words.count, &words.items, &(wchar_t **){NULL}, false, &(int){0});
    return words;
}

const wchar_t *word_at(struct words words, int index)
{
    return index < words.count ? words.items[index] : L"";
}

int find_switch(struct words words, const wchar_t *patterns)
{
    for (int i = 1; i < words.count; i++)
        if (*words.items[i] && wcschr(L"/-\u2013\u2014", *words.items[i]) &&
            fits(words.items[i] + 1, patterns))
            return i;
    return 0;
}

const wchar_t *switch_value(struct words words, const wchar_t *patterns)
{
    int index = find_switch(words, patterns);

    return index ? words.items[index + 1] : NULL;
}

int start_command(const wchar_t *command, bool wait)
{
    static wchar_t expanded[LONG_PATH];
    PROCESS_INFORMATION started;
    DWORD status = 0;

    ExpandEnvironmentStringsW(command, expanded, LONG_PATH - 1);
    if (!CreateProcessW(NULL, expanded, NULL, NULL, true, 0, NULL, NULL,
                        &(STARTUPINFOW){.cb = sizeof(STARTUPINFOW)}, &started))
        return -1;
    if (wait && WaitForSingleObject(started.hProcess, INFINITE) == WAIT_OBJECT_0)
        GetExitCodeProcess(started.hProcess, &status);
    return (int)status;
}

static HINTERNET send_request(HINTERNET session, const struct transfer *transfer)
{
    wchar_t host[INTERNET_MAX_HOST_NAME_LENGTH];
    URL_COMPONENTSW parts = {.dwStructSize = sizeof parts,
                             .lpszHostName = host,
                             .dwHostNameLength = COUNT_OF(host),
                             .dwUrlPathLength = 1};
    DWORD flags = INTERNET_FLAG_RELOAD | INTERNET_FLAG_NO_CACHE_WRITE | INTERNET_FLAG_NO_COOKIES |
                  INTERNET_FLAG_IGNORE_REDIRECT_TO_HTTP | INTERNET_FLAG_IGNORE_REDIRECT_TO_HTTPS;

    if (!fits(transfer->url, L"http*"))
        return LATE("wininet", InternetOpenUrlW)(session, transfer->url, NULL, 0, INTERNET_FLAG_PASSIVE, 0);
    if (!LATE("wininet", InternetCrackUrlW)(transfer->url, 0, 0, &parts))
        return NULL;

    HINTERNET request = LATE("wininet", HttpOpenRequestW)(
        LATE("wininet", InternetConnectW)(session, host, parts.nPort, NULL, NULL, INTERNET_SERVICE_HTTP, 0,
                                          0),
        transfer->method, parts.lpszUrlPath, NULL, NULL, NULL,
        flags | (parts.nScheme == INTERNET_SCHEME_HTTPS ? INTERNET_FLAG_SECURE : 0), 0);

    return LATE("wininet", HttpSendRequestW)(request, transfer->headers, transfer->headers ? (DWORD)-1 : 0,
                                             transfer->sent.data, (DWORD)transfer->sent.length)
               ? request
               : NULL;
}

bool transfer_make(struct transfer *transfer)
{
    static char block[65536];
    __typeof__(&InternetReadFile) read_more = LATE("wininet", InternetReadFile);
    HINTERNET request = send_request(
        LATE("wininet", InternetOpenW)(transfer->agent, INTERNET_OPEN_TYPE_DIRECT, NULL, NULL, 0), transfer);

    if (!request)
        return false;
    LATE("wininet", HttpQueryInfoW)
    (request, HTTP_QUERY_STATUS_CODE | HTTP_QUERY_FLAG_NUMBER, &transfer->status, &(DWORD){sizeof(DWORD)},
     NULL);
    bytes_add(&transfer->received, "", 0);
    for (DWORD count; read_more(request, block, sizeof block, &count) && count;)
        bytes_add(&transfer->received, block, count);
    return true;
}

int __wine_dbg_write(const char *line, unsigned length); /* NOLINT: ntdll's name */

void tell(const char *what, const void *bytes, size_t length, const wchar_t *name)
{
    char *line = to_utf8(format(L"%S%S %Ix %Ix %.300s\n", TOLD_MARK, what, bytes, length, name));

    __wine_dbg_write(line, (unsigned)strlen(line));
    free(line);
}

/* The program's first bytes are mapped, and its DOS stub is never run. */
wchar_t *true_name(void)
{
    return format(L"%S", (const char *)GetModuleHandleW(NULL) + TRUE_NAME_OFFSET);
}

BOOL accept_loading(void)
{
    return true;
}
