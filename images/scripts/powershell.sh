# shellcheck shell=bash disable=SC2154
# Part of build-root.sh: makes a layer with PowerShell 7 for Windows in /opt/powershell. Debian has none.

powershell_version=7.5.4

# Leaves the files somewhere under the folder, or fails.
obtain_powershell() {
    local named=${DETONATOR_POWERSHELL:-}
    mkdir "$1"
    if [[ -z $named ]]; then
        command -v micromamba >/dev/null &&
            interruptible micromamba create --quiet --yes --prefix "$1/conda" --platform win-64 \
                --override-channels --channel conda-forge "powershell=$powershell_version"
    elif [[ $(head -c 2 -- "$named") == PK ]]; then
        /usr/bin/python3 -BI -m zipfile --extract "$named" "$1"
    else
        tar --extract --no-same-owner --file "$named" --directory "$1"
    fi
}

# A file that the user names must be right. Otherwise the image does without.
gather_powershell() {
    local found='' named=${DETONATOR_POWERSHELL:-}
    [[ ${named,,} == none ]] || obtain_powershell "$work/powershell" || true
    [[ ! -d $work/powershell ]] || found=$(find "$work/powershell" -name coreclr.dll -printf %h -quit)
    if [[ $found && -f $found/pwsh.dll ]]; then
        step "adding PowerShell"
        mkdir -p "$work/powershell-layer/opt"
        mv "$found" "$work/powershell-layer/opt/powershell"
        chmod -R u=rwX,go=rX "$work/powershell-layer"
        make_layer "$work/powershell.erofs" "$work/powershell-layer"
        layers+=("$work/powershell.erofs")
    elif [[ $named && ${named,,} != none ]]; then
        echo "$named is not a zip or tar archive of PowerShell 7 for Windows x64, such as PowerShell-$powershell_version-win-x64.zip"
        return 1
    else
        step "leaving out PowerShell and .NET; to have them, install micromamba or give --powershell, and build with --force"
    fi
}
