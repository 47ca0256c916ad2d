# Completion of cb's programs. After "complete -F _cb srun mpirun", also behind those launchers.
#
# The build appends _cb_table. For PROGRAM or PROGRAM/COMMAND it prints lines of
# "OPTION|operand flag|optional|word|path CHOICE...", and for PROGRAM/ the names of its commands.

# _cb_offer KIND CHOICES TYPED
_cb_offer() {
    local word head=${3%"${3##*,}"}
    [ "$1" != path ] || compopt -o default 2>/dev/null
    # Bash replaces only what follows a colon.
    [[ $COMP_WORDBREAKS != *:* ]] || head=${head##*:}
    for word in $2; do
        # In a list, the last item.
        [[ $word != "${3##*,}"* || ${3##*,} == *: ]] || COMPREPLY+=("$head$word")
    done
    [[ ${#COMPREPLY[@]} != 1 || ${COMPREPLY[0]} != *[=:] ]] || compopt -o nospace 2>/dev/null
    return 0
}

_cb() {
    local IFS=$' \t\n' line=${COMP_LINE:0:COMP_POINT} words word typed scope='' name kind choices options=''
    COMPREPLY=()
    # Not COMP_WORDS, which is also split at = and :.
    read -ra words <<<"${line% *}"
    typed=${line##* }
    for word in "${words[@]}"; do
        if [[ -z $scope && -n $(_cb_table "${word##*/}") ]]; then
            scope=${word##*/}
        elif [[ -n $scope && -n $(_cb_table "$scope/$word") ]]; then
            scope=$scope/$word
        fi
    done
    if [ -z "$scope" ]; then
        [[ $typed != cb_* ]] || mapfile -t COMPREPLY < <(compgen -c -- "$typed")
        _cb_offer path "" ""
        return
    fi

    while read -r name kind choices; do
        if [[ $typed == "$name="* ]]; then
            _cb_offer "$kind" "$choices" "${typed#*=}"
            [[ $COMP_WORDBREAKS == *=* ]] || COMPREPLY=("${COMPREPLY[@]/#/$name=}")
            return
        elif [[ $name == -* && $word == "$name" && $kind =~ word|path ]]; then
            _cb_offer "$kind" "$choices" "$typed"
            return
        elif [[ $name == --* && $kind =~ word|path ]]; then
            options+=" $name="
        elif [[ $name == -* ]]; then
            options+=" $name"
        fi
    done < <(_cb_table "$scope")

    if [[ $typed == -* ]]; then
        _cb_offer word "$options" "$typed"
        return
    fi
    _cb_offer word "$(_cb_table "$scope/")" "$typed"
    while read -r name kind choices; do
        [ "$name" != operand ] || _cb_offer "$kind" "$choices" "$typed"
    done < <(_cb_table "$scope")
}
