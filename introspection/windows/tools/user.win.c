/* The user, who waits in the snapshot until the agent says that there is something to do. */
#include "introspection/windows/tools/tools.h"

#include <wincrypt.h>

#define MOST_PRESSES 30
#define PAUSE 3000 /* milliseconds */
#define PATIENCE 4 /* looks in a row that find no button */

struct choice {
    HWND button;
    int merit;
    wchar_t *label;
};

/* A default button is pressed unless it gives up. An installer's may have to be found by its label. */
static BOOL CALLBACK weigh_control(HWND control, LPARAM context)
{
    struct choice *choice = (struct choice *)context; /* NOLINT: that is how Windows passes it */
    LONG style = LATE("user32", GetWindowLongW)(control, GWL_STYLE), type = style & BS_TYPEMASK;
    wchar_t kind[64] = L"", text[128] = L"";

    LATE("user32", GetClassNameW)(control, kind, COUNT_OF(kind));
    LATE("user32", InternalGetWindowText)(control, text, COUNT_OF(text));

    wchar_t *label = replace(text, L"&", L"");
    bool is_option = type >= BS_CHECKBOX && type <= BS_AUTORADIOBUTTON;
    int merit = 0;

    if (!fits(kind, L"*button*|*checkbox*") || style & WS_DISABLED ||
        !LATE("user32", IsWindowVisible)(control) ||
        fits(label, L"cancel|no|abort|*back*|* not *|decline*|exit|quit"))
        return true;
    if (is_option)
        merit = fits(label, L"*accept*|*agree*") && !LATE("user32", SendMessageW)(control, BM_GETCHECK, 0, 0)
                    ? 3
                    : 0;
    else if (fits(label, L"ok|yes|next*|install*|run|finish|continue|*agree|*accept|extract|start"))
        merit = 1 + (type == BS_DEFPUSHBUTTON);
    else
        merit = type == BS_DEFPUSHBUTTON;
    if (merit > choice->merit)
        *choice = (struct choice){control, merit, label};
    return true;
}

/* Windows come from the top down. */
static BOOL CALLBACK search_window(HWND window, LPARAM context)
{
    if (LATE("user32", IsWindowVisible)(window) && LATE("user32", IsWindowEnabled)(window))
        LATE("user32", EnumChildWindows)(window, weigh_control, context);
    return !((struct choice *)context)->merit; /* NOLINT */
}

static DWORD WINAPI press_buttons(void *wanted)
{
    for (int presses = 0; presses < MOST_PRESSES && WaitForSingleObject(wanted, INFINITE) == WAIT_OBJECT_0;) {
        for (int misses = 0; misses < PATIENCE && presses < MOST_PRESSES; Sleep(PAUSE)) {
            struct choice choice = {0};

            LATE("user32", EnumWindows)(search_window, (LPARAM)&choice);
            misses = choice.merit ? 0 : misses + 1;
            if (choice.merit) {
                tell(TOLD_PRESSED, NULL, 0, choice.label);
                LATE("user32", PostMessageW)(choice.button, BM_CLICK, 0, 0);
                presses++;
            }
        }
    }
    return 0;
}

static void move_mouse(void)
{
    static int step;

    step++;
    LATE("user32", mouse_event)
    (MOUSEEVENTF_MOVE | MOUSEEVENTF_ABSOLUTE, (DWORD)(12000 + step * 1733 % 40000),
     (DWORD)(14000 + step * step * 97 % 36000), 0, 0);
}

static bool start_resident(const wchar_t *command, DWORD flags)
{
    return CreateProcessW(NULL, format(L"%s", command), NULL, NULL, false, flags, NULL, NULL,
                          &(STARTUPINFOW){.cb = sizeof(STARTUPINFOW)}, &(PROCESS_INFORMATION){0});
}

/* It also keeps a console, which PowerShell borrows, since it does not start without one. */
int play_user(struct words words)
{
    if (words.count == 1)
        return !(start_resident(L"winlogon.exe", DETACHED_PROCESS) &&
                 start_resident(L"lsass.exe", DETACHED_PROCESS) &&
                 start_resident(L"" USER_PROGRAM " -Embedding", CREATE_NO_WINDOW));

    HANDLE pipe = CreateFileW(replace(L"\\\\?\\unix" USER_PIPE, L"/", L"\\"), GENERIC_READ | GENERIC_WRITE,
                              FILE_SHARE_READ | FILE_SHARE_WRITE, NULL, OPEN_EXISTING, 0, NULL);
    HANDLE wanted = CreateEventW(NULL, false, false, NULL);
    char orders[256];

    move_mouse();
    LATE("crypt32", CryptHashCertificate)
    (0, CALG_SHA1, 0, (BYTE *)orders, 0, NULL, &(DWORD){0}); /* loads it now */
    CreateThread(NULL, 0, press_buttons, wanted, 0, NULL);
    for (DWORD count; ReadFile(pipe, orders, sizeof orders, &count, NULL);) {
        if (memchr(orders, USER_TRUSTS, count))
            trust_authority();
        if (memchr(orders, USER_MOVES, count))
            move_mouse();
        if (memchr(orders, USER_PRESSES, count))
            SetEvent(wanted);
    }
    return 1;
}
