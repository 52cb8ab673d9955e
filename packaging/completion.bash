# shellcheck shell=bash
# Completes commands and options from the program's own help, so it cannot fall behind.

_detonator() {
    local word=${COMP_WORDS[COMP_CWORD]} program=$1 commands choices=''
    commands=$("$program" --help | sed -nE 's/^  ([a-z]+( [a-z|]+)?) .*/\1/p')

    case ${COMP_WORDS[COMP_CWORD - 1]} in
    --net) choices='air-gapped simulated host-only full' ;;
    --engine) choices='auto kvm emulated' ;;
    --format) choices='stix misp csv cuckoo cape navigator sarif' ;;
    --fail-on) choices='inconclusive suspicious malicious' ;;
    --trigger) choices='boot login boot,login reboot none' ;;
    --profile) choices='server workstation' ;;
    --pause-at) choices='start network' ;;
    --status) choices='pending running reported failed refused cancelled' ;;
    --verdict) choices='clean inconclusive suspicious malicious' ;;
    --image) choices=$("$program" image list | awk 'NR > 1 { print $1 }') ;;
    *)
        if ((COMP_CWORD == 1)); then
            choices=$(cut -d ' ' -f 1 <<<"$commands" | sort -u)
        elif [[ $word == -* ]]; then
            choices=$("$program" "${COMP_WORDS[@]:1:COMP_CWORD > 2 ? 2 : 1}" --help 2>/dev/null |
                awk '/^  --/ { print $1 }')
        elif ((COMP_CWORD == 2)); then
            choices=$(awk -v first="${COMP_WORDS[1]}" '$1 == first { print $2 }' <<<"$commands" | tr '|' ' ')
        fi
        ;;
    esac
    mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}

complete -o default -F _detonator detonator
