# Bash completion for mpitally. Commands, options and tables are read from --help.

_mpitally_offer() {
    mapfile -t COMPREPLY < <(compgen -W "$1" -- "$current")
}

_mpitally_paths() {
    compopt -o filenames 2>/dev/null
    mapfile -t COMPREPLY < <(compgen "$@" -- "$current" | sort -u)
}

_mpitally() {
    local program=$1 command=${COMP_WORDS[1]} current=${COMP_WORDS[COMP_CWORD]}
    local word option='' arguments=0 help
    if ((COMP_CWORD == 1)); then
        _mpitally_offer "$("$program" --help | sed -n '/^To begin/q; s/^  \([a-z]*\) .*/\1/p') --help --version"
        return
    fi
    help=$("$program" "$command" --help 2>/dev/null)

    # Count the arguments so far, and see whether an option waits for its value.
    for word in "${COMP_WORDS[@]:2:COMP_CWORD-2}"; do
        if [[ $word == = ]]; then
            continue
        elif [[ -n $option ]]; then
            option=''
        elif [[ $word != -* ]]; then
            arguments=$((arguments + 1))
        elif [[ $help =~ " $word"(, --[a-z-]+)?= ]]; then
            option=$word
        fi
    done
    [[ $current == = ]] && current=''

    case $command:$option in
    query:-f | query:--format | jobs:-f | jobs:--format) _mpitally_offer 'csv json' ;;
    export:-f | export:--format) _mpitally_offer 'otf2 perfetto folded' ;;
    predict:-f | predict:--format) _mpitally_offer 'text json' ;;
    record:-m | record:--mode) _mpitally_offer 'trace profile' ;;
    record:--per) _mpitally_offer 'rank node' ;;
    jobs:--table) _mpitally_offer 'jobs users programs slower nodes' ;;
    jobs:-u | jobs:--user) mapfile -t COMPREPLY < <(compgen -u -- "$current") ;;
    *:-o | *:--output | *:--html) _mpitally_paths -f ;;
    *:-*) COMPREPLY=() ;;
    *)
        if [[ $command == record ]] && ((arguments > 0)); then
            _mpitally_paths -f
        elif [[ $current == -* ]]; then
            _mpitally_offer "$(sed -n 's/^  \(-., \|    \)\(--[a-z-]*\).*/\2/p' <<<"$help")"
        elif [[ $command == record ]]; then
            _mpitally_paths -c
        elif [[ $command == query ]] && [[ $arguments == 1 || " ${COMP_WORDS[*]} " == *' --describe '* ]]; then
            _mpitally_offer "$(sed -n '/^Tables:/,$s/^  \([a-z_]*\)  .*/\1/p' <<<"$help")"
        else
            _mpitally_paths -o plusdirs -f -X '!*.h5'
            mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen -f -X '!*.mpitally' -- "$current")
        fi
        ;;
    esac
}

complete -F _mpitally mpitally
