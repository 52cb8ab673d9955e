/* certutil, bitsadmin and curl. */
#include "introspection/windows/tools/tools.h"

#include <wincrypt.h>

#define FIRST_ERROR_STATUS 400
#define NOT_FOUND ((int)0x80070002)
#define INVALID_DATA ((int)0x8007000d)
#define CANNOT_CONNECT ((int)0x80072efd)
#define BITS_JOBS L"\\\\?\\unix\\run\\user\\1000\\wine\\bits-%s"

/* The word that is that many after the first one that is no switch. */
static const wchar_t *operand(struct words words, int number)
{
    for (int i = 1; i < words.count; i++)
        if (!wcschr(L"/-", *words.items[i]) && number-- == 0)
            return words.items[i];
    return NULL;
}

static bool download(const wchar_t *url, const wchar_t *agent, const wchar_t *path)
{
    struct transfer transfer = {.url = url, .agent = agent};

    return transfer_make(&transfer) && transfer.status < FIRST_ERROR_STATUS &&
           (!path || write_whole(path, transfer.received));
}

static bool decode(struct bytes file, bool hexadecimal, struct bytes *plain)
{
    const wchar_t *text = text_of(file), *header = wcsstr(text, L"-----BEGIN");
    wchar_t *body = format(L"%s", header ? wcsstr(header + 10, L"-----") ?: header : text);
    DWORD length = (DWORD)file.length;

    body += wcsspn(body, L"-");
    body[hexadecimal ? wcslen(body) : wcscspn(body, L"-")] = 0;
    plain->data = calloc(length + 1, 1);

    bool ok =
        LATE("crypt32", CryptStringToBinaryW)(body, 0, hexadecimal ? CRYPT_STRING_HEX : CRYPT_STRING_BASE64,
                                              (BYTE *)plain->data, &length, NULL, NULL);

    plain->length = length;
    return ok;
}

static bool encode(struct bytes file, struct bytes *text)
{
    DWORD length = (DWORD)file.length * 2 + 100;

    text->data = calloc(length, 1);

    bool ok = LATE("crypt32", CryptBinaryToStringA)((BYTE *)file.data, (DWORD)file.length,
                                                    CRYPT_STRING_BASE64HEADER, text->data, &length);

    text->length = length;
    return ok;
}

static int hash_file(const wchar_t *path, const wchar_t *algorithm)
{
    struct bytes file = {0};
    BYTE hash[64];
    DWORD length = sizeof hash;

    if (!read_whole(path, &file) ||
        !LATE("crypt32", CryptHashCertificate)(0,
                                               same(algorithm, L"MD5")      ? CALG_MD5
                                               : same(algorithm, L"SHA256") ? CALG_SHA_256
                                                                            : CALG_SHA1,
                                               0, (BYTE *)file.data, (DWORD)file.length, hash, &length))
        return NOT_FOUND;
    SAY(L"%s hash of %s:\n", algorithm, path);
    for (DWORD i = 0; i < length; i++)
        SAY(L"%02x%s", hash[i], i + 1 < length ? L"" : L"\n");
    return 0;
}

static int convert(struct words words)
{
    struct bytes file = {0}, result = {0};

    if (!operand(words, 1) || !read_whole(operand(words, 0), &file))
        return NOT_FOUND;
    if (!(find_switch(words, L"encode") ? encode(file, &result)
                                        : decode(file, find_switch(words, L"decodehex"), &result)) ||
        !write_whole(operand(words, 1), result))
        return INVALID_DATA;
    SAY(L"Input Length = %Iu\nOutput Length = %Iu\n", file.length, result.length);
    return 0;
}

int certutil(struct words words)
{
    const wchar_t *verb = word_at(words,
                                  find_switch(words, L"urlcache|verifyctl|decode|decodehex|encode|hashfile")),
                  *first = operand(words, 0);
    int status;

    if (!first || verb == words.items[0])
        return NOT_DONE;
    if (fits(verb + 1, L"urlcache|verifyctl")) {
        const wchar_t *path = operand(words, 1) ?: find_switch(words, L"split") ? name_of(first) : NULL;

        SAY(L"****  Online  ****\n");
        status = same(path, L"delete") || download(first, L"CertUtil URL Agent", path) ? 0 : CANNOT_CONNECT;
    } else if (same(verb + 1, L"hashfile")) {
        status = hash_file(first, operand(words, 1) ?: L"SHA1");
    } else {
        status = convert(words);
    }
    SAY(status ? L"CertUtil: -%s command FAILED: 0x%x\n" : L"CertUtil: -%s command completed successfully.\n",
        verb + 1, status);
    return status;
}

static int fetch_for_bits(const wchar_t *url, const wchar_t *path)
{
    return (fits(url, L"*://*") ? download(url, L"Microsoft BITS/7.8", path) : CopyFileW(url, path, false))
               ? 0
               : CANNOT_CONNECT;
}

/* A job is a file of lines, in pairs: a URL and its path, or "notify" and a command. */
static int resume_job(const wchar_t *path)
{
    struct bytes job = {0};
    const wchar_t *notice = NULL;
    int status = read_whole(path, &job) ? 0 : NOT_FOUND;

    for (wchar_t *first = (wchar_t *)job.data, *second; first && *first;
         first = second + wcslen(second) + 1) {
        second = first + wcslen(first) + 1;
        if (same(first, L"notify"))
            notice = second;
        else
            status = fetch_for_bits(first, second) ?: status;
        if ((char *)(second + wcslen(second) + 1) >= job.data + job.length)
            break;
    }
    if (notice)
        start_command(notice, false);
    return status;
}

static int add_to_job(const wchar_t *path, const wchar_t *first, const wchar_t *second)
{
    struct bytes job = {0};

    if (!read_whole(path, &job))
        return NOT_FOUND;
    bytes_add(&job, first, (wcslen(first) + 1) * sizeof *first);
    bytes_add(&job, second, (wcslen(second) + 1) * sizeof *second);
    return !write_whole(path, job);
}

int bitsadmin(struct words words)
{
    const wchar_t *name = operand(words, 0) ?: L"", *job = format(BITS_JOBS, name);
    int status = 0;

    SAY(L"\nBITSADMIN version 3.0\nBITS administration utility.\n(C) Copyright Microsoft Corp.\n\n");
    if (find_switch(words, L"upload"))
        return NOT_DONE;
    if (find_switch(words, L"transfer")) {
        for (int i = 2; i + 1 < words.count; i++)
            if (fits(words.items[i], L"*://*|*\\*")) {
                status = fetch_for_bits(words.items[i], words.items[i + 1]) ?: status;
                i++;
            }
        SAY(status ? L"Unable to complete transfer.\n" : L"Transfer complete.\n");
        return status;
    }
    if (find_switch(words, L"create"))
        return !write_whole(job, (struct bytes){0});
    if (find_switch(words, L"addfile") && operand(words, 2))
        return add_to_job(job, operand(words, 1), operand(words, 2));
    if (find_switch(words, L"setnotifycmdline") && operand(words, 2))
        return add_to_job(job, L"notify",
                          same(operand(words, 2), L"NULL") ? operand(words, 1) : operand(words, 2));
    if (find_switch(words, L"resume"))
        return resume_job(job);
    return find_switch(words, L"complete|cancel|reset|list|info|set*") ? 0 : NOT_DONE;
}

enum {
    CURL_FAILED = 2,
    CURL_CANNOT_CONNECT = 7,
    CURL_REFUSED = 22,
    CURL_CANNOT_WRITE = 23
};

struct curl {
    struct transfer transfer;
    const wchar_t *output;
    bool keeps_name, fails;
};

static void add_body(struct transfer *transfer, const wchar_t *value)
{
    const wchar_t *file = wcschr(value, '@');

    if (transfer->sent.length)
        bytes_add(&transfer->sent, "&", 1);
    if (!file || !read_whole(file + 1, &transfer->sent))
        bytes_add(&transfer->sent, to_utf8(value), strlen(to_utf8(value)));
    transfer->method = transfer->method ?: L"POST";
}

static void take_curl_option(struct curl *curl, wchar_t letter, const wchar_t *value)
{
    struct transfer *transfer = &curl->transfer;

    curl->keeps_name |= letter == 'O';
    curl->fails |= letter == 'f';
    if (letter == 'o')
        curl->output = value;
    else if (letter == 'A')
        transfer->agent = value;
    else if (letter == 'X' || letter == 'I')
        transfer->method = value ?: L"HEAD";
    else if (letter == 'H')
        transfer->headers = format(L"%s%s\r\n", transfer->headers ?: L"", value);
    else if (letter == 'd' || letter == 'F')
        add_body(transfer, value);
    else if (letter == 'T' && read_whole(value, &transfer->sent))
        transfer->method = L"PUT";
    else if (letter == 'U')
        transfer->url = value;
}

/* The short options that do the same. "_" stands for any other that has a value, and "U" for --url. */
static const wchar_t *shorten(const wchar_t *option)
{
    static const wchar_t *const names[][2] = {
        {L"--output", L"o"},
        {L"--remote-name", L"O"},
        {L"--user-agent", L"A"},
        {L"--request", L"X"},
        {L"--header", L"H"},
        {L"--data*|--json", L"d"},
        {L"--form", L"F"},
        {L"--upload-file", L"T"},
        {L"--url", L"U"},
        {L"--fail", L"f"},
        {L"--head", L"I"},
        {L"--*time*|--retry*|--max-*|--user|--proxy|--cookie*|--referer|--write-out|--resolve|--cacert",
         L"_"}};

    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (fits(option, names[i][0]))
            return names[i][1];
    return option[1] == '-' ? L"" : option + 1;
}

int curl(struct words words)
{
    struct curl curl = {.transfer.agent = L"curl/8.4.0"};
    struct transfer *transfer = &curl.transfer;
    DWORD written;

    for (int i = 1; i < words.count; i++) {
        const wchar_t *letters = *words.items[i] == '-' ? shorten(words.items[i]) : NULL;

        transfer->url = letters ? transfer->url : words.items[i];
        for (const wchar_t *value = NULL; letters && *letters && !value; letters++) {
            if (wcschr(L"oAXHdFTU_muxbcewrC", *letters))
                value = letters[1] ? letters + 1 : word_at(words, ++i);
            take_curl_option(&curl, *letters, value);
        }
    }
    if (!transfer->url)
        return FAIL(CURL_FAILED, L"curl: try 'curl --help' for more information\n");
    transfer->url = format(wcsstr(transfer->url, L"://") ? L"%s" : L"http://%s", transfer->url);
    if (!transfer_make(transfer))
        return FAIL(CURL_CANNOT_CONNECT, L"curl: (7) Failed to connect: Couldn't connect to server\n");
    if (curl.fails && transfer->status >= FIRST_ERROR_STATUS)
        return FAIL(CURL_REFUSED, L"curl: (22) The requested URL returned error: %lu\n", transfer->status);
    if (curl.keeps_name)
        curl.output = format(L"%.*s", (int)wcscspn(name_of(transfer->url), L"?#"), name_of(transfer->url));
    if (curl.output && !same(curl.output, L"-"))
        return write_whole(curl.output, transfer->received) ? 0 : CURL_CANNOT_WRITE;
    WriteFile(GetStdHandle(STD_OUTPUT_HANDLE), transfer->received.data, (DWORD)transfer->received.length,
              &written, NULL);
    return 0;
}
