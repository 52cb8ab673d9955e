/* Processes that Windows always has, and that samples look for. */
#include "introspection/windows/tools/tools.h"

#include <wincrypt.h>
#include <wininet.h>

#define AUTHORITY L"\\\\?\\unix\\usr\\local\\share\\ca-certificates\\corporate-root.crt"
#define CERTIFICATE_PROPERTY 32
#define ROOTS L"Software\\Microsoft\\SystemCertificates\\Root\\Certificates\\"

int stay(struct words words)
{
    return (int)SleepEx(INFINITE, false);
}

/*
 * Wine checks every root of trust anew in each process that uses TLS, which takes seconds, unless that
 * semaphore exists. WinINet's first use is made here too, so that its settings are no sample's doing.
 */
int keep_roots(struct words words)
{
    LATE("crypt32", CertOpenSystemStoreW)(0, L"ROOT");
    CreateSemaphoreW(NULL, 1, 1, L"crypt32_root_semaphore");
    LATE("wininet", InternetOpenW)(L"", INTERNET_OPEN_TYPE_PRECONFIG, NULL, NULL, 0);
    LATE("wininet", FindFirstUrlCacheEntryW)(NULL, NULL, &(DWORD){0});
    return stay(words);
}

/* A certificate is kept under its SHA-1, as a list of properties. Each has a number, a 1 and a length before
 * it. */
void trust_authority(void)
{
    static struct {
        DWORD property, one, length;
        BYTE bytes[4096];
    } blob = {CERTIFICATE_PROPERTY, 1, sizeof blob.bytes, {0}};
    const wchar_t *key = ROOTS;
    struct bytes file = {0};
    BYTE hash[20];

    if (!read_whole(AUTHORITY, &file) ||
        !LATE("crypt32", CryptStringToBinaryA)(file.data, 0, CRYPT_STRING_BASE64HEADER, blob.bytes,
                                               &blob.length, NULL, NULL) ||
        !LATE("crypt32", CryptHashCertificate)(0, CALG_SHA1, 0, blob.bytes, blob.length, hash,
                                               &(DWORD){sizeof hash}))
        return;
    for (size_t i = 0; i < sizeof hash; i++)
        key = format(L"%s%02X", key, hash[i]);
    LATE("advapi32", RegSetKeyValueW)
    (HKEY_LOCAL_MACHINE, key, L"Blob", REG_BINARY, &blob, 3 * sizeof(DWORD) + blob.length);
}
