# shellcheck shell=bash
# Part of build-root.sh: has apt choose and download an image's packages, as for an empty machine.

essential_files=() other_files=()

# The guest's packages come from the mirrors that this machine is set up to use.
debian_sources() {
    # shellcheck disable=SC2016
    apt-get indextargets --format 'deb $(REPO_URI) $(RELEASE) main' 'Origin: Debian' 'Component: main' \
        'Identifier: Packages' | grep -E " ((old)*stable|$1)(-security|-updates)? main$" | sort -u
}

# Keeps this machine's keys and proxies, and none of its hooks, pins or installed packages.
configure_apt() {
    local suite=$1 folder=$2
    mkdir -p "$folder"/{empty,lists/partial,archives/partial}
    : >"$folder/status"
    debian_sources "$suite" >"$folder/sources.list" || {
        echo "apt knows no Debian $suite mirror; add one to its sources and run apt-get update"
        return 1
    }
    {
        apt-config dump | grep -iE '^Acquire::https?::(Proxy|CaInfo)' || true
        cat <<CONFIGURATION
APT { Architecture "amd64"; Architectures "amd64"; Install-Recommends "false"; Sandbox::User ""; };
Acquire { Languages "none"; Retries "3"; };
Dir::Cache "$folder";
Dir::State "$folder";
Dir::State::status "$folder/status";
Dir::Etc::sourcelist "$folder/sources.list";
Dir::Etc { parts "$folder/empty"; sourceparts "$folder/empty"; preferencesparts "$folder/empty"; };
Dir::Etc { main "$folder/empty/none"; preferences "$folder/empty/none"; };
CONFIGURATION
    } >"$folder/apt.conf"
}

# Prints the path that each needed package has once it is downloaded.
needed_files() {
    local folder=$1
    shift
    apt-get -qq -o "Dir::Cache::archives=$folder/empty" --print-uris install "$@" |
        folder=$folder awk '{ print ENVIRON["folder"] "/archives/" $2 }' | sort
}

# download_packages SUITE FOLDER PACKAGE...
# Sets essential_files and other_files. What an interrupted download left in FOLDER is kept.
download_packages() {
    local suite=$1 folder=$2 essential=('?essential' usr-is-merged mawk)
    shift 2
    configure_apt "$suite" "$folder"
    local -x APT_CONFIG=$folder/apt.conf

    interruptible apt-get -q update --error-on=any
    interruptible apt-get -q -y --download-only install "${essential[@]}" apt "$@"
    needed_files "$folder" "${essential[@]}" >"$folder/essential"
    needed_files "$folder" "${essential[@]}" apt "$@" >"$folder/all"
    # shellcheck disable=SC2034
    mapfile -t essential_files < <(comm -12 "$folder/all" "$folder/essential")
    # shellcheck disable=SC2034
    mapfile -t other_files < <(comm -23 "$folder/all" "$folder/essential")
}
