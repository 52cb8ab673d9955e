/* What our Windows programs share. They are short-lived, so no text is ever freed. */
#pragma once

#define UNICODE
#define COBJMACROS
#define __USE_MINGW_ANSI_STDIO 0 /* NOLINT: the headers' own switch */
#include <windows.h>

#include <stdbool.h>
#include <stdlib.h>
#include <wchar.h>

#include "introspection/windows/told.h"

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))
#define POWERSHELL_FOLDER L"C:\\Windows\\System32\\WindowsPowerShell\\v1.0"

/* A function of a library that takes long to load, and that most uses of the program do not need. */
#define LATE(library, function) ((__typeof__(&(function)))late_function(L"" library, #function))
void *late_function(const wchar_t *library, const char *name);

/* Starts zeroed. Two NULs follow the last byte. */
struct bytes {
    char *data;
    size_t length;
};

void bytes_add(struct bytes *bytes, const void *more, size_t length);

/* In a format, %s is a wide string. */
wchar_t *format(const wchar_t *pattern, ...);
char *to_utf8(const wchar_t *text);
wchar_t *from_code_page(unsigned page, const char *bytes, size_t length);
/* A file's text, by its byte order mark. */
wchar_t *text_of(struct bytes file);
/* These ignore case. In a pattern, "*" stands for anything and "|" parts alternatives. */
bool same(const wchar_t *text, const wchar_t *other);
bool fits(const wchar_t *text, const wchar_t *patterns);
wchar_t *find(const wchar_t *text, const wchar_t *part);
wchar_t *replace(const wchar_t *text, const wchar_t *part, const wchar_t *with);
const wchar_t *name_of(const wchar_t *path);
wchar_t *full_path(const wchar_t *path);
wchar_t *own_path(void);
/* Which tool this copy of the program is, whatever a sample has renamed it to. */
wchar_t *true_name(void);

void write_to(DWORD stream, const wchar_t *text);
#define SAY(...) write_to(STD_OUTPUT_HANDLE, format(__VA_ARGS__))
/* Says it on standard error, and gives the exit status. */
#define FAIL(status, ...) (write_to(STD_ERROR_HANDLE, format(__VA_ARGS__)), (status))

bool read_whole(const wchar_t *path, struct bytes *bytes);
bool write_whole(const wchar_t *path, struct bytes bytes);

struct words {
    wchar_t **items; /* ends with NULL */
    int count;
};

struct words command_words(void);
/* The word at that index, or "". */
const wchar_t *word_at(struct words words, int index);
/* The index of the first switch that fits, after its slash or dash; 0 if there is none. */
int find_switch(struct words words, const wchar_t *patterns);
/* The word after that switch, or NULL. */
const wchar_t *switch_value(struct words words, const wchar_t *patterns);
/* Returns its exit status, or 0 if it is not waited for; -1 if it did not start. */
int start_command(const wchar_t *command, bool wait);

/* The entry points of each program, and of each library. */
_Noreturn void start(void);
BOOL accept_loading(void);

struct transfer {
    const wchar_t *url, *agent, *method, *headers; /* all but the first may be NULL */
    struct bytes sent, received;
    DWORD status;
};

bool transfer_make(struct transfer *transfer);

void tell(const char *what, const void *bytes, size_t length, const wchar_t *name);
#define GAP(...) tell(TOLD_GAP, NULL, 0, format(__VA_ARGS__))
