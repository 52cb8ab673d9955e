/* What Wine does for any program, and Windows would not do or not show. */
#include "reports/views/view.h"

#include <string.h>

#include "common/text.h"
#include "common/windows.h"

#define HELPERS                                                                                              \
    "conhost.exe explorer.exe services.exe winedevice.exe plugplay.exe rpcss.exe wineboot.exe start.exe"

/* What Wine and its libraries read of Linux. A program that makes Linux's calls itself is seen reading the
 * rest. */
#define LINUX_READS                                                                                          \
    "/usr/* /lib/* /sys/* /proc/* /dev/* /run/* /var/run/* /var/cache/fontconfig* /tmp/.X11-unix* / /home "  \
    "/home/user " WINDOWS_PREFIX                                                                             \
    "* /home/user/.cache* /home/user/.config* /home/user/.local* /home/user/.font* /home/user/.X* "          \
    "/home/user/.icons* /etc/ld.so.* /etc/fonts* /etc/ssl* /etc/pki* /etc/gnutls* /etc/pkcs11* "             \
    "/etc/gcrypt* "                                                                                          \
    "/etc/localtime /etc/timezone /etc/passwd /etc/hosts /etc/host.conf /etc/resolv.conf "                   \
    "/etc/nsswitch.conf "                                                                                    \
    "/etc/gai.conf /etc/services /etc/fstab /etc/mtab /etc/machine-id /etc/krb5* /etc/gss* "                 \
    "/etc/security/cacerts "                                                                                 \
    "/etc/sfw* /etc/openssl*"

/* The loader's work, and the fonts. */
#define SYSTEM_READS                                                                                         \
    "*.dll *.drv *.ocx *.tlb *.nls *.sys.mui *.dll.mui *.ini C:\\windows\\winsxs* C:\\windows\\Fonts* "      \
    "C:\\windows\\globalization*"
#define VAIN_SEARCHES                                                                                        \
    "*.dll *.drv *.manifest *.exe.local *.exe.config *\\desktop.ini *\\.ciopfs *\\.windows-*"

#define ROUTINE_KEYS "HKLM\\System\\*\\Control\\TimeZoneInformation* HKCU\\Software\\Wine\\Fonts*"

bool wine_is_helper(const char *program, const char *command)
{
    if (!text_fits(program, "C:\\windows\\*") || !text_fits_any(path_name(program), HELPERS))
        return false;
    return !text_fits(path_name(program), "explorer.exe") || strstr(command, "/desktop");
}

/* The server opens what a program asks for. The program's own process only lists folders to match a name's
 * case. */
static bool is_routine_look(json_object *event)
{
    const char *path = json_text(event, "path");

    if (!path_is_windows(path))
        return text_fits_any(path, LINUX_READS);
    if (json_int(event, "result") < 0)
        return text_fits_any(path, VAIN_SEARCHES);
    return !json_flag(event, "served") ||
           (text_fits(path, "C:\\windows\\*") && text_fits_any(path, SYSTEM_READS));
}

bool wine_is_noise(json_object *event)
{
    const char *kind = json_text(event, "event"), *path = json_text(event, "path");

    if (text_fits_any(kind, "open find") && !json_flag(event, "write") && !json_flag(event, "create"))
        return is_routine_look(event);
    if (strcmp(kind, "registry") == 0)
        return text_fits_any(json_text(event, "key"), ROUTINE_KEYS);
    if (strcmp(kind, "unix_connect") == 0)
        return text_fits_any(path, "socket */.X11-unix/* */nscd/socket */dbus/*");
    return text_fits_any(kind, "code name") || text_starts_with(path, WINDOWS_SERVER_FOLDER) ||
           strcmp(path, "/dev/null") == 0;
}
