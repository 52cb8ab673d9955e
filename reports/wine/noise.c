/* What Wine does for any program, and Windows would not do or not show. */
#include "reports/wine/inside.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>

#include "common/text.h"
#include "common/windows.h"

#define HELPERS_IN(folder)                                                                                   \
    folder "conhost.exe", folder "explorer.exe", folder "services.exe", folder "winedevice.exe",             \
        folder "plugplay.exe", folder "rpcss.exe", folder "wineboot.exe", folder "winedbg.exe",              \
        folder "start.exe", folder "winemenubuilder.exe"

static const char *const helpers[] = {HELPERS_IN("C:\\windows\\system32\\"),
                                      HELPERS_IN("C:\\windows\\syswow64\\"), "C:\\windows\\explorer.exe",
                                      "C:\\windows\\command\\start.exe"};

/* What Wine and its libraries read of Linux. Any other read is the program's own. */
#define LINUX_READS                                                                                          \
    "/usr/* /lib/* /sys/* /proc/* /dev/* /run/* /var/run/* /var/cache/* /tmp/.X11-unix* / /home "            \
    "/home/user " WINDOWS_PREFIX "* /home/user/.c* /home/user/.local* /home/user/.font* /home/user/.X* "     \
    "/home/user/.icons* /etc/ld.so.* /etc/fonts* /etc/ssl* /etc/pki* /etc/gnutls* /etc/pkcs11* "             \
    "/etc/gcrypt* "                                                                                          \
    "/etc/localtime /etc/timezone /etc/passwd /etc/hosts /etc/host.conf /etc/resolv.conf "                   \
    "/etc/nsswitch.conf "                                                                                    \
    "/etc/gai.conf /etc/services /etc/fstab /etc/mtab /etc/machine-id /etc/krb5* /etc/gss* "                 \
    "/etc/security/cacerts "                                                                                 \
    "/etc/sfw* /etc/openssl* /etc/vulkan/* /etc/xdg/vulkan/* /bin/ntlm_auth"

/* The loader's work, and searches of the system's folders. A look for a driver is the sample's. */
#define SYSTEM_READS                                                                                         \
    "*.dll *.drv *.exe *.ocx *.tlb *.nls *.mui *.ini *\\winsxs\\* *\\Fonts\\* *\\resources\\* "              \
    "*\\globalization\\* *\\WindowsPowerShell\\*"
#define VAIN_SEARCHES                                                                                        \
    "*.dll *.drv *.manifest *.exe.local *.exe.config *\\desktop.ini *\\.ciopfs *\\.windows-* "               \
    "*\\winedbg* *\\PowerShell *\\PowerShell\\Modules* *\\powershell.config.json"

/* Caches, and the display, which Wine describes anew for a program that uses it. */
#define ROUTINE_KEYS                                                                                         \
    "HKCU\\Software\\Wine* HKCU\\Keyboard*Layout\\Preload *\\Explorer\\Shell*Folders HKLM\\HARDWARE\\* "     \
    "HKLM\\Software\\Microsoft\\Cryptography HKLM\\System\\*\\Control\\TimeZoneInformation "                 \
    "HKLM\\System\\*\\Control\\ServiceCurrent HKLM\\System\\*\\Enum\\DISPLAY* HKLM\\System\\*\\Enum\\PCI* "  \
    "HKLM\\System\\*\\Control\\Class\\{4D36E968-* HKLM\\System\\*\\Control\\Class\\{4D36E96E-* "             \
    "HKLM\\System\\*\\Control\\Video* HKLM\\System\\*\\Control\\DeviceClasses* "                             \
    "HKLM\\System\\*\\Hardware*Profiles\\* HKCU\\*\\CurrentVersion\\Wintrust*"
/* The script hosts register their own interfaces. */
#define HOSTS_KEYS "HKLM\\*Classes\\Interface\\* HKLM\\*\\Typelib\\{60254CA0-953B-11CF-8C96-00AA00B8708C}*"
#define ROUTINE_MUTEXES "*__WINE* *\\display_device_init c:!users!*! *\\winemenubuilder*"

#define REPLACEMENTS                                                                                         \
    (KIND_BIT(KIND_WRITE) | KIND_BIT(KIND_TRUNCATE) | KIND_BIT(KIND_DELETE) | KIND_BIT(KIND_RENAME) |        \
     KIND_BIT(KIND_LINK) | KIND_BIT(KIND_SYMLINK) | KIND_BIT(KIND_MOUNT))

static void note_changed_path(struct wine *wine, const char *linux_path)
{
    const char *path = wine_path(wine->arena, linux_path);
    size_t length = strlen(path);

    for (size_t i = 0; length && i < COUNT_OF(helpers); i++)
        if (strncasecmp(helpers[i], path, length) == 0 && (!helpers[i][length] || helpers[i][length] == '\\'))
            list_include(wine->arena, &wine->changed, helpers[i], SIZE_MAX);
}

/* A file can be changed through a second name, and replaced with its folder. */
void wine_note_change(struct wine *wine, const struct event *event)
{
    if (event->result >= 0 && KIND_BIT(event->kind) & REPLACEMENTS &&
        (text_starts_with(event->path, WINDOWS_DRIVE "/") || *event->to || *event->target)) {
        note_changed_path(wine, event->path);
        note_changed_path(wine, event->to);
        note_changed_path(wine, event->target);
    }
}

bool wine_is_helper(const struct wine *wine, const struct event *launch)
{
    for (size_t i = 0; i < COUNT_OF(helpers); i++)
        if (strcasecmp(launch->exe, helpers[i]) == 0)
            return !list_has(wine->changed, helpers[i]) &&
                   (!text_fits(path_name(launch->exe), "explorer.exe") ||
                    strstr(launch->command, "/desktop"));
    return false;
}

/* The server opens what a program asks for. The program only lists folders, to match a name's case. */
static bool is_routine_look(const struct event *event, const char *path)
{
    if (!path_is_windows(path))
        return text_fits_any(path, LINUX_READS);
    if (event->result < 0)
        return event->flags & FLAG_EXECUTE || text_fits_any(path, VAIN_SEARCHES) ||
               (text_fits(path, "C:\\windows\\*") && !text_fits(path, "*\\drivers\\*"));
    if (event->flags & FLAG_FOLDER)
        return !(event->flags & FLAG_SERVED) || text_fits_any(path, "C:\\ C:\\windows*");
    return text_fits(path, "C:\\windows\\*") && text_fits_any(path, SYSTEM_READS);
}

/* Opening a store of certificates makes its empty keys. Writing a service clears the values that it lacks. */
static bool is_routine_change(const struct event *event, const char *key)
{
    return text_fits_any(key, ROUTINE_KEYS " " HOSTS_KEYS) ||
           (text_is(event->op, "create") && text_fits(key, "*\\SystemCertificates*") &&
            !text_fits(key, "*\\Certificates\\*")) ||
           (event->result == -ENOENT && text_fits(key, WINDOWS_SERVICE_KEYS));
}

bool wine_is_noise(const struct event *event)
{
    if ((event->kind == KIND_OPEN || event->kind == KIND_FIND) &&
        !(event->flags & (FLAG_WRITE | FLAG_CREATE)))
        return is_routine_look(event, event->path);
    switch (event->kind) {
    case KIND_REGISTRY:
        return is_routine_change(event, event->key);
    case KIND_MUTEX:
        return text_fits_any(event->name, ROUTINE_MUTEXES);
    case KIND_EXEC:
        return event->result == -ENOEXEC && text_starts_with(event->invoked, WINDOWS_PREFIX "/dosdevices/");
    case KIND_SOCKET:
        return event->family == AF_NETLINK && event->protocol == 0;
    case KIND_WINDOWS:
        return text_is(event->op, "pipe") && text_fits(event->name, "\\PSHost.*.DefaultAppDomain.powershell");
    case KIND_SIGNAL:
        return event->signal == SIGQUIT || event->signal == SIGUSR1;
    case KIND_UNIX_CONNECT:
        return text_fits_any(event->path, "socket */.X11-unix/* */nscd/socket */dbus/*");
    default:
        return event->kind == KIND_CODE || event->kind == KIND_NAME || event->kind == KIND_INQUIRY ||
               text_starts_with(event->path, WINDOWS_SERVER_FOLDER) ||
               text_fits_any(event->path,
                             "/dev/null /dev/zero /proc/*/comm *\\Microsoft\\Windows\\*\\index.dat") ||
               (event->kind == KIND_MAKE && text_fits(event->path, "C:\\windows\\system32\\catroot\\{*}"));
    }
}
