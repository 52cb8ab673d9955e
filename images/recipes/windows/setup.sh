#!/bin/sh
# Makes Wine's prefix. Its drive C: is /c, and it has no other.
set -eu

# The agent takes an image without this file to have Wine 8.0.
/usr/lib/wine/wine64 --version >/usr/lib/wine/version
grep -q '^wine-10\.0 ' /usr/lib/wine/version ||
    { echo "the agent reads the protocol of Wine 10.0, and this is another version" && exit 1; }

prefix=/home/user/.wine
mkdir -p /c $prefix/dosdevices
ln -s /c $prefix/drive_c
ln -s /c $prefix/dosdevices/c:
chown -hR user: /c $prefix

su user -c '
    set -e
    export LANG=C.UTF-8 LC_ALL=C.UTF-8 WINEDLLOVERRIDES="winemenubuilder.exe,mscoree,mshtml=d"
    unset DISPLAY WINEDEBUG
    cd /c
    /usr/lib/wine/wine64 wineboot --init
    /usr/lib/wine/wine64 winecfg -v win10
    /usr/lib/wine/wineserver64 --wait'
echo disable >$prefix/.update-timestamp
rm -f $prefix/dosdevices/z: $prefix/dosdevices/com* $prefix/wineserver

# Windows get Wine's own frames, on a desktop. A crash ends its program, where Wine would open a dialogue.
cat >>$prefix/user.reg <<'KEYS'

[Software\\Wine\\DllOverrides]
"winemenubuilder.exe"=""

[Software\\Wine\\Drivers]
"Audio"=""

[Software\\Wine\\Explorer]
"Desktop"="Default"

[Software\\Wine\\Explorer\\Desktops]
"Default"="1024x768"
KEYS
sed -i '/^"Debugger"="winedbg/d' $prefix/system.reg

# The prefix has a copy of each of Wine's libraries. A link takes no room, and ready.sh makes it pass for a file.
python3 -B - <<'PYTHON'
from pathlib import Path

for folder, libraries in ("system32", "x86_64-linux-gnu/wine/x86_64"), ("syswow64", "i386-linux-gnu/wine/i386"):
    for library in Path(f"/usr/lib/{libraries}-windows").iterdir():
        copy = Path("/c/windows", folder, library.name)
        if copy.is_file():
            copy.unlink()
            copy.symlink_to(library)
PYTHON

# Scripts pick letters out of this folder's name, so it is Windows PowerShell's. It belongs to root, so a script in it
# is known not to be the sample's. The CIM commands need a library that Wine lacks, and the agent brings its own.
powershell=/c/windows/system32/WindowsPowerShell/v1.0
if [ -d /opt/powershell ]; then
    rm -r $powershell
    mv /opt/powershell $powershell
    rm -r $powershell/Modules/CimCmdlets $powershell/Modules/PSReadLine
    # In this folder, PowerShell takes a module that names no edition to be for 5.1.
    grep -L CompatiblePSEditions $powershell/Modules/*/*.psd1 | xargs sed -i '0,/@{/s//@{ CompatiblePSEditions = "Core"/'
fi

# Wine links these to folders of the Linux user's.
for folder in Desktop Documents Downloads Music Pictures Videos; do
    [ ! -L /c/users/user/$folder ] || rm /c/users/user/$folder
    install -d -o user -g user /c/users/user/$folder
done
