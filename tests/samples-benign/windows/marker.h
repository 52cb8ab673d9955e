/* For a Windows sample that changes a system. */
#pragma once

#include "../marker.h"

#include <windows.h>

/* Ends the sample, naming the call, if that returned false or NULL. */
#define SUCCEED(call) succeed((call) != 0, #call)

static inline void succeed(int worked, const char *call)
{
    if (!worked) {
        fprintf(stderr, "%s: error %lu\n", call, GetLastError());
        exit(1);
    }
}

static inline void write_text(const char *path, const char *text)
{
    HANDLE file = CreateFileA(path, GENERIC_WRITE, 0, NULL, CREATE_ALWAYS, 0, NULL);
    DWORD written;

    SUCCEED(WriteFile(file, text, (DWORD)strlen(text), &written, NULL));
    CloseHandle(file);
}
