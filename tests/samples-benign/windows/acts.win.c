/* Does the one thing that its argument names. */
#include "marker.h"

#define SERVICE_NAME "Keeper"
#define DOCUMENTS 12
#define CALLS 20000

static void show_message(void)
{
    MessageBoxA(NULL, "The document could not be opened.", "Invoice <b>viewer</b>", MB_ICONERROR);
}

static void ask_question(void)
{
    POINT before, after;

    GetCursorPos(&before);
    SUCCEED(MessageBoxA(NULL, "Go on?", "Setup", MB_YESNO) == IDYES);
    GetCursorPos(&after);
    write_text("answer.txt", after.x == before.x ? "yes" : "yes, and it moved");
}

static void make_calls(void)
{
    for (int i = 0; i < CALLS; i++)
        GetModuleHandleA("kernel32.dll");
}

static void install(DWORD type, const char *command)
{
    SC_HANDLE manager = OpenSCManagerA(NULL, NULL, SC_MANAGER_ALL_ACCESS);
    SC_HANDLE service =
        CreateServiceA(manager, SERVICE_NAME, "Keeps things", SERVICE_ALL_ACCESS, type, SERVICE_AUTO_START,
                       SERVICE_ERROR_IGNORE, command, NULL, NULL, NULL, NULL, NULL);

    SUCCEED(service);
    if (type == SERVICE_WIN32_OWN_PROCESS)
        SUCCEED(StartServiceA(service, 0, NULL));
}

static void install_service(void)
{
    char own[MAX_PATH];

    GetModuleFileNameA(NULL, own, sizeof own);
    SUCCEED(CopyFileA(own, "C:\\ProgramData\\keeper.exe", FALSE));
    install(SERVICE_WIN32_OWN_PROCESS, "C:\\ProgramData\\keeper.exe serve");
}

static void install_driver(void)
{
    install(SERVICE_KERNEL_DRIVER, "C:\\keeper.sys");
}

static void WINAPI ignore_control(DWORD control)
{
    (void)control;
}

static void WINAPI run_service(DWORD count, char **arguments)
{
    SERVICE_STATUS status = {.dwServiceType = SERVICE_WIN32_OWN_PROCESS, .dwCurrentState = SERVICE_RUNNING};
    SERVICE_STATUS_HANDLE handle = RegisterServiceCtrlHandlerA(SERVICE_NAME, ignore_control);

    (void)count;
    (void)arguments;
    SetServiceStatus(handle, &status);
    Sleep(1000);
    status.dwCurrentState = SERVICE_STOPPED;
    SetServiceStatus(handle, &status);
}

static void serve(void)
{
    StartServiceCtrlDispatcherA((SERVICE_TABLE_ENTRYA[]){{SERVICE_NAME, run_service}, {0}});
}

static void edit_registry(void)
{
    HKEY key;

    SUCCEED(!RegCreateKeyA(HKEY_CURRENT_USER, "Software\\Sample", &key));
    SUCCEED(!RegSetValueExA(key, "Count", 0, REG_DWORD, (const BYTE *)"\x2a\0\0", 4));
    SUCCEED(!RegSetValueExA(key, "Blob", 0, REG_BINARY, (const BYTE *)"\x01\xff", 2));
    SUCCEED(!RegSetValueExW(key, L"Gr\u00fc\u00dfe", 0, REG_MULTI_SZ, (const BYTE *)L"one\0two\0", 18));
    SUCCEED(!RegDeleteValueA(key, "Blob"));
    SUCCEED(!RegDeleteKeyA(HKEY_CURRENT_USER, "Software\\Sample"));
}

/* Wine has the name of this function, and nothing behind it. */
static void call_unimplemented(void)
{
    ((void (*)(void))GetProcAddress(GetModuleHandleA("ntdll.dll"), "RtlZeroHeap"))();
}

static void sleep_then_write(void)
{
    Sleep(300 * 1000);
    write_text("awake.txt", "awake");
}

/* The text is spelt backwards here, so that only the memory has it. */
static void unpack(void)
{
    char *text = VirtualAlloc(NULL, 4096, MEM_COMMIT, PAGE_EXECUTE_READWRITE);

    _strrev(memcpy(text, "3333:tset.loop//:pct+mutarts", sizeof "3333:tset.loop//:pct+mutarts"));
}

/* It makes the documents that it then replaces. */
static void imitate_ransom(void)
{
    char name[32], locked[40], noise[2048] = "";
    unsigned state = 1;

    for (int i = 0; i < DOCUMENTS; i++) {
        snprintf(name, sizeof name, "report-%d.txt", i);
        snprintf(locked, sizeof locked, "%s.locked", name);
        for (size_t at = 0; at + 1 < sizeof noise; at++)
            noise[at] = (char)(((state = state * 1103515245 + 12345) >> 16) % 255 + 1);
        write_text(name, "A report.");
        write_text(locked, noise);
        SUCCEED(DeleteFileA(name));
    }
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*act)(void);
    } acts[] = {{"message", show_message},   {"service", install_service},
                {"driver", install_driver},  {"serve", serve},
                {"registry", edit_registry}, {"unimplemented", call_unimplemented},
                {"sleep", sleep_then_write}, {"unpack", unpack},
                {"ransom", imitate_ransom},  {"question", ask_question},
                {"calls", make_calls}};

    /* A service has the system's variables, and changes nothing. */
    if (argc != 2 || strcmp(argv[1], "serve") != 0)
        exit_unless_in_test_guest();
    for (size_t i = 0; argc == 2 && i < ARRAYSIZE(acts); i++) {
        if (strcmp(argv[1], acts[i].name) == 0) {
            acts[i].act();
            return 0;
        }
    }
    return 2;
}
