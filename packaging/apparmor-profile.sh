#!/bin/bash
# Prints an AppArmor profile that lets Detonator, and no other program, make the user namespaces of its jails.
# Ubuntu denies those by default. The profile confines nothing else: the jails do that.
#
#   apparmor-profile.sh | sudo tee /etc/apparmor.d/detonator && sudo apparmor_parser -r /etc/apparmor.d/detonator
set -euo pipefail

# This script is in share/detonator.
prefix=$(realpath "$(dirname "$0")/../..")
# shellcheck disable=SC2001
prefix=$(LC_ALL=C sed 's/[][\\"*?{}^,]/\\&/g' <<<"${prefix%/}")

cat <<PROFILE
# Lets Detonator make the user namespaces of its jails.
abi <abi/4.0>,

profile detonator "$prefix/{bin/detonator,libexec/detonator/*}" flags=(unconfined) {
  userns,

  include if exists <local/detonator>
}
PROFILE
