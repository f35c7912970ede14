# shellcheck shell=bash
# Completion for lanework. It reads the commands and options from --help, and leaves all else to the shell's default.
_lanework() {
    local current=${COMP_WORDS[COMP_CWORD]} command=${1/#\~\//$HOME/} words='' i
    for ((i = 2; i < COMP_CWORD; i++)); do
        [[ ${COMP_WORDS[i]} == -- ]] || continue
        # What follows is another program's command line.
        if declare -F _command_offset >/dev/null; then
            _command_offset $((i + 1))
        elif ((COMP_CWORD == i + 1)); then
            mapfile -t COMPREPLY < <(compgen -c -- "$current")
        fi
        return
    done
    if ((COMP_CWORD == 1)); then
        words="--help --manual --version $("$command" --help 2>/dev/null | sed -n 's/^  \([a-z][a-z]*\) .*/\1/p')"
    elif [[ $current == -* ]]; then
        words=$("$command" "${COMP_WORDS[1]}" --help 2>/dev/null | sed -n 's/^  \(-., \|    \)\(--[a-z0-9-]*\).*/\2/p')
    fi
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}
complete -o default -F _lanework lanework
