# Completion of the halocline command in bash.
_halocline_paths() {
    compopt -o filenames
    mapfile -t -O ${#COMPREPLY[@]} COMPREPLY < <(compgen "$@")
}

_halocline() {
    local share words found candidate
    share=$(dirname "$(realpath "${BASH_SOURCE[0]}")")/../..
    # COMP_WORDS is cut at "=" and ":" too. The final dot keeps an empty last word.
    read -a words <<<"${COMP_LINE:0:COMP_POINT}."
    words[-1]=${words[-1]%.}
    mapfile -t found < <("$share/halocline/candidates" "${words[@]/#\~\//$HOME/}")

    COMPREPLY=()
    for candidate in "${found[@]}"; do
        case $candidate in
        '<files>') _halocline_paths -f -- "$2" ;;
        '<folders>') _halocline_paths -d -- "$2" ;;
        '<models>') _halocline_paths -o plusdirs -f -X '!*.halo' -- "$2" ;;
        "$2"*) COMPREPLY+=("$candidate") ;;
        esac
    done
    [[ ${COMPREPLY[0]-} != *= ]] || compopt -o nospace
}
complete -F _halocline halocline
