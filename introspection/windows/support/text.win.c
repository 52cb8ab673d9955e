#include "introspection/windows/support/support.h"

void bytes_add(struct bytes *bytes, const void *more, size_t length)
{
    size_t room = 64;

    while (room < bytes->length + length + 2)
        room *= 2;
    if (!bytes->data || _msize(bytes->data) < room)
        bytes->data = realloc(bytes->data, room); /* NOLINT: a failure ends the program */
    if (!bytes->data)
        ExitProcess(ERROR_OUTOFMEMORY);
    memcpy(bytes->data + bytes->length, more, length);
    bytes->length += length;
    memset(bytes->data + bytes->length, 0, 2);
}

wchar_t *format(const wchar_t *pattern, ...)
{
    va_list arguments;

    va_start(arguments, pattern);

    size_t length = (size_t)_vscwprintf(pattern, arguments);
    wchar_t *text = calloc(length + 1, sizeof *text);

    va_end(arguments);
    va_start(arguments, pattern);
    _vsnwprintf(text, length, pattern, arguments);
    va_end(arguments);
    return text;
}

char *to_utf8(const wchar_t *text)
{
    int size = WideCharToMultiByte(CP_UTF8, 0, text, -1, NULL, 0, NULL, NULL);
    char *bytes = calloc((size_t)size + 1, 1);

    WideCharToMultiByte(CP_UTF8, 0, text, -1, bytes, size, NULL, NULL);
    return bytes;
}

wchar_t *from_code_page(unsigned page, const char *bytes, size_t length)
{
    wchar_t *text = calloc(length + 1, sizeof *text);

    MultiByteToWideChar(page, 0, bytes, (int)length, text, (int)length);
    return text;
}

wchar_t *text_of(struct bytes file)
{
    if (file.length >= 2 && memcmp(file.data, "\xff\xfe", 2) == 0)
        return format(L"%.*s", (int)file.length / 2 - 1, (wchar_t *)file.data + 1);
    if (file.length >= 3 && memcmp(file.data, "\xef\xbb\xbf", 3) == 0)
        return from_code_page(CP_UTF8, file.data + 3, file.length - 3);
    for (size_t i = 0; i < file.length; i++)
        file.data[i] = (char)(file.data[i] ?: ' ');
    return from_code_page(
        MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, file.data, (int)file.length, NULL, 0) ? CP_UTF8
                                                                                                 : CP_ACP,
        file.data, file.length);
}

bool same(const wchar_t *text, const wchar_t *other)
{
    return text && _wcsicmp(text, other) == 0;
}

static bool fits_first(const wchar_t *text, const wchar_t *pattern)
{
    const wchar_t *after_star = NULL, *tried = NULL;

    while (*text) {
        if (*pattern == '*') {
            after_star = ++pattern;
            tried = text;
        } else if (*pattern != '|' && towlower(*pattern) == towlower(*text)) {
            pattern++;
            text++;
        } else if (after_star) {
            pattern = after_star;
            text = ++tried;
        } else {
            return false;
        }
    }
    pattern += wcsspn(pattern, L"*");
    return !*pattern || *pattern == '|';
}

bool fits(const wchar_t *text, const wchar_t *patterns)
{
    for (; text && patterns; patterns = wcschr(patterns, '|'))
        if (fits_first(text, patterns += *patterns == '|'))
            return true;
    return false;
}

wchar_t *find(const wchar_t *text, const wchar_t *part)
{
    for (size_t length = wcslen(part); *text; text++)
        if ((*text | ' ') == (*part | ' ') && _wcsnicmp(text, part, length) == 0)
            return (wchar_t *)text;
    return NULL;
}

wchar_t *replace(const wchar_t *text, const wchar_t *part, const wchar_t *with)
{
    struct bytes result = {0};

    for (const wchar_t *at; (at = find(text, part)); text = at + wcslen(part)) {
        bytes_add(&result, text, (size_t)(at - text) * sizeof *text);
        bytes_add(&result, with, wcslen(with) * sizeof *text);
    }
    bytes_add(&result, text, wcslen(text) * sizeof *text);
    return (wchar_t *)result.data;
}

const wchar_t *name_of(const wchar_t *path)
{
    const wchar_t *name = path + wcslen(path);

    while (name > path && !wcschr(L"\\/", name[-1]))
        name--;
    return name;
}
