#include "introspection/agent/wine/furnish.h"

#include <fcntl.h>
#include <glob.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "common/embed.h"
#include "common/io.h"
#include "common/text.h"
#include "common/windows.h"
#include "introspection/agent/wine/calls.h"
#include "introspection/agent/wine/relay.h"
#include "introspection/windows/told.h"

#define SYSTEM WINDOWS_DRIVE "/windows/system32/"
#define SYSTEM_32 WINDOWS_DRIVE "/windows/syswow64/"
#define POWERSHELL SYSTEM "WindowsPowerShell/v1.0/"
#define WINES_OWN "/usr/lib/x86_64-linux-gnu/wine/x86_64-windows/"
#define WINES_OWN_32 "/usr/lib/i386-linux-gnu/wine/i386-windows/"

#define TOOLS                                                                                                \
    "arp at bcdedit bitsadmin cacls certutil cmdkey curl driverquery expand forfiles gpresult icacls net "   \
    "net1 "                                                                                                  \
    "netsh nltest powercfg query quser qwinsta route schtasks systeminfo takeown tar timeout tzutil "        \
    "vssadmin "                                                                                              \
    "wevtutil whoami auditpol cipher cmstp dism esentutl makecab mavinject msbuild ntdsutil odbcconf "       \
    "pcalua "                                                                                                \
    "reagentc runas sdbinst shutdown subst w32tm wbadmin winrs ctfmon lsass winlogon"
#define SCRIPT_HOSTS "cscript wscript mshta hh"

/* Wine compares each export of each library with these lists, so the largest that have none of ours are ruled
 * out. */
#define UNTRACED "win32u.*;opengl32.*;shlwapi.*;rpcrt4.*;oleaut32.*;setupapi.*;comctl32.*"
#define MOST_LOADED                                                                                          \
    "ntdll", "kernel32", "kernelbase", "ucrtbase", "msvcrt", "advapi32", "sechost", "user32", "gdi32",       \
        "ole32", "combase", "shell32", "ws2_32", "crypt32", "wininet"
/* What these call is their own work. The most used come first. */
#define FIRST_CALLERS                                                                                        \
    "kernel32;kernelbase;ucrtbase;msvcrt;advapi32;sechost;user32;gdi32;win32u;rpcrt4;combase;ole32;"

extern const struct embedded launcher_program, tools_exe, scripts_exe, powershell_exe, dotnet_exe,
    mscoree_dll, mscoree32_dll, amsi_dll, StartupHook_dll, answers_txt, Windows51_psd1, Windows51_psm1;

/* Wine prefers its own file of that name, so that goes. The link to it must not be written through. */
static void place(const char *folder, const char *name, const void *bytes, size_t size)
{
    char *path = xasprintf("%s%s", folder, name),
         *own = xasprintf("%s%s", strstr(folder, "syswow64") ? WINES_OWN_32 : WINES_OWN, name);

    mkdir(folder, 0755);
    unlink(own);
    unlink(path);
    write_file(AT_FDCWD, path, bytes, size, &(struct error){0});
    chmod(path, 0644);
    free(own);
    free(path);
}

static void place_file(const char *folder, const char *name, const struct embedded *file)
{
    place(folder, name, file->data, file->size);
}

static void place_tools(const char *subfolder, const char *names, const struct embedded *program)
{
    struct strings list = {0};
    struct buffer copy = {0};

    strings_split(&list, names, " ");
    buffer_add(&copy, program->data, program->size);
    for (size_t i = 0; i < list.count; i++) {
        char *name = xasprintf("%s.exe", list.items[i]);

        memcpy(copy.data + TRUE_NAME_OFFSET, name, strlen(name) + 1);
        FOR_EACH_WORD (system, SYSTEM, SYSTEM_32) {
            char *folder = xasprintf("%s%s", system, subfolder);

            place(folder, name, copy.data, copy.length);
            free(folder);
        }
        free(name);
    }
    buffer_free(&copy);
    strings_free(&list);
}

static void add_names(struct buffer *text, const char *pattern)
{
    glob_t found = {0};

    glob(pattern, GLOB_NOSORT, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++)
        buffer_printf(text, "%s;", basename(found.gl_pathv[i]));
    globfree(&found);
}

/* Wine's server has not read the file yet. A later key of the same name adds to an earlier one. */
static void choose_traced_calls(void)
{
    struct buffer keys = {0};
    int fd = open(WINDOWS_PREFIX "/user.reg", O_WRONLY | O_APPEND | O_CLOEXEC);

    buffer_add_text(&keys,
                    "\n[Software\\\\Wine\\\\Debug]\n\"RelayExclude\"=\"" UNTRACED "\"\n\"RelayInclude\"=\"");
    calls_list(&keys);
    buffer_add_text(&keys, "\"\n\"RelayFromExclude\"=\"" FIRST_CALLERS "coreclr;clrjit;");
    FOR_EACH_WORD (pattern, WINES_OWN "*.dll", WINES_OWN "*.drv", WINES_OWN "*.ocx", WINES_OWN "*.sys")
        add_names(&keys, pattern);
    buffer_add_text(&keys,
                    "userinit.exe;conhost.exe;explorer.exe;services.exe;rpcss.exe;winedevice.exe;cmd.exe;"
                    "powershell.exe\"\n");
    write_all(fd, keys.data, keys.length);
    close_fd(&fd);
    buffer_free(&keys);
}

static void narrow_relay(const char *folder, const char *name)
{
    char *path = xasprintf("%s%s.dll", folder, name);
    int fd = open(path, O_RDWR | O_CLOEXEC);
    size_t size = (size_t)lseek(fd, 0, SEEK_END);
    void *library = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);

    if (library != MAP_FAILED) {
        relay_narrow(library, size);
        munmap(library, size);
    }
    close_fd(&fd);
    free(path);
}

bool furnish_wine(void)
{
    write_file(AT_FDCWD, WINDOWS_LAUNCHER_FILE, launcher_program.data, launcher_program.size,
               &(struct error){0});
    if (access(WINDOWS_LOADERS "version", F_OK) < 0)
        return false;
    choose_traced_calls();
    FOR_EACH_WORD (library, MOST_LOADED) {
        narrow_relay(WINES_OWN, library);
        narrow_relay(WINES_OWN_32, library);
    }
    place_tools("", TOOLS, &tools_exe);
    place_tools("", SCRIPT_HOSTS, &scripts_exe);
    place_tools("wbem/", "wmic", &scripts_exe);
    place_file(SYSTEM "config/", "answers.txt", &answers_txt);
    place_file(POWERSHELL, "powershell.exe", &powershell_exe);
    place_file(SYSTEM_32 "WindowsPowerShell/v1.0/", "powershell.exe", &powershell_exe);
    place_file(POWERSHELL, "StartupHook.dll", &StartupHook_dll);
    place_file(POWERSHELL "Modules/Windows51/", "Windows51.psd1", &Windows51_psd1);
    place_file(POWERSHELL "Modules/Windows51/", "Windows51.psm1", &Windows51_psm1);
    place_file(SYSTEM, "amsi.dll", &amsi_dll);
    if (access(WINDOWS_DRIVE "/windows/mono", F_OK) < 0) {
        place_file(SYSTEM, "mscoree.dll", &mscoree_dll);
        place_file(SYSTEM_32, "mscoree.dll", &mscoree32_dll);
        place_file(WINDOWS_DRIVE "/windows/Microsoft.NET/", "dotnet.exe", &dotnet_exe);
    }
    return true;
}
