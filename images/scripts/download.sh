# shellcheck shell=bash
# Part of build-root.sh: has apt choose and download an image's packages, as for an empty machine.

essential_files=() other_files=()

# host_mirror LABEL SUITE: one of those on standard input, for that suite if it has it.
host_mirror() {
    awk -F '|' -v label="$1" -v suite="$2" '$1 == label && (!found || $2 == suite && !exact++) { found = $3 } END { print found }'
}

# A Debian mirror has every suite, so the guest's need not be this machine's.
debian_sources() {
    local main security known
    read -r main security <<<"${DETONATOR_MIRROR:-}"
    if [[ $main ]]; then
        security=${security:-${main%/}-security}
    else
        # shellcheck disable=SC2016
        known=$(apt-get indextargets --format '$(LABEL)|$(CODENAME)|$(REPO_URI)' 'Component: main' 'Identifier: Packages')
        main=$(host_mirror Debian "$1" <<<"$known") security=$(host_mirror Debian-Security "$1-security" <<<"$known")
    fi
    [[ $main ]] || return 1
    echo "deb $main $1 main"
    [[ -z $security || $1 == sid || $1 == unstable ]] || echo "deb $security $1-security main"
}

# Adds Debian's keys to this machine's. Keeps its proxies, and none of its hooks, pins or installed packages.
configure_apt() {
    local suite=$1 folder=$2 architectures=$3
    mkdir -p "$folder"/{empty,keys,lists/partial,archives/partial}
    : >"$folder/status"
    rm -f "$folder"/keys/*
    ln -s /etc/apt/trusted.gpg.d/* /usr/share/keyrings/debian-archive-keyring.gpg "$folder/keys/"
    debian_sources "$suite" >"$folder/sources.list" || {
        echo "this computer's apt knows no Debian mirror; run apt-get update, or name one in the setting \"mirror\""
        return 1
    }
    {
        apt-config dump | grep -iE '^Acquire::https?::(Proxy|CaInfo)' || true
        cat <<CONFIGURATION
APT { Architecture "amd64"; Architectures "$architectures"; Install-Recommends "false"; Sandbox::User ""; };
Acquire { Languages "none"; Retries "3"; };
Dir::Cache "$folder";
Dir::State "$folder";
Dir::State::status "$folder/status";
Dir::Etc { sourcelist "$folder/sources.list"; trustedparts "$folder/keys"; };
Dir::Etc { parts "$folder/empty"; sourceparts "$folder/empty"; preferencesparts "$folder/empty"; };
Dir::Etc { main "$folder/empty/none"; preferences "$folder/empty/none"; };
CONFIGURATION
    } >"$folder/apt.conf"
}

# Prints "NAME=VERSION" for each package that is needed. Only a foreign one has its architecture in its name.
needed() {
    apt-get -qq --simulate install "$@" | awk '$1 == "Inst" { print $2 "=" substr($3, 2) }' | sort
}

# This is many times quicker than apt's own pattern for them.
essential_names() {
    /usr/lib/apt/apt-helper cat-file "$1"/lists/*_binary-amd64_Packages* |
        grep -E '^(Package: |Essential: yes)' |
        awk '$1 == "Essential:" { print name } { name = $2 } name ~ /^(mawk|usr-is-merged)$/ { print name }'
}

# Reads the lines of `needed`, and prints the path that each package has once it is downloaded.
file_names() {
    local folder=$1
    (cd "$folder/empty" && xargs -r apt-get -qq --print-uris download) |
        folder=$folder awk '{ print ENVIRON["folder"] "/archives/" $2 }' | sort
}

# download_packages SUITE FOLDER INSTALLED PACKAGE...
# Sets essential_files and other_files. INSTALLED has the base's "NAME=VERSION" words: those packages are left out,
# and so is any other kernel. What an interrupted download left in FOLDER is kept.
download_packages() {
    local suite=$1 folder=$2 installed=$3 architectures=amd64
    local essential package
    shift 3
    for package; do
        [[ $package != *:* || ,$architectures, == *,${package#*:},* ]] || architectures+=,${package#*:}
    done
    configure_apt "$suite" "$folder" "$architectures"
    local -x APT_CONFIG=$folder/apt.conf

    interruptible apt-get -q update --error-on=any
    mapfile -t essential < <(essential_names "$folder")
    [[ $installed ]] || needed "${essential[@]}" >"$folder/least" &
    needed "${essential[@]}" apt "$@" >"$folder/all"
    wait $!
    if [[ $installed ]]; then
        tr ' ' '\n' <<<"$installed" | sort | comm -23 "$folder/all" - | sed '/^linux-image-/d' >"$folder/others"
        : >"$folder/essential"
    else
        comm -12 "$folder/all" "$folder/least" >"$folder/essential"
        comm -23 "$folder/all" "$folder/essential" >"$folder/others"
    fi

    local wanted
    mapfile -t wanted < <(cat "$folder/essential" "$folder/others")
    ((${#wanted[@]} == 0)) || interruptible env -C "$folder/archives" apt-get -q download "${wanted[@]}"
    # shellcheck disable=SC2034
    mapfile -t essential_files < <(file_names "$folder" <"$folder/essential")
    # shellcheck disable=SC2034
    mapfile -t other_files < <(file_names "$folder" <"$folder/others")
}
