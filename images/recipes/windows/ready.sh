#!/bin/sh
# Leaves the display, Wine's server, its services, its desktop and its user running in the snapshot.
set -eu
cd /c

wine() { setpriv --reuid user --regid user --init-groups env HOME=/home/user USER=user LOGNAME=user "$@"; }
# The agent has put this program there. With no command, it holds the desktop open.
start() { wine env START_COMMAND="$1" /usr/lib/wine/wine64 'C:\windows\system32\userinit.exe'; }

# A hard link to a lower layer's file is free here, but would take that file's room again in the image.
python3 -B - <<'PYTHON'
import shutil
from pathlib import Path

for link in [path for path in Path("windows").glob("sys*/*") if path.is_symlink()]:
    library = link.resolve()
    link.unlink()
    link.hardlink_to(library)
    shutil.chown(link, 1000, 1000)
PYTHON

rm -f windows/sys*/winedbg.exe
# On Windows, any user can listen on any port.
echo 0 >/proc/sys/net/ipv4/ip_unprivileged_port_start

install -d /run/screen
mkfifo -m 666 /run/screen/user
install -d -o user -g user -m 700 /run/user/1000
Xvfb :0 -screen 0 1024x768x24 -fbdir /run/screen -nolisten tcp -noreset -s 0 -nocursor -extension GLX \
    </dev/null >/dev/null 2>&1 &
until [ -S /tmp/.X11-unix/X0 ]; do sleep 1; done

# Wine traces nothing in a process whose errors go to /dev/null. A sample's service descends from these.
{
    wine /usr/lib/wine/wineserver64 --persistent
    wine setsid --fork /usr/lib/wine/wine64 'C:\windows\system32\userinit.exe'
    start ctfmon.exe
    start 'sc create AppReadiness binPath= C:\ProgramData\service.exe'
    # With no debugger to start, a crash ends its program.
    start 'reg add HKCU\Software\Wine\DllOverrides /v winedbg.exe /d "" /f'
    start 'cmd /c sc start RpcSs & sc start Schedule' || true
} </dev/null >/dev/null 2>/dev/zero

# What Wine sets up or reads at its first use is then not part of any run.
printf 'CreateObject("WScript.Shell")\r\nCreateObject("Scripting.FileSystemObject")\r\n' >warm.vbs
for folder in system32 syswow64; do
    start "C:\\windows\\$folder\\cmd.exe /c exit"
    start "C:\\windows\\$folder\\cscript.exe warm.vbs"
    for library in wininet urlmon winhttp; do
        start "C:\\windows\\$folder\\regsvr32.exe /s /n /i:x $library.dll" || true
    done
done </dev/null >/dev/null 2>&1
rm warm.vbs
start 'powershell Get-Item . | Out-String | Write-Output' </dev/null >/dev/null 2>&1 || true

# The server would write out the whole registry every half minute.
chmod a-w /home/user/.wine /home/user/.wine/*.reg
