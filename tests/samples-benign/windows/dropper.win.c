/* Makes a mutex, drops a file, sets a Run key, starts a child and fetches the URL that it is given. */
#include "marker.h"

#include <wininet.h>

#define DROPPED "C:\\users\\Public\\stage.bat"

static void set_run_key(void)
{
    HKEY key;

    SUCCEED(!RegOpenKeyExA(HKEY_CURRENT_USER, "Software\\Microsoft\\Windows\\CurrentVersion", 0, KEY_WRITE,
                           &key));
    SUCCEED(!RegSetKeyValueA(key, "Run", "Stage", REG_SZ, DROPPED, sizeof DROPPED));
    RegCloseKey(key);
}

static void run_child(void)
{
    char command[] = "cmd.exe /c echo  \"two  words\"";
    STARTUPINFOA startup = {.cb = sizeof startup};
    PROCESS_INFORMATION child;

    SUCCEED(CreateProcessA(NULL, command, NULL, NULL, TRUE, 0, NULL, NULL, &startup, &child));
    WaitForSingleObject(child.hProcess, INFINITE);
}

static void fetch(const char *url)
{
    HINTERNET session = InternetOpenA("Dropper/1.0", INTERNET_OPEN_TYPE_DIRECT, NULL, NULL, 0);
    HINTERNET reply = InternetOpenUrlA(session, url, NULL, 0, INTERNET_FLAG_NO_CACHE_WRITE, 0);

    SUCCEED(reply);
    InternetCloseHandle(session);
}

int main(int argc, char **argv)
{
    exit_unless_in_test_guest();
    SUCCEED(CreateMutexA(NULL, FALSE, "Global\\only-one-dropper"));
    write_text(DROPPED, "@echo fired>C:\\users\\Public\\fired.txt\r\n");
    set_run_key();
    run_child();
    fetch(argc > 1 ? argv[1] : "http://gate.test/hello");
    return 7;
}
