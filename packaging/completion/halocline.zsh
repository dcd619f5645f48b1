#compdef halocline
local share=${functions_source[_halocline]:A:h:h:h}
local -a line=("${(@Q)words[1,CURRENT-1]}" "$PREFIX")
local -a found=(${(f)"$($share/halocline/candidates "${(@)line/#\~\//$HOME/}")"})

compset -P '*='
compadd -- ${found:#(\<*|*=)}
compadd -S '' -- ${(M)found:#*=}
case $found[-1] in
'<files>') _files ;;
'<folders>') _files -/ ;;
'<models>') _files -g '*.halo' ;;
esac
((compstate[nmatches]))
