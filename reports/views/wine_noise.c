/* What Wine does for any program, and Windows would not do or not show. */
#include "reports/views/view.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "common/text.h"
#include "common/windows.h"

#define HELPERS_IN(folder)                                                                                   \
    folder "conhost.exe", folder "explorer.exe", folder "services.exe", folder "winedevice.exe",             \
        folder "plugplay.exe", folder "rpcss.exe", folder "wineboot.exe", folder "winedbg.exe",              \
        folder "start.exe"

static const char *const helpers[] = {HELPERS_IN("C:\\windows\\system32\\"),
                                      HELPERS_IN("C:\\windows\\syswow64\\"), "C:\\windows\\explorer.exe",
                                      "C:\\windows\\command\\start.exe"};

/* What Wine and its libraries read of Linux. A program that makes Linux's calls itself is seen reading the
 * rest. */
#define LINUX_READS                                                                                          \
    "/usr/* /lib/* /sys/* /proc/* /dev/* /run/* /var/run/* /var/cache/* /tmp/.X11-unix* / /home "            \
    "/home/user " WINDOWS_PREFIX "* /home/user/.c* /home/user/.local* /home/user/.font* /home/user/.X* "     \
    "/home/user/.icons* /etc/ld.so.* /etc/fonts* /etc/ssl* /etc/pki* /etc/gnutls* /etc/pkcs11* "             \
    "/etc/gcrypt* "                                                                                          \
    "/etc/localtime /etc/timezone /etc/passwd /etc/hosts /etc/host.conf /etc/resolv.conf "                   \
    "/etc/nsswitch.conf "                                                                                    \
    "/etc/gai.conf /etc/services /etc/fstab /etc/mtab /etc/machine-id /etc/krb5* /etc/gss* "                 \
    "/etc/security/cacerts "                                                                                 \
    "/etc/sfw* /etc/openssl*"

/* The loader's work, and searches of the system's folders. A look for a driver is the sample's. */
#define SYSTEM_READS                                                                                         \
    "*.dll *.drv *.exe *.ocx *.tlb *.nls *.mui *.ini *\\winsxs\\* *\\Fonts\\* *\\resources\\* "              \
    "*\\globalization\\*"
#define VAIN_SEARCHES                                                                                        \
    "*.dll *.drv *.manifest *.exe.local *.exe.config *\\desktop.ini *\\.ciopfs *\\.windows-*"

/* Caches, and the display, which Wine describes anew for a program that uses it. */
#define ROUTINE_KEYS                                                                                         \
    "HKCU\\Software\\Wine* HKCU\\Keyboard*Layout\\Preload *\\Explorer\\Shell*Folders HKLM\\HARDWARE\\* "     \
    "HKLM\\Software\\Microsoft\\Cryptography HKLM\\System\\*\\Control\\TimeZoneInformation "                 \
    "HKLM\\System\\*\\Control\\ServiceCurrent HKLM\\System\\*\\Enum\\DISPLAY* HKLM\\System\\*\\Enum\\PCI* "  \
    "HKLM\\System\\*\\Control\\Class\\{4D36E968-* HKLM\\System\\*\\Control\\Class\\{4D36E96E-* "             \
    "HKLM\\System\\*\\Control\\Video* HKLM\\System\\*\\Control\\DeviceClasses* "                             \
    "HKLM\\System\\*\\Hardware*Profiles\\*"
/* The script hosts register their own interfaces. */
#define HOSTS_KEYS "HKLM\\*Classes\\Interface\\* HKLM\\*\\Typelib\\{60254CA0-953B-11CF-8C96-00AA00B8708C}*"
#define ROUTINE_MUTEXES "*__WINE* *\\display_device_init c:!users!*! *\\winemenubuilder*"

static void note_changed_path(struct wine_view *view, const char *linux_path)
{
    char *path = views_name_path(linux_path);
    size_t length = strlen(path);

    for (size_t i = 0; length && i < COUNT_OF(helpers); i++)
        if (strncasecmp(helpers[i], path, length) == 0 && (!helpers[i][length] || helpers[i][length] == '\\'))
            json_include_text(view->changed, helpers[i]);
    free(path);
}

/* A file can be changed through a second name, and replaced with its folder. */
void wine_note_change(struct wine_view *view, json_object *event)
{
    if (!text_starts_with(json_text(event, "path"), WINDOWS_DRIVE "/") && !json_member(event, "to") &&
        !json_member(event, "target"))
        return;
    if (json_int(event, "result") >= 0 &&
        text_fits_any(json_text(event, "event"), "write truncate delete rename link symlink mount"))
        for (const char *const *key = (const char *[]){"path", "to", "target", NULL}; *key; key++)
            note_changed_path(view, json_text(event, *key));
}

bool wine_is_helper(const struct wine_view *view, const char *program, const char *command)
{
    for (size_t i = 0; i < COUNT_OF(helpers); i++)
        if (strcasecmp(program, helpers[i]) == 0)
            return !json_has_text(view->changed, helpers[i]) &&
                   (!text_fits(path_name(program), "explorer.exe") || strstr(command, "/desktop"));
    return false;
}

/* The server opens what a program asks for. The program's own process only lists folders to match a name's
 * case. */
static bool is_routine_look(json_object *event)
{
    const char *path = json_text(event, "path");

    if (!path_is_windows(path))
        return text_fits_any(path, LINUX_READS);
    if (json_int(event, "result") < 0)
        return json_flag(event, "execute") || text_fits_any(path, VAIN_SEARCHES) ||
               (text_fits(path, "C:\\windows\\*") && !text_fits(path, "*\\drivers\\*"));
    if (json_flag(event, "folder"))
        return !json_flag(event, "served") || text_fits_any(path, "C:\\ C:\\windows*");
    return text_fits(path, "C:\\windows\\*") && text_fits_any(path, SYSTEM_READS);
}

/* Opening a store of certificates makes its empty keys. Writing a service clears the values that it lacks. */
static bool is_routine_change(json_object *event)
{
    const char *key = json_text(event, "key");

    return text_fits_any(key, ROUTINE_KEYS " " HOSTS_KEYS) ||
           (json_text_is(event, "op", "create") && text_fits(key, "*\\SystemCertificates*") &&
            !text_fits(key, "*\\Certificates\\*")) ||
           (json_int(event, "result") == -ENOENT && text_fits(key, WINDOWS_SERVICE_KEYS));
}

bool wine_is_noise(json_object *event)
{
    const char *kind = json_text(event, "event"), *path = json_text(event, "path");

    if (text_fits_any(kind, "open find") && !json_flag(event, "write") && !json_flag(event, "create"))
        return is_routine_look(event);
    if (strcmp(kind, "registry") == 0)
        return is_routine_change(event);
    if (strcmp(kind, "mutex") == 0)
        return text_fits_any(json_text(event, "name"), ROUTINE_MUTEXES);
    if (strcmp(kind, "signal") == 0)
        return json_int(event, "signal") == SIGQUIT || json_int(event, "signal") == SIGUSR1;
    if (strcmp(kind, "unix_connect") == 0)
        return text_fits_any(path, "socket */.X11-unix/* */nscd/socket */dbus/*");
    return text_fits_any(kind, "code name") || text_starts_with(path, WINDOWS_SERVER_FOLDER) ||
           text_fits_any(path, "/dev/null /proc/*/comm *\\Microsoft\\Windows\\*\\index.dat");
}
